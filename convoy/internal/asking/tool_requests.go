package asking

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/convoy/bridge"
	"drover/convoy/task"
)

// toolRequestPrefix begins the key of a toolRequest.
const toolRequestPrefix = "drover-"

// toolRequest is a request that one of the bridge's tools makes for its caller.
type toolRequest struct {
	key     string
	request task.Request
	// attended is set while a call waits on it. It is guarded by OpenRequests.mu.
	attended bool
	outcome  chan task.Decision
}

// ErrPermissionPending is what AskPermission returns before a CLI would give up on the call.
var ErrPermissionPending = task.Refuse(bridge.CodePending, "The user has yet to allow or deny this. Make the same call again to keep waiting.")

// AskPermission puts a request to the user, as if the CLI had: it is journalled, a
// grant covers it, and one that nobody answers counts as a denial. The same
// request after ErrPermissionPending goes on waiting, and does not ask twice.
func (s *Service) AskPermission(ctx context.Context, caller bridge.Caller, r task.Request) (allowed bool, err error) {
	decision, err := s.awaitDecision(ctx, caller, r)
	return decision.Allow, err
}

// AskDecision is AskPermission for a caller that tells the agent the reason for a denial.
func (s *Service) AskDecision(ctx context.Context, caller bridge.Caller, r task.Request) (task.Decision, error) {
	r.TakesReason = true
	return s.awaitDecision(ctx, caller, r)
}

func (s *Service) awaitDecision(ctx context.Context, caller bridge.Caller, r task.Request) (decision task.Decision, err error) {
	d, err := s.awaitRequests(ctx, caller.Task)
	if err != nil {
		return decision, err
	}
	job, isNew := d.takeToolRequest(r)
	if isNew && !d.live.Ask(job.key, r) {
		return decision, errTurnOver
	}
	select {
	case decision = <-job.outcome:
	case <-time.After(ToolPatience):
		err = ErrPermissionPending
	case <-ctx.Done():
		err = errTurnOver
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	job.attended = false
	if err == nil {
		d.toolRequests = slices.DeleteFunc(d.toolRequests, func(other *toolRequest) bool { return other == job })
	}
	return decision, err
}

// takeToolRequest never shares one between two calls, so that Allow once allows one.
func (d *OpenRequests) takeToolRequest(r task.Request) (job *toolRequest, isNew bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if at := slices.IndexFunc(d.toolRequests, func(job *toolRequest) bool { return !job.attended && job.request == r }); at >= 0 {
		d.toolRequests[at].attended = true
		return d.toolRequests[at], false
	}
	job = &toolRequest{key: toolRequestPrefix + uuid.NewString(), request: r, attended: true, outcome: make(chan task.Decision, 1)}
	d.toolRequests = append(d.toolRequests, job)
	return job, true
}

// report tells a toolRequest, if the decision is about one.
func (d *OpenRequests) report(decision task.Decision) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if at := slices.IndexFunc(d.toolRequests, func(job *toolRequest) bool { return job.key == decision.Key }); at >= 0 && decision.By != "" {
		d.toolRequests[at].outcome <- decision
	}
}

// RequirePermission refuses unless the user allows the request.
func (s *Service) RequirePermission(ctx context.Context, caller bridge.Caller, r task.Request) error {
	decision, err := s.AskDecision(ctx, caller, r)
	if err == nil && !decision.Allow {
		err = task.Refuse(task.CodeDeclined, "%s", decision.Explain("The user did not allow this, so nothing was done; go on without it."))
	}
	return err
}
