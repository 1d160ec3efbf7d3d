package asking

import (
	"context"
	"errors"
	"slices"
	"sync"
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

	// mu may be taken while the turn is showing events, so nothing but Hold may be
	// asked of live under it.
	mu sync.Mutex
	// release is set while the time limit is held.
	release func()
	alarm   *time.Timer
	// neglected is set once a petition has expired, and until the user decides one.
	neglected    bool
	toolRequests []*toolRequest
	answers      map[int]*awaitedAnswer
	closed       bool
}

// OpenRequestsFor lets the agent that f follows ask. The caller closes the result when the turn is over.
func (s *Service) OpenRequestsFor(id task.ID, f *runner.Follower) *OpenRequests {
	d := &OpenRequests{service: s, id: id, began: make(chan struct{}), over: make(chan struct{}), answers: map[int]*awaitedAnswer{}}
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
	delete(d.service.open, d.id)
	d.service.mu.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if d.alarm != nil {
		d.alarm.Stop()
	}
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
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return task.Task{}, errTurnOver
	}
	t, err := d.service.Ledger.Update(d.id, func(t *task.Task) error {
		if err := apply(t); err != nil {
			return err
		}
		return t.SyncWaiting()
	})
	switch {
	case errors.Is(err, errUnchanged):
		return d.service.Store.FindTask(d.id)
	case err == nil:
		d.setClocks(t)
	}
	return t, err
}

// refresh is for a change that was stored by another part of the engine.
func (d *OpenRequests) refresh() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t, err := d.service.Store.FindTask(d.id); err == nil && !d.closed {
		d.setClocks(t)
	}
}

func (d *OpenRequests) setClocks(t task.Task) {
	switch waiting := t.State == task.Waiting; {
	case waiting && d.release == nil:
		select {
		case <-d.began:
			d.release = d.live.Hold()
		default:
		}
	case !waiting && d.release != nil:
		d.release()
		d.release = nil
		// The time spent waiting was no silence of the agent's.
		d.service.Turns.NoteOutput(task.Key{Task: d.id}, nil)
	}
	if d.alarm != nil {
		d.alarm.Stop()
	}
	if open := openPetitions(t); len(open) > 0 {
		next := slices.MinFunc(open, func(a, b task.Petition) int { return a.Deadline.Compare(b.Deadline) })
		d.alarm = time.AfterFunc(time.Until(next.Deadline), d.expire)
	}
}

func openPetitions(t task.Task) []task.Petition {
	return slices.DeleteFunc(slices.Clone(t.Petitions), func(p task.Petition) bool { return !p.Open() })
}

func (d *OpenRequests) expire() {
	t, err := d.service.Store.FindTask(d.id)
	if err != nil {
		ledger.Log(d.id).Error("a step failed", "error", err)
		return
	}
	due := slices.DeleteFunc(openPetitions(t), func(p task.Petition) bool { return p.Deadline.After(time.Now()) })
	for _, p := range due {
		d.decideSoon(task.Decision{Key: p.Key, By: task.ByNobody})
	}
	if len(due) == 0 {
		// The clock was set back.
		d.refresh()
	}
}

// noteEvent follows the turn's events.
func (d *OpenRequests) noteEvent(event task.Event) {
	var err error
	switch event.Kind {
	case task.EventAsk:
		err = d.petition(event.Key, *event.Request)
	case task.EventDecision:
		err = d.decided(*event.Request, *event.Decision)
	case task.EventDenial:
		// The CLI may give up waiting by itself.
		err = d.decided(task.Request(*event.Denial), task.Decision{Key: event.Key})
	}
	if err != nil {
		ledger.Log(d.id).Error("a step failed", "error", err)
	}
}

// decideSoon is Decide for a caller that the turn is waiting for.
func (d *OpenRequests) decideSoon(decision task.Decision) {
	go func() {
		select {
		case <-d.began:
			d.live.Decide(decision)
		case <-d.over:
		}
	}()
}

func (d *OpenRequests) petition(key string, r task.Request) error {
	waits, err := d.service.Waits()
	atOnce := &task.Decision{Key: key, By: task.ByNobody}
	if err == nil {
		_, err = d.change(func(t *task.Task) error {
			before := len(t.Petitions)
			t.ClosePetition(key, true)
			switch {
			case t.Granted(r):
				atOnce.Allow = true
				atOnce.By = task.ByGrant
			case len(r.Target)+len(r.Permission) <= task.MaxTarget && len(t.Petitions) < task.MaxPetitions:
				now := time.Now().UTC()
				attended := d.service.watchers.sees(d.id)
				wait := waits.For(attended)
				if d.neglected && !attended {
					// The attempt needs attention already, and a script should learn that soon.
					wait = 0
				}
				t.Asked++
				t.Petitions = append(t.Petitions, task.Petition{
					Number: t.Asked, Attempt: t.Last().Number, Request: r, Key: key, Status: task.PetitionOpen, Asked: now, Deadline: now.Add(wait),
				})
				atOnce = nil
				return nil
			}
			if len(t.Petitions) == before {
				return errUnchanged
			}
			return nil
		})
	}
	if err != nil {
		atOnce = &task.Decision{Key: key, By: task.ByNobody}
	}
	if atOnce != nil {
		d.decideSoon(*atOnce)
	}
	return err
}

func (d *OpenRequests) decided(r task.Request, decision task.Decision) error {
	defer d.report(decision)
	t, err := d.change(func(t *task.Task) error {
		if !slices.ContainsFunc(openPetitions(*t), func(p task.Petition) bool { return p.Key == decision.Key }) {
			return errUnchanged
		}
		d.neglected = decision.By == task.ByNobody
		t.ClosePetition(decision.Key, decision.Allow || decision.By == task.ByUser)
		if decision.Allow && decision.ForTask {
			t.Grant(task.Grant{Request: r})
		}
		return nil
	})
	for _, p := range openPetitions(t) {
		if decision.ForTask && t.Granted(p.Request) {
			d.decideSoon(task.Decision{Key: p.Key, Allow: true, By: task.ByGrant})
		}
	}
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
