package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"drover/app/host"
	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/convoy/api"
	"drover/convoy/task"
)

// desk is a notifier whose timers run when the test says.
type desk struct {
	*Notifier
	open   task.ID
	timers []func()
	sent   []host.Notice
}

func newDesk(t *testing.T) *desk {
	d := &desk{}
	d.Notifier = Start(sessiontest.New(t, session.State{}, nil).Session,
		func(id task.ID) bool { return id == d.open }, func(n host.Notice) { d.sent = append(d.sent, n) })
	d.after = func(_ time.Duration, f func()) { d.timers = append(d.timers, f) }
	return d
}

func (d *desk) move(id task.ID, attempt int, states ...task.State) {
	for _, state := range states {
		d.hear(api.Task{ID: id, Title: "Title " + string(id), State: state, Attempts: attempt})
	}
}

// wait lets all time pass, and returns the summaries that were sent.
func (d *desk) wait() (summaries []string) {
	for d.sent = nil; len(d.timers) > 0; d.timers = d.timers[1:] {
		d.timers[0]()
	}
	for _, notice := range d.sent {
		summaries = append(summaries, notice.Summary)
	}
	return summaries
}

func TestEachOutcomeIsAnnouncedOnce(t *testing.T) {
	d := newDesk(t)
	for range 2 {
		d.move("a", 1, task.Running, task.Waiting, task.Waiting)
		assert.Equal(t, []string{"1 task has a question"}, d.wait())
	}
	d.move("a", 1, task.Running, task.Ready)
	assert.Equal(t, []string{"1 task is ready for review"}, d.wait())
	d.move("a", 1, task.Ready, task.Checking, task.Ready, task.Discarded, task.Ready)
	assert.Empty(t, d.wait())
	d.move("a", 2, task.NeedsAttention)
	assert.Equal(t, []string{"1 task needs attention"}, d.wait())

	d.hear(api.Task{ID: "quick", State: task.NeedsAttention, Created: d.since.Add(time.Second)})
	assert.Len(t, d.wait(), 1, "a task that was never seen at work")
}

func TestWhatIsNotNews(t *testing.T) {
	d := newDesk(t)
	d.move("from yesterday", 1, task.Ready)
	d.move("stopped", 1, task.Running, task.Stopped)
	d.move("filed away", 1, task.Running, task.Ready, task.Discarded)
	d.open = "watched"
	d.move("watched", 1, task.Running, task.Ready)
	d.move("opened since", 1, task.Running, task.Ready)
	d.open = "opened since"
	assert.Empty(t, d.wait())

	d.session.Remember(func(state *session.State) { state.NoNotifications = true })
	d.move("switched off", 1, task.Running, task.Ready)
	assert.Empty(t, d.wait())
}

func TestManyAtOnceShareANotice(t *testing.T) {
	d := newDesk(t)
	for i := range 50 {
		d.move(task.ID(fmt.Sprint(i)), 1, task.Running, task.Ready)
	}
	d.move("broken", 1, task.Running, task.NeedsAttention)
	d.wait()
	assert.Equal(t, []host.Notice{{
		Summary: "1 task needs attention, 50 tasks are ready for review",
		Body:    "Title broken\nTitle 0 · not checked\nTitle 1 · not checked\nTitle 2 · not checked\nand 47 more", Task: "broken",
	}}, d.sent)
}

func TestEachNewRequestIsAnnounced(t *testing.T) {
	d := newDesk(t)
	wait := func(numbers ...int) []string {
		waiting := api.Task{ID: "a", State: task.Waiting}
		for _, number := range numbers {
			waiting.Requests = append(waiting.Requests, task.Petition{Number: number, Status: task.PetitionOpen})
		}
		d.hear(waiting)
		return d.wait()
	}
	assert.Equal(t, []string{"1 task asks for permission"}, wait(1, 2))
	assert.Empty(t, wait(1))
	assert.Len(t, wait(3), 1)
}

func TestANoticeSaysWhatIsAsked(t *testing.T) {
	d := newDesk(t)
	push := task.Request{Operation: task.OpRun, Target: "git\npush", LeavesSandbox: true}
	d.hear(api.Task{ID: "a", Title: "Ship", State: task.Waiting, Asking: api.Asking{Requests: []task.Petition{{Number: 1, Status: task.PetitionOpen, Request: push}}}})
	d.flush()
	assert.Equal(t, "Ship · asks to run a command outside its sandbox: git push", d.sent[0].Body)
}
