package steps

import (
	"context"

	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/current"
	"drover/app/taskpane/landing"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (r *Runner) hasReadyWork() bool { return r.Task.State == task.Ready && r.hasChanges() }

// mergesAtOnce reports whether a merge has nothing to ask first.
func (r *Runner) mergesAtOnce() bool { return r.hasReadyWork() && r.Task.Target != "" }

func (r *Runner) mergeLabel() string {
	switch t := r.Task; {
	case t.Linked != nil:
		return "Merge all projects"
	case t.Target == "":
		return "Merge…"
	}
	return "Merge into " + task.OneLine(r.Task.Target, 24)
}

// mergeNow merges with the last method and the message as it was left.
func (r *Runner) mergeNow() {
	t := r.Task
	if t.Target == "" {
		r.showMergeOptions()
		return
	}
	r.merge(t.Task, api.Merge{Reviewed: t.Reviewed(), Method: landing.Method(r.Session), Message: r.Session.Draft(landing.MessageKey(t.ID))})
}

func (r *Runner) showMergeOptions() { r.showMergeOptionsFor("") }

func (r *Runner) showMergeOptionsFor(target string) {
	t := r.Task.Task
	r.Task.Visit().Outcome = banner.Message{}
	r.Task.Render()
	start := api.Merge{Into: target, Reviewed: r.Task.Reviewed()}
	landing.ShowMerge(r.Task.Canvas(), r.Session, t, start, landing.WaysOut{Show: r.showFile, Revert: r.revertFile}, func(request api.Merge) { r.merge(t, request) })
}

func (r *Runner) merge(t api.Task, request api.Merge) {
	r.Task.Perform(current.Request{
		Task: t.ID, Doing: "Merging…",
		Call:    func(ctx context.Context, c *api.Client) (api.Closed, error) { return c.Merge(ctx, t.ID, request) },
		OnError: func(err error) { r.mergeFailed(t, request, err) },
		OnSuccess: func() {
			r.Session.SetDraft(landing.MessageKey(t.ID), "")
			r.Session.Toast(session.Toast{Text: "Merged " + quoted(t.Title) + ".", Undo: func() { r.request(Unmerge, t.ID) }})
		},
	})
}

// mergeFailed shows why, with the step most likely to help.
func (r *Runner) mergeFailed(t api.Task, request api.Merge, err error) {
	refusal := refusalOf(err)
	overrulable := refusal.Confirm != ""
	needsChoice := overrulable || landing.HasFindings(refusal)
	showOptions := func() { r.showMergeOptionsFor(request.Into) }
	m := banner.Problem("Not merged", err)
	m.Offer = offer.Offer{Label: "Try again", Do: func() { r.merge(t, request) }}
	switch code := refusal.Code; {
	case len(refusal.Blocks) > 0:
		t.Blocks = refusal.Blocks
		m.Offer = offer.Offer{Label: "Allow and merge again", Do: func() { r.unblockThen(t, func() { r.merge(t, request) }) }}
	case code == task.CodeChanged && !overrulable:
		m.Offer = r.link(Review, r.review)
	case code == task.CodeCancelled, refusal.Action == task.ActionFixMerge:
		// The task's own status says what became of it.
		return
	case needsChoice && r.Task.Is(t.ID):
		// The dialog lists every doubt, above the button that accepts them.
		showOptions()
		return
	case code == task.CodeRace:
		m.Offer = offer.Offer{}
	case code == task.CodePartlyMerged:
		m.Title = "Partly merged"
	case refusal.Action == task.ActionCatchUp:
		m.Offer = r.catchUpLink(t.ID, t.Agent, request.Into)
	case code == task.CodeConflict && request.Into == t.Target:
		m.Offer = r.resolveLink(t.ID, t.Agent, api.UpdateFromBase{})
	case code == task.CodeConflict:
		m.Offer = r.resolveLink(t.ID, t.Agent, api.UpdateFromBase{Onto: request.Into})
	case needsChoice, code == task.CodeNoTarget, code == task.CodeInvalid:
		m.Offer = r.link(MergeOptions, showOptions)
	}
	r.Task.Tell(t.ID, m)
}

// link returns a step for the banner of a request that failed. Unlike Offer it
// asks nothing of the task on screen, which may be another by now.
func (r *Runner) link(id offer.ID, do func()) offer.Offer {
	return offer.Offer{ID: id, Label: r.table[id].label, Do: do}
}

func (r *Runner) review() {
	r.Changes.SetScope(0)
	r.showChanges()
}

// showFile shows a changed file of the task on screen or, if of is set, turns to that earlier task.
func (r *Runner) showFile(of task.ID, path string) {
	if of != "" {
		r.Session.ShowTask(of)
		return
	}
	r.Changes.ShowFile(path)
	r.showChanges()
}

func (r *Runner) revertFile(path string) {
	r.showChanges()
	r.Changes.RevertFile(path)
}

func (r *Runner) showChanges() {
	r.Task.Visit().Outcome = banner.Message{}
	r.Task.SelectTab(tab.Changes)
	r.Task.Render()
}

func (r *Runner) showMergeQueue() {
	landing.ShowQueue(r.Task.Canvas(), r.Session, r.Task.Project, r.Task.ID)
}

// leaveMergeQueue is no current.Request, because it must work while this window's own merge waits for its outcome.
func (r *Runner) leaveMergeQueue() {
	id := r.Task.ID
	session.Call(r.Session, nil, func(ctx context.Context, c *api.Client) (api.Task, error) {
		return c.LeaveMergeQueue(ctx, id)
	}, func(t api.Task, err error) {
		if err != nil {
			r.Task.TellProblem(id, "The merge was not cancelled", err)
			return
		}
		r.Task.TakeNews(t)
	})
}
