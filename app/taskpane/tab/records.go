package tab

import (
	"context"
	"time"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Records keeps a list that is stored apart from the task up to date, while its tab is on screen.
type Records[T any] struct {
	// Task is whose list it is, and Problem why the last load failed.
	Task    task.ID
	List    []T
	Problem error

	session *session.Session
	fetch   func(*api.Client, context.Context, task.ID) ([]T, error)
	changed func()

	active bool
	// stored is when the task last changed while it had records, and loaded what that was at the last load.
	stored, loaded time.Time
	loading        session.Latest
}

// NewRecords returns an empty list, which calls changed after each load.
func NewRecords[T any](s *session.Session, fetch func(*api.Client, context.Context, task.ID) ([]T, error), changed func()) *Records[T] {
	return &Records[T]{session: s, fetch: fetch, changed: changed}
}

// Follow takes news of the task on screen, which has count records, or turns to another task.
func (r *Records[T]) Follow(t api.Task, count int) {
	if t.ID != r.Task {
		r.loading.Cancel()
		*r = Records[T]{Task: t.ID, session: r.session, fetch: r.fetch, changed: r.changed, active: r.active}
		r.changed()
	}
	if count > 0 {
		r.stored = t.Updated
	}
	r.load()
}

// Active reports whether the tab is on screen.
func (r *Records[T]) Active() bool { return r.active }

// SetActive says whether the tab is on screen. A load that failed is tried again.
func (r *Records[T]) SetActive(active bool) {
	r.active = active
	if r.Problem != nil {
		r.loaded = time.Time{}
	}
	r.load()
}

func (r *Records[T]) load() {
	if !r.active || r.loading.Busy() || r.loaded.Equal(r.stored) {
		return
	}
	id := r.Task
	r.loaded = r.stored
	session.Call(r.session, &r.loading, func(ctx context.Context, c *api.Client) ([]T, error) {
		return r.fetch(c, ctx, id)
	}, func(list []T, err error) {
		r.Problem = err
		if err == nil {
			r.List = list
		}
		r.changed()
		r.load()
	})
}
