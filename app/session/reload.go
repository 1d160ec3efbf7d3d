package session

import (
	"context"

	"drover/convoy/api"
)

// Reloader lets a read finish before the next begins, so that a stream of
// changes cannot starve a screen. The zero value is ready to use.
type Reloader struct {
	Latest
	again func()
}

// Queued reports whether a read waits for the one in flight.
func (r *Reloader) Queued() bool { return r.Busy() && r.again != nil }

// Reload is [Call], but waits for the read in flight. Of those that wait, only the last is made.
func Reload[T any](s *Session, r *Reloader, read func(context.Context, *api.Client) (T, error), apply func(T, error)) {
	if r.Busy() {
		r.again = func() { Reload(s, r, read, apply) }
		return
	}
	r.again = nil
	Call(s, &r.Latest, read, func(result T, err error) {
		again := r.again
		apply(result, err)
		if again != nil {
			again()
		}
	})
}
