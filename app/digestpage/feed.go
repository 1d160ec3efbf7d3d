package digestpage

import (
	"context"
	"time"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Changes that come within these times share one read. The longer is for when only the sidebar's count shows.
const (
	gatherInView = 150 * time.Millisecond
	gatherUnseen = 2 * time.Second
)

// Feed keeps the newest digest, for the page, the sidebar's count and the notifications.
type Feed struct {
	// Digest is the last that was read, if Known. Problem is why the newest read failed.
	Digest  api.Digest
	Known   bool
	Problem error

	session   *session.Session
	listeners []func()
	reading   session.Reloader
	timer     *time.Timer
	inView    bool
	// outdated says that Digest is older than something that the user did.
	outdated bool
	// took is how long the last read lasted.
	took time.Duration
	// updated holds when each task at work was last stored, so that mere output starts no read.
	updated map[task.ID]time.Time
}

// NewFeed returns a feed that follows the session.
func NewFeed(s *session.Session) *Feed {
	f := &Feed{session: s, updated: map[task.ID]time.Time{}}
	s.OnConnected(f.Reload)
	s.OnStatus(f.readSoon)
	s.OnProjects(f.readSoon)
	s.OnForgotten(func(task.ID) { f.readSoon() })
	s.OnTask(f.hear)
	return f
}

// OnRead calls listener after each read, whether or not it succeeded.
func (f *Feed) OnRead(listener func()) { f.listeners = append(f.listeners, listener) }

func (f *Feed) hear(t api.Task) {
	if t.State.Settled() || t.State.Closed() {
		delete(f.updated, t.ID)
	} else if t.Updated.Equal(f.updated[t.ID]) {
		return
	} else {
		f.updated[t.ID] = t.Updated
	}
	f.readSoon()
}

func (f *Feed) readSoon() {
	if f.timer != nil {
		return
	}
	// However large the digest, the engine spends only a small part of its time on it.
	delay := max(gatherUnseen, 20*f.took)
	if f.inView {
		delay = max(gatherInView, f.took)
	}
	f.timer = f.session.After(delay, f.read)
}

// Reload reads the digest at once, and drops any read that began earlier.
func (f *Feed) Reload() {
	f.outdated = true
	f.reading.Cancel()
	f.read()
}

func (f *Feed) read() {
	if f.timer != nil {
		f.timer.Stop()
		f.timer = nil
	}
	var took time.Duration
	session.Reload(f.session, &f.reading, func(ctx context.Context, c *api.Client) (api.Digest, error) {
		began := time.Now()
		d, err := c.Digest(ctx, "")
		took = time.Since(began)
		return d, err
	}, func(d api.Digest, err error) {
		f.took = min(took, time.Second)
		f.take(d, err)
	})
}

func (f *Feed) take(d api.Digest, err error) {
	f.outdated = false
	f.Problem = err
	if err == nil {
		f.Digest = d
		f.Known = true
	}
	for _, listener := range f.listeners {
		listener()
	}
}

// Night returns the task on autopilot that worked last, among those that wait to be merged or need the user.
func (f *Feed) Night() (last api.Task, found bool) {
	consider := func(tasks ...api.DigestTask) {
		for i := range tasks {
			if t := &tasks[i]; t.Autopilot.On() && (!found || t.Started.After(last.Started)) {
				last = t.Task
				found = true
			}
		}
	}
	for _, need := range f.Digest.Needs {
		if need.Task != nil {
			consider(*need.Task)
		}
		consider(need.Rivals...)
		consider(need.Waiting...)
	}
	for _, project := range f.Digest.Projects {
		consider(project.Tasks...)
	}
	return last, found
}
