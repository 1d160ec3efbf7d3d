package taskpane

import (
	"cmp"
	"slices"

	"drover/app/kit"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

// describeCommands adds the checks and the set-up to the status.
func (p *Pane) describeCommands(m *banner.Message) {
	t := p.task
	switch {
	case t.InTerminal:
	case t.State == task.Preparing && t.Command == task.ForSetup, t.Reason == task.SetupFailed && t.LastAttempt().Setup != nil:
		m.Offer = p.outputLink(tab.Run)
	case t.State == task.Checking && t.Command == task.ForCheck, t.Reason == task.CheckFailed:
		m.Offer = p.outputLink(tab.Evidence)
	case t.State != task.Ready:
	case t.Proven() && t.Edited:
		m.Proofs = []string{"Checks passed"}
	case t.Checks.Unproven():
		m.Mark = kit.MarkCaution
		m.Warn("The checks have not passed on the files as they are now.")
	}
	if t.State == task.Ready && t.Unchanged && t.Changed().Files > 0 {
		m.Say("The last turn changed no file.")
	}
}

// outputLink leads to a tab, unless that is on screen.
func (p *Pane) outputLink(id tab.ID) offer.Offer {
	if p.task.Tab() == id {
		return offer.Offer{}
	}
	return offer.Offer{Label: "Show output", Do: func() { p.SelectTab(id) }}
}

// settingsHolds are those that the Settings page can end.
var settingsHolds = []task.Hold{task.HoldDayBudget, task.HoldReview, task.HoldDisk, task.HoldMemory, task.HoldAgentLimit, task.HoldProjectLimit, task.HoldSlots}

// describeQueueing adds why the task waits to the status, with the step that ends the wait.
func (p *Pane) describeQueueing(m *banner.Message) {
	t := p.task.Task
	waitsForTask := t.Hold == task.HoldAfter || t.Hold == task.HoldAfterFailed || t.Hold == task.HoldAfterConflict
	if t.Hold != "" && t.Hold != task.HoldSlots {
		m.Aside = ""
		// The sentence about another task has that task's title in it.
		m.Lines = append(m.Lines, banner.Line{Text: t.Activity + ".", Verbatim: waitsForTask})
	}
	switch {
	case t.State == task.Draft:
		m.Aside = "It runs only once you queue it."
		m.Offer = p.steps.Offer(steps.Edit).As("Edit")
	case !t.ResumesAt.IsZero():
		m.Offer = p.steps.Offer(steps.CancelResume)
	case waitsForTask:
		if t.Hold != task.HoldAfter {
			m.Mark = kit.MarkCaution
		}
		m.Offer = offer.Offer{Label: "Show that task", Do: func() { p.session.ShowTask(cmp.Or(t.WaitsFor, t.After.Task)) }}
	case t.Hold == task.HoldEnvironment:
		m.Mark = kit.MarkCaution
		m.Offer = p.task.WithoutVariables(t.ID)
	case t.Hold == task.HoldPaused, t.Hold == task.HoldQuota, t.Hold == task.HoldOutage, t.Hold == task.HoldSignIn, p.waitsForSignIn(t):
		m.Offer = offer.Offer{Label: "Resume the queue", Do: func() { p.session.PauseQueue(false) }}
	case t.Hold == task.HoldTaskBudget, t.State.Settled() && t.Allowance != nil && t.Allowance.Spent():
		m.Offer = p.steps.Offer(steps.SetBudget).As("Raise the budget")
	case t.Hold == task.HoldBatchStart, t.Hold == task.HoldBatchDeadline, t.Hold == task.HoldBatchBudget:
		m.Offer = p.steps.Offer(steps.EditBatch)
	case slices.Contains(settingsHolds, t.Hold):
		m.Offer = p.steps.Offer(steps.OpenSettings)
	case t.Load != nil:
		m.Aside += " · " + t.Load.String()
	}
	if a := t.Allowance; a != nil && !t.State.Closed() && t.Hold != task.HoldTaskBudget {
		m.Lines = append(m.Lines, banner.Line{Text: "Budget: " + a.String() + ".", Warning: a.Spent() || a.Unknown > 0})
	}
}

// describePlanning adds to the status that the task is only planning, or has a plan.
func (p *Pane) describePlanning(m *banner.Message) {
	switch t := p.task; {
	case t.Reason == task.PlanHeld:
		m.Mark = kit.MarkPlan
		m.Title = t.Reason.Label()
		if count := len(task.PlanSteps(t.Plan.Text)); count > 0 {
			m.Aside = task.Count(count, "step")
		}
		if t.Plan.Edited {
			m.Say("You have edited it.")
		}
	case t.Planning && t.State == task.Running && t.LastAttempt().PlanMode != "":
		m.Title = "Planning"
		m.Say(task.PlanningIn(t.LastAttempt().PlanMode))
	case t.Planning && t.Plan == nil && !t.State.Closed():
		m.Say("Its turns only plan, until you approve a plan.")
	}
}

// describeBlocks adds to the status what the sandbox refused, with the step that allows it unless that is the next one.
func (p *Pane) describeBlocks(m *banner.Message) {
	if len(p.task.Blocks) == 0 {
		return
	}
	text := task.DescribeBlocks(p.task.Blocks) + " If you allow that, it holds for the whole project."
	m.Lines = append(m.Lines, banner.Line{Text: text, Warning: true, Verbatim: true})
	if p.steps.Next().ID != steps.Unblock {
		m.Offer = p.steps.Offer(steps.Unblock)
		return
	}
	// The verdict advises another step.
	m.Lines = slices.DeleteFunc(m.Lines, func(line banner.Line) bool { return line.Text == p.task.Advice })
}

// describeHarms adds to the status what the agent did to the user's own checkout and stash.
func (p *Pane) describeHarms(m *banner.Message) {
	harms := task.DescribeHarms(p.task.Harms)
	if harms == "" {
		return
	}
	// The sentence quotes the agent's command, and comes before any other.
	said := banner.Line{Text: harms, Warning: true, Verbatim: true}
	m.Lines = slices.DeleteFunc(m.Lines, func(line banner.Line) bool { return line.Text == harms })
	m.Lines = slices.Insert(m.Lines, 0, said)
	m.Offer = p.steps.Offer(steps.LeaveCheckout).As("Leave as it is")
}

// waitsForSignIn reports a task on autopilot whose own failed sign-in has paused its login.
func (p *Pane) waitsForSignIn(t api.Task) bool {
	login := task.Login{Agent: t.Agent, Account: t.Account}
	paused := func(pause task.QuotaPause) bool { return pause.Login == login && pause.Cause == task.HoldSignIn }
	return t.Reason == task.Auth && t.Autopilot.On() && slices.ContainsFunc(p.session.Status().Queue.QuotaPauses, paused)
}
