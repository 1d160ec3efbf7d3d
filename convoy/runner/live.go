package runner

import (
	"context"
	"errors"
	"math"
	"net"
	"sync"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/task"
)

// Live reaches a turn in its runner, as [agents.Live] does within one process. A
// call returns once its events have been shown, so only Hold, Steers and Tree may
// be called from a [Follower]'s functions.
type Live struct {
	turn      Turn
	beginning beginning

	// progress guards shown, the count of records whose events have been shown.
	progress *sync.Cond
	shown    int64

	// holding keeps the changes of holds in order on their way to the runner.
	holding sync.Mutex
	holds   int
}

func newLive(t Turn) *Live { return &Live{turn: t, progress: sync.NewCond(new(sync.Mutex))} }

func (l *Live) advance(shown int64) {
	l.progress.L.Lock()
	defer l.progress.L.Unlock()
	l.shown = shown
	l.progress.Broadcast()
}

func (l *Live) end() { l.advance(math.MaxInt64) }

func (l *Live) send(c control) (taken bool, err error) {
	answer, err := l.turn.runner.control(context.Background(), l.turn.journal, c)
	l.progress.L.Lock()
	defer l.progress.L.Unlock()
	for l.shown < answer.Records {
		l.progress.Wait()
	}
	return answer.Taken, err
}

// Tree names the CLI's processes.
func (l *Live) Tree() proc.Tree { return l.beginning.Tree }

// Steers reports whether the CLI has a channel for [Live.Steer].
func (l *Live) Steers() bool { return l.beginning.Steers }

// Decide answers a request. It reports false if the turn has none open under that key.
func (l *Live) Decide(d task.Decision) bool {
	taken, _ := l.send(control{Decide: &d})
	return taken
}

// Ask opens a request that did not come from the CLI's output, and that counts as one that did.
func (l *Live) Ask(key string, r task.Request) bool {
	taken, _ := l.send(control{Ask: &task.Event{Key: key, Request: &r}})
	return taken
}

// Steer sends a message. It reports false only if it is certain that nothing was
// sent, so that no message goes twice.
func (l *Live) Steer(m task.Steer) bool {
	taken, err := l.send(control{Steer: &m})
	dialing, isNetwork := errors.AsType[*net.OpError](err)
	unsent := errors.Is(err, errRefused) || isNetwork && dialing.Op == "dial"
	return taken || err != nil && !unsent
}

// Show adds events that decide nothing to the conversation.
func (l *Live) Show(events ...task.Event) { _, _ = l.send(control{Show: events}) }

// Halt ends the turn, and does not wait for that.
func (l *Live) Halt(halt agents.Halt) {
	// It fails only for a turn that is over.
	_, _ = l.turn.runner.halt(context.Background(), l.turn.journal, halt)
}

// Hold stops the turn's time limit until release is called. Holds may overlap.
func (l *Live) Hold() (release func()) {
	l.addHolds(1)
	return sync.OnceFunc(func() { l.addHolds(-1) })
}

func (l *Live) addHolds(n int) {
	l.holding.Lock()
	defer l.holding.Unlock()
	l.holds += n
	// It fails only for a turn that is over.
	_, _ = l.turn.runner.control(context.Background(), l.turn.journal, control{Hold: new(l.holds > 0)})
}
