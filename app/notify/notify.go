// Package notify decides when the desktop is told that tasks need the user.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/app/host"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	// gather lets tasks that settle together share a notice, and quiet keeps a
	// long convoy from sending one a second.
	gather = time.Second
	quiet  = 10 * time.Second
	// mostTitles is how many tasks a summary names.
	mostTitles = 4
)

// asksLeave stands for a task that waits on a permission request, which expires.
const asksLeave task.State = "asks_leave"

// news holds the states worth a notice, the most urgent first.
var news = []struct {
	state        task.State
	one, several string
}{
	{asksLeave, "asks for permission", "ask for permission"},
	{task.Waiting, "has a question", "have questions"},
	{task.NeedsAttention, "needs attention", "need attention"},
	{task.Ready, "is ready for review", "are ready for review"},
}

// Notifier follows the tasks that work while the window is open.
type Notifier struct {
	session *session.Session
	inSight func(task.ID) bool
	send    func(host.Notice)
	after   func(time.Duration, func())

	since   time.Time
	watched map[task.ID]*watched
	due     []task.ID
	timing  bool
}

type watched struct {
	api.Task
	// told is what was last announced, so that new checks or a restore are not news.
	told moment
	// asked is the number of the newest thing that it was seen to ask.
	asked int
}

type moment struct {
	attempt int
	state   task.State
}

func (w *watched) moment() moment { return moment{w.Attempts, w.State} }

// Start sends notices, on the UI thread, about every task that is not inSight.
func Start(s *session.Session, inSight func(task.ID) bool, send func(host.Notice)) *Notifier {
	n := &Notifier{
		session: s, inSight: inSight, send: send, since: s.Now(), watched: map[task.ID]*watched{},
		after: func(delay time.Duration, f func()) { s.After(delay, f) },
	}
	s.OnTask(n.hear)
	s.OnConnected(n.catchUp)
	return n
}

// catchUp learns what is at work, and what became of the rest while there was no engine.
func (n *Notifier) catchUp() {
	var unfinished []task.ID
	for id, w := range n.watched {
		if w.State.Active() {
			unfinished = append(unfinished, id)
		}
	}
	session.Call(n.session, nil, func(ctx context.Context, c *api.Client) ([]api.Task, error) {
		page, err := c.Tasks(ctx, api.TaskQuery{States: []task.State{task.Queued, task.Preparing, task.Running, task.Checking}})
		for _, id := range unfinished {
			if detail, err := c.Task(ctx, id); err == nil {
				page.Tasks = append(page.Tasks, detail.Task)
			}
		}
		return page.Tasks, err
	}, func(tasks []api.Task, _ error) {
		// After a failure, the next connection tries again.
		for _, t := range tasks {
			n.hear(t)
		}
	})
}

func (n *Notifier) hear(t api.Task) {
	w := n.watched[t.ID]
	switch {
	case w != nil && t.Updated.Before(w.Updated):
		return
	// Updates are merged, so a quick task may never be seen at work.
	case w == nil && !t.State.Active() && !t.Started.After(n.since) && !t.Created.After(n.since):
		return
	case w == nil:
		w = &watched{}
		n.watched[t.ID] = w
	}
	w.Task = api.Task{ID: t.ID, Title: t.Title, State: t.State, Attempts: t.Attempts, Updated: t.Updated, Checks: t.Checks}
	w.Held = t.Held
	if t.State == task.Waiting && slices.ContainsFunc(t.Requests, task.Petition.Open) {
		w.Requests = t.Requests
	}
	// Its next question is a new one, even if it was never seen to go on in between.
	if t.State == task.Running || t.NewestAsk() > w.asked {
		w.told = moment{}
		w.asked = max(w.asked, t.NewestAsk())
	}
	// A task that the autopilot will continue is no news, unless that is given up.
	goesOn := t.Autopilot.On() && !t.ResumesAt.IsZero()
	if urgency(t.State) < 0 || w.told == w.moment() || goesOn {
		return
	}
	w.told = w.moment()
	// Finished work on autopilot is announced once, when all of it is done.
	if t.State == task.Ready && t.Autopilot.On() {
		return
	}
	if n.inSight(t.ID) || slices.Contains(n.due, t.ID) {
		return
	}
	n.due = append(n.due, t.ID)
	if !n.timing {
		n.timing = true
		n.after(gather, n.flush)
	}
}

func urgency(state task.State) int {
	for i, kind := range news {
		if kind.state == state {
			return i
		}
	}
	return -1
}

// flush leaves out what has moved on, or has been opened, since it fell due.
func (n *Notifier) flush() {
	var tasks []api.Task
	for _, id := range n.due {
		switch w := n.watched[id]; {
		case w.State.Active() && w.State != task.Waiting:
			w.told = moment{}
		case urgency(w.State) >= 0 && !n.inSight(id) && !n.session.State().NoNotifications:
			tasks = append(tasks, w.Task)
		}
	}
	n.due = nil
	n.timing = tasks != nil
	if n.timing {
		n.send(describe(tasks))
		n.after(quiet, n.flush)
	}
}

// wish says what a task asks leave for.
func wish(t api.Task) string {
	if at := slices.IndexFunc(t.Requests, task.Petition.Open); at >= 0 {
		return "asks to " + t.Requests[at].Summary(120)
	}
	return ""
}

func describe(tasks []api.Task) host.Notice {
	for i, t := range tasks {
		if len(t.Requests) > 0 {
			tasks[i].State = asksLeave
		}
	}
	slices.SortStableFunc(tasks, func(a, b api.Task) int { return urgency(a.State) - urgency(b.State) })
	counts := make([]int, len(news))
	lines := []string{}
	for i, t := range tasks {
		counts[urgency(t.State)]++
		if i < mostTitles {
			lines = append(lines, strings.TrimSuffix(task.OneLine(t.Title, 72)+" · "+cmp.Or(wish(t), t.Shortfall()), " · "))
		}
	}
	if len(tasks) > mostTitles {
		lines = append(lines, fmt.Sprintf("and %d more", len(tasks)-mostTitles))
	}
	var parts []string
	for i, kind := range news {
		if counts[i] == 1 {
			parts = append(parts, "1 task "+kind.one)
		} else if counts[i] > 1 {
			parts = append(parts, task.Count(counts[i], "task")+" "+kind.several)
		}
	}
	return host.Notice{Summary: strings.Join(parts, ", "), Body: strings.Join(lines, "\n"), Task: tasks[0].ID}
}
