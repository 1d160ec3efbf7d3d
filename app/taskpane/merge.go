package taskpane

import (
	"context"
	"errors"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/landing"
	"drover/convoy/api"
	"drover/convoy/task"
)

func mergeLabel(t api.Task) string {
	switch {
	case t.Linked != nil:
		return "Merge all projects"
	case t.Target == "":
		return "Merge…"
	}
	return "Merge into " + task.OneLine(t.Target, 24)
}

// mergeNow merges with the last method and the message as it was left.
func (p *Pane) mergeNow() {
	if p.task.Target == "" {
		p.shapeMerge()
		return
	}
	p.merge(p.task.ID, api.Merge{Reviewed: p.reviewed(), Method: landing.Method(p.session), Message: p.session.Draft(landing.MessageKey(p.task.ID))})
}

func (p *Pane) shapeMerge() { p.shapeMergeInto("") }

func (p *Pane) shapeMergeInto(target string) {
	id := p.task.ID
	p.visit(id).outcome = message{}
	p.render()
	landing.ShowMerge(kit.CanvasOf(p), p.session, p.task.Task, api.Merge{Into: target, Reviewed: p.reviewed()}, p.showFile, func(request api.Merge) { p.merge(id, request) })
}

func (p *Pane) merge(id task.ID, request api.Merge) {
	p.perform(id, "Merging…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return c.Merge(ctx, id, request)
	}, func(closed api.Closed, err error) {
		if err == nil {
			p.session.SetDraft(landing.MessageKey(id), "")
			p.session.Toast(session.Toast{Text: "Merged “" + task.OneLine(closed.Title, 48) + "”.", Undo: func() { p.unmerge(id) }})
			return
		}
		m := problem("Not merged", err)
		m.offer = step{label: "Try again", do: func() { p.merge(id, request) }}
		shape := func() { p.shapeMergeInto(request.Into) }
		switch code := codeOf(err); {
		case code == task.CodeChanged && !needsConfirming(err):
			m.offer = step{label: "Review changes", do: p.review}
		case code == task.CodeCancelled, refusalOf(err).Action == task.ActionFixMerge:
			// The task's own status says what became of it.
			return
		case (needsConfirming(err) || landing.HasFindings(refusalOf(err))) && p.showing() && p.task.ID == id:
			// The sheet lists every doubt, above the button that accepts them.
			shape()
			return
		case code == task.CodeRace:
			m.offer = step{}
		case code == task.CodePartlyMerged:
			m.title = "Partly merged"
		case code == task.CodeConflict:
			m.offer = p.resolveStep(otherThan(request.Into, p.task.Target))
		case needsConfirming(err), landing.HasFindings(refusalOf(err)), code == task.CodeNoTarget, code == task.CodeInvalid:
			m.offer = step{label: "Merge options…", do: shape}
		}
		p.tell(id, m)
	})
}

func otherThan(branch, target string) api.UpdateFromBase {
	if branch == target {
		return api.UpdateFromBase{}
	}
	return api.UpdateFromBase{From: branch}
}

// refusalOf returns an empty refusal for any other error.
func refusalOf(err error) *task.Refusal {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		return refusal
	}
	return &task.Refusal{}
}

func codeOf(err error) task.Code { return refusalOf(err).Code }

// needsConfirming reports a refusal that the user may overrule.
func needsConfirming(err error) bool { return refusalOf(err).Confirm != "" }

func (p *Pane) unmerge(id task.ID) {
	p.request(id, (*api.Client).Unmerge, "Undoing…", "Not undone")
}

func (p *Pane) review() {
	p.visit(p.task.ID).outcome = message{}
	p.changes.SetScope(0)
	p.SelectTab(changesTab)
	p.render()
}

func (p *Pane) showFile(path string) {
	p.visit(p.task.ID).outcome = message{}
	p.changes.ShowFile(path)
	p.SelectTab(changesTab)
	p.render()
}

// leaveQueue also works while this window's own merge is waiting for its outcome.
func (p *Pane) leaveQueue() {
	id := p.task.ID
	session.Call(p.session, nil, func(ctx context.Context, c *api.Client) (api.Task, error) {
		return c.LeaveMergeQueue(ctx, id)
	}, func(t api.Task, err error) {
		if err != nil {
			p.tell(id, problem("The merge was not cancelled", err))
			return
		}
		p.update(t)
	})
}
