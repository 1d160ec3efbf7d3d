package asking

import (
	"sync"
	"sync/atomic"
)

// reply is what the calls that wait on one question are told. The user may be away at first, and answer later.
type reply struct {
	// ready is closed once the user has answered, or is away.
	ready     chan struct{}
	markReady func()
	// answer is nil until then, and empty while the user is away.
	answer atomic.Pointer[string]
	// toldAway counts the calls that have heard that.
	toldAway atomic.Int32
}

// replyTo returns the reply to the question with a number.
func (d *OpenRequests) replyTo(number int) *reply {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.replies[number]
	if r == nil {
		r = &reply{ready: make(chan struct{})}
		r.markReady = sync.OnceFunc(func() { close(r.ready) })
		d.replies[number] = r
	}
	return r
}

// give wakes the calls. An empty answer says that the user is away.
func (r *reply) give(answer string) {
	r.answer.Store(&answer)
	r.markReady()
}

// lacks reports whether answer would be news.
func (r *reply) lacks(answer string) bool {
	given := r.answer.Load()
	return given == nil || *given != answer
}
