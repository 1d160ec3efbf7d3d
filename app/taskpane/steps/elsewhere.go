package steps

import (
	"context"
	"slices"

	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// paneless are the next steps that a Runner can take with only a Session and a Task among its [Parts].
var paneless = []offer.ID{PutBack, Unblock, FixChecks, RunChecks, Resolve, ReviewPlan, Continue, ContinueAfresh, AllowEdits, OpenAgents}

// NextElsewhere is [Runner.Next] for a page other than the task pane. It leaves out the steps that need the pane.
func (r *Runner) NextElsewhere() offer.Offer {
	if r.Task.State == task.Ready {
		// A ready task's next step depends on what its Changes tab has shown.
		if r.hasOpenHarms() {
			return r.Offer(PutBack)
		}
		if o := r.projectStep(); slices.Contains(paneless, o.ID) {
			return o
		}
		return offer.Offer{}
	}
	next := r.Next()
	if r.Task.Action == task.ActionFixMerge {
		next = r.Offer(Resolve)
	}
	if !slices.Contains(paneless, next.ID) {
		return offer.Offer{}
	}
	return next
}

// Send starts another turn of a task, whatever is typed in its pane. sent may be nil.
func (r *Runner) Send(id task.ID, next api.Continuation, sent func()) {
	r.Task.Perform(current.Request{
		Task: id, Doing: "Sending…", Failed: "Not sent", OnSuccess: sent,
		Call: func(ctx context.Context, c *api.Client) (api.Closed, error) {
			return current.WithoutNotes(c.Continue(ctx, id, next))
		},
	})
}

// HandTo gives a task to another agent, with that agent's own settings.
func (r *Runner) HandTo(id task.ID, login task.Login) {
	r.Send(id, api.Continuation{Prompt: carryOn, NewConversation: true, Agent: login.Agent, Account: login.Account}, nil)
}
