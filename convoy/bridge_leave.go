package convoy

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/convoy/bridge"
	"drover/convoy/task"
)

// errand is a request that one of the bridge's tools makes for its caller.
type errand struct {
	key     string
	request task.Request
	// attended is set while a call waits on it. It is guarded by desk.mu.
	attended bool
	outcome  chan bool
}

// errLeavePending is what askLeave returns before a CLI would give up on the call.
var errLeavePending = task.Refuse(bridge.CodePending, "The user has yet to allow or deny this. Make the same call again to keep waiting.")

// askLeave puts a request to the user, as if the CLI had: it is journalled, a
// grant covers it, and one that nobody answers counts as a denial. The same
// request after errLeavePending goes on waiting, and does not ask twice.
func (e *Engine) askLeave(ctx context.Context, caller bridge.Caller, r task.Request) (allowed bool, err error) {
	d, err := e.awaitDesk(ctx, caller.Task)
	if err != nil {
		return false, err
	}
	job, isNew := d.takeErrand(r)
	if isNew && !d.live.Ask(job.key, r) {
		return false, errTurnOver
	}
	select {
	case allowed = <-job.outcome:
	case <-time.After(toolPatience):
		err = errLeavePending
	case <-ctx.Done():
		err = errTurnOver
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if job.attended = false; err == nil {
		d.errands = slices.DeleteFunc(d.errands, func(other *errand) bool { return other == job })
	}
	return allowed, err
}

// takeErrand never shares one between two calls, so that Allow once allows one.
func (d *desk) takeErrand(r task.Request) (job *errand, isNew bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if at := slices.IndexFunc(d.errands, func(job *errand) bool { return !job.attended && job.request == r }); at >= 0 {
		d.errands[at].attended = true
		return d.errands[at], false
	}
	job = &errand{key: "drover-" + uuid.NewString(), request: r, attended: true, outcome: make(chan bool, 1)}
	d.errands = append(d.errands, job)
	return job, true
}

// report tells an errand, if the decision is about one.
func (d *desk) report(decision task.Decision) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if at := slices.IndexFunc(d.errands, func(job *errand) bool { return job.key == decision.Key }); at >= 0 && decision.By != "" {
		d.errands[at].outcome <- decision.Allow
	}
}

// requireLeave refuses unless the user allows the request.
func (e *Engine) requireLeave(ctx context.Context, caller bridge.Caller, r task.Request) error {
	allowed, err := e.askLeave(ctx, caller, r)
	if err == nil && !allowed {
		err = task.Refuse(task.CodeDeclined, "The user did not allow this, so nothing was done; go on without it.")
	}
	return err
}
