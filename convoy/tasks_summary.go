package convoy

import (
	"cmp"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (e *Engine) summarize(t task.Task) api.Task {
	w, attempt := t.Workspaces[0], t.Last()
	summary := api.Task{
		ID: t.ID, Title: t.Title, State: t.State, Created: t.Created, Updated: t.Updated,
		Agent: attempt.Agent, Account: attempt.Account, Mode: attempt.Mode, Model: attempt.Model, Effort: attempt.Effort,
		Conversation: t.Conversation(), Attempts: len(t.Attempts), Started: attempt.Started,
		Project: w.Project, Repo: w.Repo, Base: w.Base, Target: w.Target, Branch: w.Branch, Worktree: w.Worktree,
		Stat: w.Stat, Merged: w.Merged, InTerminal: t.State.Settled() && e.lent(t.ID),
	}
	summary.Allowed = t.Allowed(summary.InTerminal)
	summary.Command, _ = e.shells.current(t.ID)
	summary.Checks, summary.Unchanged, summary.Port = t.CheckStanding(), attempt.Unchanged, e.shells.port(t.ID)
	summary.Landing = e.landingOf(t)
	summary.Origin = t.Origin
	summary.Delegation = api.Delegation{Planning: t.Planning, Plan: t.HeldPlan(), Subtasks: t.Subtasks}
	summary.Mail, summary.Recorded = t.Mail, t.Recorded
	summary.Live, summary.Session = attempt.Live, e.sessions.of(t.ID) != nil
	e.describeLinked(t, &summary)
	e.reviews.describe(t, &summary)
	summary.Opinion = e.newestOpinion(t)
	if verdict := attempt.Verdict; verdict != nil {
		summary.Result, summary.Usage, summary.StructuredOutput = verdict.Result, verdict.Usage, attempt.StructuredOutput()
		if t.State.Settled() {
			summary.Reason, summary.Detail, summary.Advice, summary.Action = verdict.Reason, verdict.Detail, verdict.Advice, verdict.Action
		}
	}
	e.describeQueueing(t, &summary)
	if t.State.Active() {
		e.describeProgress(&summary)
	} else if summary.Rechecking != "" {
		summary.Activity = cmp.Or(e.shells.activity(t.ID), "Preparing a clean worktree")
	}
	describeAsking(t, &summary)
	return summary
}

func (e *Engine) describeProgress(t *api.Task) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r, h, command := e.runs[t.ID], e.holdOn(t.ID), e.shells.activity(t.ID)
	switch {
	case command != "":
		t.Activity = command
	case t.State == task.Queued && h.why != "":
		t.Activity, t.Hold = h.why, h.rule
	case t.State == task.Checking:
		t.Activity = "Saving a checkpoint"
	case t.State == task.Running && r != nil && r.turn.waits > 0:
		t.Activity, t.LastOutput = "Waiting for its subtasks", time.Now()
	case t.State == task.Running && r != nil:
		t.Activity, t.Retrying, t.LastOutput = cmp.Or(r.activity, "Starting"), r.retrying, r.lastOutput
	default:
		t.Activity = "Preparing the worktree"
	}
}
