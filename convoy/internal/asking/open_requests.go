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

	// changed wakes keepClocks.
	changed chan struct{}
	// neglected is set once a petition has expired, and until the user decides one.
	neglected atomic.Bool

	mu           sync.Mutex
	toolRequests []*toolRequest
	answers      map[int]*awaitedAnswer
}

// OpenRequestsFor lets the agent that f follows ask. The caller closes the result when the turn is over.
func (s *Service) OpenRequestsFor(id task.ID, f *runner.Follower) *OpenRequests {
	d := &OpenRequests{
		service: s, id: id, answers: map[int]*awaitedAnswer{},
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
		err = d.decided(*event.Request, *event.Decision)
	case task.EventDenial:
		// The CLI may give up waiting by itself.
		err = d.decided(task.Request(*event.Denial), task.Decision{Key: event.Key})
	}
	if err != nil {
		ledger.Log(d.id).Error("a permission request could not be stored", "error", err)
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
				if d.neglected.Load() && !attended {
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
	ledger.Log(d.id).Info("permission decided", "allowed", decision.Allow, "by", decision.By)
	t, err := d.change(func(t *task.Task) error {
		if !slices.ContainsFunc(openPetitions(*t), func(p task.Petition) bool { return p.Key == decision.Key }) {
			return errUnchanged
		}
		d.neglected.Store(decision.By == task.ByNobody)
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
