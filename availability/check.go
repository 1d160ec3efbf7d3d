package availability

import (
	"context"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

// check is one generation of an agent's status. It counts only while it is the
// one in Checker.checks, so a path that goes A, B, A is three generations, and
// the first cannot answer for the third.
type check struct {
	info   agents.Info
	chosen string
	// hurry ends the wait for further edits.
	hurry func()
	// over is closed once the check has a result or has been replaced.
	over   <-chan struct{}
	cancel context.CancelFunc
	// result is guarded by Checker.mu.
	result task.Availability
	// elsewhere holds the probes of launchers on callers' PATHs. Whoever has put a value in probing may use it.
	elsewhere map[string]probed
	probing   chan struct{}
}

func (k *check) checking() bool { return k.result.Status == task.AgentChecking }

// begin replaces an agent's check. The new one starts when delay, if any, has
// passed and the old probe has been reaped. The caller holds c.mu.
func (c *Checker) begin(info agents.Info, delay <-chan time.Time) {
	if old := c.checks[info.ID]; old != nil {
		old.cancel()
	}
	ctx, cancel := context.WithCancel(c.ctx)
	resting, hurry := context.WithCancel(ctx)
	k := &check{info: info, chosen: c.chosen[info.ID], hurry: hurry, over: ctx.Done(), cancel: cancel, elsewhere: map[string]probed{}, probing: make(chan struct{}, 1)}
	k.result.Status = task.AgentChecking
	c.checks[info.ID] = k
	if info.Scripted {
		k.result = task.Availability{Status: task.AgentAvailable, Path: c.self}
		cancel()
	}
	c.changed()
	if ctx.Err() != nil {
		return
	}

	previous := c.ended[info.ID]
	ended := make(chan struct{})
	c.ended[info.ID] = ended
	c.running.Go(func() {
		defer close(ended)
		if previous != nil {
			<-previous
		}
		if delay != nil {
			select {
			case <-delay:
			case <-resting.Done():
			}
		}
		if ctx.Err() == nil {
			c.finish(k, c.examine(ctx, k))
		}
	})
}

func (c *Checker) finish(k *check, result task.Availability) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.checks[k.info.ID] == k && c.ctx.Err() == nil {
		k.result = result
		k.cancel()
		c.changed()
	}
}

// Resolve returns the status with which to start a task. It checks a pending
// edit at once, and waits for this agent alone. A result is reused, failures
// too, unless its executable has gone. It fails only if ctx or the checker ends.
func (c *Checker) Resolve(ctx context.Context, id task.AgentID) (task.Availability, error) {
	// Set once the result at hand is known to be newer than this call.
	fresh := false
	for {
		k, result := c.latest(id)
		switch {
		case c.ctx.Err() != nil:
			return task.Availability{}, ErrClosed
		case result.Status == task.AgentChecking:
			k.hurry()
			if err := c.await(ctx, k); err != nil {
				return task.Availability{}, err
			}
			fresh = true
		case fresh || result.Status != task.AgentAvailable || k.info.Scripted:
			return result, nil
		default:
			there, _ := patiently(ctx, c, func() bool { return isProgram(result.Path) })
			if err := ctx.Err(); err != nil {
				return task.Availability{}, err
			}
			if !there {
				c.replace(k)
			}
			fresh = true
		}
	}
}

func (c *Checker) latest(id task.AgentID) (*check, task.Availability) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k := c.checks[id]; k != nil {
		return k, k.result
	}
	return nil, unknownAgent(id)
}

// replace begins a new check, unless someone else has replaced k already.
func (c *Checker) replace(k *check) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.checks[k.info.ID] == k {
		c.begin(k.info, nil)
	}
}

func (c *Checker) await(ctx context.Context, k *check) error {
	select {
	case <-k.over:
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.ctx.Err() != nil {
		return ErrClosed
	}
	return nil
}

// Settled returns when no agent is being checked.
func (c *Checker) Settled(ctx context.Context) error {
	for k := c.unsettled(); k != nil; k = c.unsettled() {
		if err := c.await(ctx, k); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) unsettled() *check {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.checks {
		if k.checking() {
			return k
		}
	}
	return nil
}
