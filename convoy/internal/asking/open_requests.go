package asking

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/runner"
	"drover/convoy/task"
)

// OpenRequests takes what one running turn asks of its user. The task's record says what
// is open; this keeps the clocks, and the callers that wait.
type OpenRequests struct {
	service *Service
	id      task.ID
	// began is closed once live is set, and over when the turn is.
	began, over chan struct{}
	live        *runner.Live
	// history gathers the turn's events until then.
	history history

	// changed wakes keepClocks. So does catchUps, whose channel it closes after a step.
	changed  chan struct{}
	catchUps chan chan struct{}
	// neglected is set once a petition has expired, and until the user decides one.
	neglected atomic.Bool

	mu           sync.Mutex
	toolRequests []*toolRequest
	replies      map[int]*reply
}

// OpenRequestsFor lets the agent that f follows ask. The caller closes the result when the turn is over.
func (s *Service) OpenRequestsFor(id task.ID, f *runner.Follower) *OpenRequests {
	d := &OpenRequests{
		service: s, id: id, replies: map[int]*reply{}, catchUps: make(chan chan struct{}),
		began: make(chan struct{}), over: make(chan struct{}), changed: make(chan struct{}, 1),
	}
	began := f.Began
	show := f.Show
	f.Began = func(live *runner.Live) {
		d.begin(live)
		began(live)
	}
	f.Show = func(events []task.Event) {
		show(events)
		d.show(events)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[task.ID]*OpenRequests{}
	}
	s.open[id] = d
	return d
}

// Close is for a turn that is over.
func (d *OpenRequests) Close() {
	// A turn that ended with no engine may have had decisions that were never stored.
	for _, event := range d.history {
		if event.Kind != task.EventAsk {
			d.noteEvent(event)
		}
	}
	close(d.over)
	d.service.mu.Lock()
	defer d.service.mu.Unlock()
	delete(d.service.open, d.id)
}

// requestsOf returns the open requests of a task's running turn, or nil.
func (s *Service) requestsOf(id task.ID) *OpenRequests {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open[id]
}

var (
	errTurnOver = task.Refuse(task.CodeWrongState, "The turn is over, so it can ask nothing more.")
	// errUnchanged spares the store a write.
	errUnchanged = errors.New("unchanged")
)

// change stores a change to what is asked, and brings the state and the clocks in line.
func (d *OpenRequests) change(apply func(*task.Task) error) (task.Task, error) {
	t, err := d.service.Ledger.Update(d.id, func(t *task.Task) error {
		// Asked within the write, so that nothing is opened after the verdict is stored.
		select {
		case <-d.over:
			return errTurnOver
		default:
		}
		if err := apply(t); err != nil {
			return err
		}
		return t.SyncWaiting()
	})
	if errors.Is(err, errUnchanged) {
		return d.service.Store.FindTask(d.id)
	}
	d.refresh()
	return t, err
}

func openPetitions(t task.Task) []task.Petition {
	return slices.DeleteFunc(slices.Clone(t.Petitions), func(p task.Petition) bool { return !p.Open() })
}

// noteEvent follows the turn's events.
func (d *OpenRequests) noteEvent(event task.Event) {
	var err error
	switch event.Kind {
	case task.EventAsk:
		err = d.petition(event.Key, *event.Request)
	case task.EventDecision:
		err = d.decided(*event.Decision)
	case task.EventDenial:
		// The CLI may give up waiting by itself.
		err = d.decided(task.Decision{Key: event.Key})
	}
	if err != nil {
		ledger.Log(d.id).Error("a permission request could not be stored", "error", err)
	}
}

// decideSoon gives the agent a decision that it has not had to wait for.
func (d *OpenRequests) decideSoon(decision task.Decision) {
	go func() {
		select {
		case <-d.began:
			d.live.Decide(decision)
		case <-d.over:
		}
	}()
}

// petition answers a request that needs no leave, and puts any other to the user.
func (d *OpenRequests) petition(key string, r task.Request) error {
	atOnce, err := d.admit(key, r)
	if err != nil {
		atOnce = &task.Decision{Key: key, By: task.ByNobody}
	}
	if atOnce != nil {
		d.decideSoon(*atOnce)
	}
	return err
}

// admit returns the decision on a request, or nil once it is stored for the user to decide.
func (d *OpenRequests) admit(key string, r task.Request) (atOnce *task.Decision, err error) {
	waits, err := d.service.Waits()
	if err != nil {
		return nil, err
	}
	t, err := d.service.Store.FindTask(d.id)
	if err != nil {
		return nil, err
	}
	p := task.Petition{Request: r, Key: key, Status: task.PetitionOpen}
	fits := len(r.Target)+len(r.Permission) <= task.MaxTarget && len(r.Folder)+len(r.Reason) <= task.MaxTarget
	allowance := d.service.allowance(t, r)
	decision, covered := allowance.Decide(r)
	decision.Key = key
	if !covered {
		p.TakesPrefix = allowance.TakesPrefix(r)
		p.Prefixes = allowance.Suggest(r)
	}
	_, err = d.change(func(t *task.Task) error {
		before := len(t.Petitions)
		t.ClosePetition(key, true)
		switch {
		case covered:
			atOnce = &decision
		case fits && len(t.Petitions) < task.MaxPetitions:
			d.add(t, p, waits)
			return nil
		default:
			atOnce = &task.Decision{Key: key, By: task.ByNobody}
		}
		if len(t.Petitions) == before {
			return errUnchanged
		}
		return nil
	})
	return atOnce, err
}

// add numbers a petition, starts its wait and puts it in the task.
func (d *OpenRequests) add(t *task.Task, p task.Petition, waits task.Waits) {
	attended := d.service.watchers.sees(d.id)
	wait := waitFor(t, waits, attended)
	// After one request has expired the attempt needs attention already. A window may
	// be open with nobody at it, so a further request waits there only as an unseen one does.
	switch neglected := d.neglected.Load(); {
	case neglected && attended:
		wait = waitFor(t, waits, false)
	case neglected:
		wait = 0
	}
	t.Asked++
	p.Number = t.Asked
	p.Attempt = t.Last().Number
	p.Asked = time.Now().UTC()
	p.Deadline = p.Asked.Add(wait)
	t.Petitions = append(t.Petitions, p)
}

// decided closes a petition whose decision the agent has been given.
func (d *OpenRequests) decided(decision task.Decision) error {
	defer d.report(decision)
	ledger.Log(d.id).Info("permission decided", "allowed", decision.Allow, "by", decision.By, "for_task", decision.ForTask, "for_project", decision.ForProject)
	_, err := d.change(func(t *task.Task) error {
		if !slices.ContainsFunc(t.Petitions, func(p task.Petition) bool { return p.Awaited() && p.Key == decision.Key }) {
			return errUnchanged
		}
		d.neglected.Store(decision.By == task.ByNobody)
		t.ClosePetition(decision.Key, decision.Deliberate())
		return nil
	})
	return err
}

// resolve stores a decision on open petitions, with what it grants. keepClocks gives it to the agent.
// If one of them is no longer open, it stores nothing.
func (d *OpenRequests) resolve(chosen []task.Petition, decision task.Decision) error {
	_, err := d.change(func(t *task.Task) error {
		for _, p := range chosen {
			at := slices.IndexFunc(t.Petitions, func(stored task.Petition) bool { return stored.Open() && stored.Number == p.Number })
			if at < 0 {
				return tooLate(*t, p)
			}
			decision.Key = p.Key
			t.Petitions[at].Status = task.PetitionDecided
			t.Petitions[at].Decision = new(decision)
			grantToTask(t, p.Request, decision)
		}
		return nil
	})
	return err
}

// awaitRequests returns the open requests of a running turn, once that turn can be reached.
func (s *Service) awaitRequests(ctx context.Context, id task.ID) (*OpenRequests, error) {
	d := s.requestsOf(id)
	if d == nil {
		return nil, errTurnOver
	}
	select {
	case <-d.began:
		return d, nil
	case <-d.over:
		return nil, errTurnOver
	case <-ctx.Done():
		return nil, errTurnOver
	}
}
