package asking

import (
	"context"
	"slices"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// refresh has the clocks brought in line with the task's record.
func (d *OpenRequests) refresh() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// catchUp is refresh that waits. If the turn can have a slot, its agent has then been given all that is stored for it.
func (d *OpenRequests) catchUp(ctx context.Context) {
	done := make(chan struct{})
	select {
	case d.catchUps <- done:
		<-done
	case <-d.over:
	case <-ctx.Done():
	}
}

// clocks is the state of keepClocks.
type clocks struct {
	*OpenRequests
	// releaseLimit is set while the turn's time limit stands still.
	releaseLimit func()
	// aside says that the turn has no slot. returned is set while it asks for one.
	aside    bool
	returned <-chan struct{}
	alarm    <-chan time.Time
}

// keepClocks runs until the turn is over. While the agent waits for a person, the turn has
// no slot and its time limit stands still. It gets a slot again before the agent hears anything.
func (d *OpenRequests) keepClocks() {
	c := clocks{OpenRequests: d}
	// An adopted turn is given a slot unasked, even if it was waiting for one with its answer.
	if now, err := d.standing(); err == nil && now.hasLateNews() {
		c.setAside()
	}
	for {
		select {
		case <-d.over:
			return
		case done := <-d.catchUps:
			c.step()
			close(done)
			continue
		case <-d.changed:
		case <-c.alarm:
		case <-c.returned:
		}
		c.step()
	}
}

func (c *clocks) step() {
	c.returned = nil
	now, err := c.standing()
	if err != nil {
		ledger.Log(c.id).Error("its permission requests could not be read", "error", err)
		return
	}
	c.alarm = nil
	if !now.nextDeadline.IsZero() {
		c.alarm = time.After(time.Until(now.nextDeadline))
	}
	waits := !now.nextDeadline.IsZero()
	if waits && !now.hasNews() {
		// An agent that asks on and on with nobody there must still come to its time limit.
		c.holdLimit(!c.neglected.Load())
		c.setAside()
		return
	}
	if !c.takeBack() {
		c.holdLimit(true)
		return
	}
	c.holdLimit(waits && !c.neglected.Load())
	c.tell(now)
}

// setAside frees the turn's slot.
func (c *clocks) setAside() {
	if !c.aside {
		ledger.Log(c.id).Info("frees its slot while it waits for the user")
	}
	c.aside = true
	c.service.Queue.SetAside(c.id)
}

// takeBack reports whether the turn has a slot. If not, it has asked for one.
func (c *clocks) takeBack() bool {
	if !c.aside {
		return true
	}
	returned := c.service.Queue.TakeBack(c.id)
	select {
	case <-returned:
		c.aside = false
	default:
		c.returned = returned
	}
	return !c.aside
}

func (c *clocks) holdLimit(held bool) {
	if held && c.releaseLimit == nil {
		c.releaseLimit = c.live.Hold()
	}
	if !held && c.releaseLimit != nil {
		c.releaseLimit()
		c.releaseLimit = nil
		// The time spent waiting was no silence of the agent's.
		c.service.Turns.NoteOutput(task.Key{Task: c.id}, nil)
	}
}

// tell gives the agent its news. A decision changes the task's record, and so leads to another step.
func (c *clocks) tell(news standing) {
	for _, decision := range news.decisions {
		c.live.Decide(decision)
	}
	for _, q := range news.questions {
		c.replyTo(q.Number).give(q.Answer)
	}
	if len(news.questions) > 0 {
		c.refresh()
	}
}

// standing is what an agent has yet to be told, and what it still waits for.
type standing struct {
	decisions []task.Decision
	// questions have an answer, or have waited too long for one.
	questions []task.Question
	// nextDeadline is when the first wait for a person ends. It is zero if there is none.
	nextDeadline time.Time
}

func (s *standing) hasNews() bool { return len(s.decisions)+len(s.questions) > 0 }

// hasLateNews leaves out the answers that came with the turn's prompt.
func (s *standing) hasLateNews() bool {
	return len(s.decisions) > 0 || slices.ContainsFunc(s.questions, func(q task.Question) bool { return q.SentIn == 0 })
}

func (s *standing) waitUntil(deadline time.Time) {
	if s.nextDeadline.IsZero() || deadline.Before(s.nextDeadline) {
		s.nextDeadline = deadline
	}
}

func (d *OpenRequests) standing() (s standing, err error) {
	t, err := d.service.Store.FindTask(d.id)
	if err != nil {
		return s, err
	}
	waits, err := d.service.Waits()
	if err != nil {
		return s, err
	}
	now := time.Now()
	for _, p := range t.Petitions {
		switch {
		case p.Status == task.PetitionDecided:
			s.decisions = append(s.decisions, *p.Decision)
		case p.Open() && p.Deadline.After(now):
			s.waitUntil(p.Deadline)
		case p.Open():
			s.decisions = append(s.decisions, task.Decision{Key: p.Key, By: task.ByNobody})
		}
	}
	// A user who has left the oldest question open is away for the later ones too.
	var deadline time.Time
	open := t.OpenQuestions()
	if len(open) > 0 {
		deadline = open[0].Asked.Add(waitFor(&t, waits, true))
	}
	for _, q := range t.Questions {
		isOpen := slices.ContainsFunc(open, func(other task.Question) bool { return other.Number == q.Number })
		switch {
		case isOpen && deadline.After(now):
			s.waitUntil(deadline)
		case (isOpen || q.Answer != "") && d.replyTo(q.Number).lacks(q.Answer):
			s.questions = append(s.questions, q)
		}
	}
	return s, nil
}
