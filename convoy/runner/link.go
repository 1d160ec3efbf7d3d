package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

const (
	// enginePatience is how long one bridge call waits for an engine. With a
	// tool's own wait it stays under the minute that CLIs give a tool.
	enginePatience = 15 * time.Second
	// longestGap is how long a turn expects another engine. After that its bridge
	// calls fail and its time limit runs, so that no agent spends tokens on waiting for ever.
	longestGap = 10 * time.Minute
)

var (
	errNoEngineYet = task.Refuse(bridge.CodePending, "Drover's engine is not running just now, so nothing was done. Make the same call again to keep waiting.")
	errNoEngine    = task.Refuse(bridge.CodeUnreachable, "Drover's engine is not running, so nothing was done. Go on without its tools, or end your turn and say what you need.")
	errCutShort    = task.Refuse(bridge.CodeUnreachable, "Drover's engine restarted during this call, which may or may not have taken effect. Find out which before you call again.")
)

// engineLink is a turn's connection to the engine of the moment.
type engineLink struct {
	holdLimit func() (release func())

	mu sync.Mutex
	// attached counts the engines that have followed the turn.
	attached int
	// client is nil while no engine takes bridge calls, and changed is closed when it is set.
	client  *bridge.Client
	changed chan struct{}
	// abandoned is set once no engine has come for longestGap.
	abandoned bool
	// release is set while the engine holds the time limit.
	release func()
}

func newEngineLink(holdLimit func() (release func())) *engineLink {
	return &engineLink{holdLimit: holdLimit, changed: make(chan struct{})}
}

// attach notes that an engine follows the turn, until detach is called.
func (l *engineLink) attach() (detach func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attached++
	l.abandoned = false
	this := l.attached
	unlessReplaced := func(step func()) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.attached == this {
			step()
		}
	}
	return func() {
		unlessReplaced(func() { l.client = nil })
		time.AfterFunc(longestGap, func() {
			unlessReplaced(func() {
				l.abandoned = true
				l.setHoldLocked(false)
			})
		})
	}
}

func (l *engineLink) connect(client bridge.Client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.client = &client
	close(l.changed)
	l.changed = make(chan struct{})
}

// setHold stops or resumes the time limit. A hold lasts while the engine is replaced.
func (l *engineLink) setHold(held bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.setHoldLocked(held)
}

func (l *engineLink) setHoldLocked(held bool) {
	switch {
	case held && l.release == nil:
		l.release = l.holdLimit()
	case !held && l.release != nil:
		l.release()
		l.release = nil
	}
}

// relay passes an agent's call on to the engine. If that goes in mid-call, only
// a call that is safe to repeat is made again.
func (l *engineLink) relay(ctx context.Context, tool string, arguments []byte) (bridge.Reply, error) {
	patience, cancel := context.WithTimeout(ctx, enginePatience)
	defer cancel()
	var failed *bridge.Client
	for {
		client, err := l.awaitEngine(patience, failed)
		if err != nil {
			return bridge.Reply{}, err
		}
		reply, err := client.Relay(ctx, tool, arguments)
		refusal, refused := errors.AsType[*task.Refusal](err)
		if !refused || refusal.Code != bridge.CodeUnreachable {
			return reply, err
		}
		if tool != agents.AskTool && tool != agents.LeaveTool {
			return bridge.Reply{}, errCutShort
		}
		failed = client
	}
}

// awaitEngine returns the bridge of another engine than failed. The wait does not count against the time limit.
func (l *engineLink) awaitEngine(ctx context.Context, failed *bridge.Client) (*bridge.Client, error) {
	l.mu.Lock()
	client := l.client
	changed := l.changed
	abandoned := l.abandoned
	l.mu.Unlock()
	if client != nil && client != failed {
		return client, nil
	}
	if abandoned {
		return nil, errNoEngine
	}
	release := l.holdLimit()
	defer release()
	select {
	case <-changed:
		return l.awaitEngine(ctx, failed)
	case <-ctx.Done():
		return nil, errNoEngineYet
	}
}
