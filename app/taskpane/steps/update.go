package steps

import (
	"context"

	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

func updating(source api.UpdateFromBase) func(*Runner) {
	return func(r *Runner) { r.update(r.Task.ID, r.Task.Agent, source) }
}

// update takes commits into a task, or into the one project that id names.
func (r *Runner) update(id task.ID, agent task.AgentID, source api.UpdateFromBase) {
	var updated api.Updated
	r.Task.Perform(current.Request{
		Task: id, Doing: "Updating…", Cancellable: source.Pushed || source.Fetch,
		Call: func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
			updated, err = c.UpdateFromBase(ctx, id, source)
			return api.Closed{Task: updated.Task, Notes: updated.Notes}, err
		},
		OnError: func(err error) {
			m := banner.Problem("Not updated", err)
			if refusalOf(err).Code == task.CodeConflict {
				m.Offer = r.resolveLink(id, agent, source)
			}
			r.Task.Tell(id, m)
		},
		OnSuccess: func() {
			r.Session.Toast(session.Toast{Text: updated.Summary()})
			if r.Task.Is(id) {
				r.Changes.Reload()
			}
		},
	})
}

// catchUpLink is the way on from a conflict with a branch that is behind its remote. "" is the task's target.
func (r *Runner) catchUpLink(id task.ID, agent task.AgentID, branch string) offer.Offer {
	return r.link(CatchUp, func() { r.update(id, agent, api.UpdateFromBase{Fetch: true, Onto: branch}) })
}

// resolveLink is the way on from a conflict. It is left to the user if the agent only follows a script.
func (r *Runner) resolveLink(id task.ID, agent task.AgentID, source api.UpdateFromBase) offer.Offer {
	if r.Session.Agent(agent).Scripted {
		source.ByHand = true
		return r.link(ResolveByHand, func() { r.update(id, agent, source) })
	}
	return r.link(Resolve, func() { r.resolve(id, source) })
}

func (r *Runner) resolve(id task.ID, source api.UpdateFromBase) {
	r.Task.Perform(current.Request{
		Task: id, Doing: "Asking…", Failed: "Not resolved",
		Call: func(ctx context.Context, c *api.Client) (api.Closed, error) {
			return current.WithoutNotes(c.Resolve(ctx, id, source))
		},
		OnSuccess: func() { r.showConversation(id) },
	})
}
