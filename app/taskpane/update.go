package taskpane

import (
	"context"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// resolveStep leaves a conflict to the user if the agent only follows a script.
func (p *Pane) resolveStep(source api.UpdateFromBase) step {
	if p.session.Agent(p.task.Agent).Scripted {
		return p.byHandStep(source)
	}
	id := p.updating(source)
	return step{label: "Ask the agent to resolve", do: func() {
		p.perform(id, "Asking…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
			return noteless(c.Resolve(ctx, id, source))
		}, p.orFollow(id, "Not resolved"))
	}}
}

func (p *Pane) byHandStep(source api.UpdateFromBase) step {
	source.ByHand = true
	return step{label: "Resolve by hand", do: func() { p.takeIn(source) }}
}

// updating returns what an update is about: one project for the commits pushed to it, and otherwise all.
func (p *Pane) updating(source api.UpdateFromBase) task.ID {
	if source.Pushed {
		return p.part().ID
	}
	return p.task.ID
}

func (p *Pane) updateFromBase() { p.takeIn(api.UpdateFromBase{}) }

func (p *Pane) takeIn(source api.UpdateFromBase) {
	id := p.updating(source)
	var updated api.Updated
	p.performOnline(id, "Updating…", source.Pushed, func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
		updated, err = c.UpdateFromBase(ctx, id, source)
		return noteless(updated.Task, err)
	}, func(_ api.Closed, err error) {
		switch {
		case err != nil:
			m := problem("Not updated", err)
			if codeOf(err) == task.CodeConflict {
				m.offer = p.resolveStep(source)
			}
			p.tell(id, m)
		case updated.Commits == 0:
			p.session.Toast(session.Toast{Text: "Already up to date with " + updated.From + "."})
		default:
			p.session.Toast(session.Toast{Text: "Took in " + task.Count(updated.Commits, "commit") + " of " + updated.From + "."})
			if p.wanted == id.In("") {
				p.changes.Reload()
			}
		}
	})
}
