package convoy

import (
	"cmp"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/queue"
	"drover/convoy/task"
)

// describeLinked lists a linked task's projects in its summary.
func (e *Engine) describeLinked(t task.Task, summary *api.Task) {
	if !t.Linked() {
		return
	}
	var outlooks []task.Outlook
	for _, part := range t.Parts() {
		w := part.Workspace()
		landing := e.Land.Describe(part)
		summary.Linked = append(summary.Linked, api.Part{
			Name: w.Name, Project: w.Project, Repo: w.Repo, Base: w.Base, Target: w.Target, Worktree: w.Worktree, Folder: w.Folder, Stat: w.Stat, Merged: w.Merged, Landing: landing,
		})
		if landing.Outlook != nil {
			outlooks = append(outlooks, *landing.Outlook)
		}
	}
	summary.Stat = t.Stat()
	summary.Outlook = nil
	if len(outlooks) == len(t.Workspaces) {
		summary.Outlook = new(task.JoinOutlooks(t.Workspaces, outlooks))
	}
	*summary = summary.In(t.Workspace().Name)
}

// describeQueueing adds what waits for a task, and what it waits for.
func (e *Engine) describeQueueing(t task.Task, summary *api.Task) {
	if live := e.Turns.Live(t.ID); live != nil && (t.State == task.Running || t.State == task.Waiting) {
		summary.Steerable = live.Steers()
	}
	summary.FollowUps = t.FollowUps
	summary.Receipts = t.Receipts
	if t.After.Task != "" {
		summary.After = &t.After
	}
	e.Queue.DescribeTask(t, summary)
}

// summarize puts together what each service knows of a task.
func (e *Engine) summarize(t task.Task) api.Task {
	w := t.Workspaces[0]
	attempt := t.Last()
	summary := api.Task{
		ID: t.ID, Title: t.Title, State: t.State, Created: t.Created, Updated: t.Updated,
		Agent: attempt.Agent, Account: attempt.Account, Mode: attempt.Mode, Model: attempt.Model, Effort: attempt.Effort,
		Conversation: t.Conversation(), Attempts: len(t.Attempts), Started: attempt.Started,
		Project: w.Project, Repo: w.Repo, Base: w.Base, Target: w.Target, Branch: w.Branch, Worktree: w.Worktree, Folder: w.Folder,
		Stat: w.Stat, Merged: w.Merged, InTerminal: t.State.Settled() && e.Ledger.Lent(t.ID),
	}
	summary.Allowed = t.Allowed(summary.InTerminal)
	summary.Command, _ = e.Workspace.Commands.Current(t.ID)
	summary.Checks = t.CheckStanding()
	summary.Unchanged = attempt.Unchanged
	summary.Port = e.Workspace.Commands.Port(t.ID)
	summary.Landing = e.Land.Describe(t)
	summary.Origin = t.Origin
	summary.Autopilot = t.Autopilot
	summary.Inclusion = t.Inclusion
	summary.ModeIsDefault = t.ModeIsDefault
	summary.Delegation = api.Delegation{Planning: t.Planning, Plan: t.HeldPlan(), Subtasks: t.Subtasks}
	summary.Harms = t.Harms
	summary.Blocks = t.OpenBlocks()
	summary.Mail = t.Mail
	summary.Recorded = t.Recorded
	summary.Live = attempt.Live
	summary.Session = e.Agy.Sessions.Of(t.ID) != nil
	e.describeLinked(t, &summary)
	e.Reviews.State.Describe(t, &summary)
	summary.Opinion = e.Opinions.NewestOpinion(t)
	if verdict := attempt.Verdict; verdict != nil {
		summary.Result = verdict.Result
		summary.Usage = verdict.Usage
		summary.PaidBy = verdict.PaidBy
		summary.StructuredOutput = attempt.StructuredOutput()
		if t.State.Settled() {
			summary.Reason = verdict.Reason
			summary.Detail = verdict.Detail
			summary.Advice = verdict.Advice
			summary.Action = verdict.Action
		}
	}
	e.describeQueueing(t, &summary)
	if t.State.Active() {
		e.describeProgress(&summary)
	} else if summary.Rechecking != "" {
		waiting := e.Queue.HoldOn(queue.Key{Task: t.ID, Trial: true})
		summary.Activity = cmp.Or(waiting.Why, e.Workspace.Commands.Activity(t.ID), "Preparing a clean worktree")
	}
	asking.DescribeAsking(t, &summary)
	return summary
}

// describeProgress says what an active task is doing, or why it waits.
func (e *Engine) describeProgress(t *api.Task) {
	hold := e.Queue.HoldOn(queue.Key{Task: t.ID})
	switch command := e.Workspace.Commands.Activity(t.ID); {
	case command != "":
		t.Activity = command
	case hold.Why != "" && (t.State == task.Queued || t.State == task.Checking):
		t.Activity = hold.Why
		t.Hold = hold.Rule
		t.WaitsFor = hold.On
	case hold.Why != "" && t.State == task.Running:
		t.Activity = "Has its answer. " + hold.Why
		t.Hold = hold.Rule
		t.LastOutput = time.Now()
	case t.State == task.Checking:
		t.Activity = "Saving a checkpoint"
	case t.State == task.Running && e.Queue.LendsSlot(t.ID):
		t.Activity = "Waiting for its subtasks"
		t.LastOutput = time.Now()
	case t.State == task.Running:
		progress := e.Turns.Progress(task.Key{Task: t.ID})
		t.Activity = cmp.Or(progress.Activity, "Starting")
		t.Retrying = progress.Retrying
		t.LastOutput = progress.LastOutput
	default:
		t.Activity = "Preparing the worktree"
	}
}
