package taskpane

import (
	"context"
	"errors"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (p *Pane) openMenu(add func(offered bool, label string, action func())) {
	add(p.hasWorktree(), "Open in editor", func() { p.open(api.Open{In: api.InEditor}) })
	spot := p.changes.Spot()
	add(p.hasWorktree() && spot.Path != "" && p.tabs.Selected() == changesTab, "Open this file in editor", func() { p.open(spot) })
	add(p.hasWorktree(), "Open in terminal", func() { p.open(api.Open{In: api.InTerminal}) })
	add(p.hasWorktree(), "Open in file manager", func() { p.open(api.Open{In: api.InFiles}) })
}

func (p *Pane) hasWorktree() bool {
	return !p.task.State.Closed() && p.task.Worktree != "" && (!p.editable() || !p.unbegun())
}

// open is no step of the task's, so it keeps none of them waiting.
func (p *Pane) open(o api.Open) {
	id := p.task.ID
	if o.Path != "" {
		id = p.part().ID
	}
	session.Call(p.session, nil, func(ctx context.Context, c *api.Client) (api.Opened, error) { return c.Open(ctx, id, o) }, func(opened api.Opened, err error) {
		if err == nil {
			p.session.Toast(session.Toast{Text: "Opened in " + opened.Program + "."})
			return
		}
		m := problem("Not opened", err)
		if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Code == task.CodeNoProgram && o.In == api.InEditor {
			m.offer = step{label: "Choose an editor", do: func() { p.OnSettings() }}
		}
		p.tell(id, m)
	})
}
