package agentspage

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// installer shows how an agent would be installed or updated, and then does it.
type installer struct {
	*fyne.Container
	frame
	id    task.AgentID
	plan  task.InstallPlan
	calls session.Latest
	// shown is told when the panel has grown.
	shown func()

	// offer stands on the agent's row.
	offer            *kit.Button
	promise, command *kit.Paragraph
	summary, problem *kit.Paragraph
	status           *kit.Status
	output           *textview.View
	terminal         *fyne.Container
	confirm, dismiss *kit.Button
	again, copy      *kit.Button
}

func newInstaller(f frame, id task.AgentID, shown func()) *installer {
	code := kit.Body.In(theme.Accent)
	code.Font.Monospace = true
	i := &installer{
		frame: f, id: id, shown: shown, promise: kit.NewParagraph("", kit.Body), command: kit.NewParagraph("", code),
		summary: kit.NewParagraph("", kit.Body), problem: kit.Problem(), status: kit.NewStatus(kit.MarkIdle, ""), output: textview.New(),
	}
	i.offer = kit.NewButton("", kit.Plain, i.propose)
	i.confirm = kit.NewButton("", kit.Plain, i.start)
	i.dismiss = kit.NewButton("", kit.Quiet, nil)
	i.again = kit.NewButton("Try again", kit.Plain, func() {
		kit.HandFocus(i.offer)
		i.propose()
	})
	i.copy = kit.NewButton("Copy the command", kit.Plain, func() {
		fyne.CurrentApp().Clipboard().SetContent(i.plan.Command)
		i.session.Toast(session.Toast{Text: "Copied the command."})
	})
	i.output.Follow = true
	i.output.Inset = fyne.NewSize(8, 6)
	i.terminal = kit.Stack(kit.NewBox(theme.Panel, theme.Line, theme.ControlRadius), kit.Strut(fyne.NewSize(0, 168)), i.output)
	i.Container = inset(kit.Column(8, i.promise, i.command, i.terminal, i.summary, i.problem, kit.Row(8, i.confirm, i.status, i.again, i.copy, i.dismiss)))
	i.Hide()
	return i
}

func (i *installer) show(agent api.Agent) {
	if agent.Status != task.AgentChecking {
		i.offer.Text = task.InstallPlan{Update: agent.Installed()}.Verb()
	}
	i.offer.Hidden = !agent.Abilities.Install || i.offer.Text == ""
	i.offer.SetDisabled("")
	if agent.Installing {
		i.offer.SetDisabled("An installation is under way.")
	}
	// One that the command line, or an earlier window, began.
	if agent.Installing && !i.calls.Busy() {
		i.follow(-1)
	}
}

// reset leaves the plan, if there is one, and a button that closes the panel.
func (i *installer) reset(plan task.InstallPlan, dismiss string) {
	i.plan = plan
	i.Hidden = false
	i.promise.Say("")
	if plan.Subject() != "" {
		plan.Target = i.host.Short(plan.Target)
		i.promise.Say(plan.Promise())
	}
	i.command.Say(plan.Subject())
	i.summary.Say("")
	i.problem.Say("")
	i.terminal.Hidden = true
	i.confirm.Hidden = true
	i.status.Hidden = true
	i.again.Hidden = true
	i.copy.Hidden = true
	i.dismiss.Text = dismiss
	i.dismiss.OnTapped = func() {
		i.calls.Cancel()
		i.Hidden = true
		i.refresh()
		kit.HandFocus(i.offer)
	}
}

func (i *installer) report(mark kit.Mark, word string) {
	i.status.Hidden = false
	i.status.Set(mark, word)
}

func (i *installer) propose() {
	session.Call(i.session, &i.calls, func(ctx context.Context, c *api.Client) (task.InstallPlan, error) {
		return c.InstallPlan(ctx, i.id)
	}, func(plan task.InstallPlan, err error) {
		i.reset(plan, "Cancel")
		i.confirm.Text = "Run this command"
		i.confirm.Hidden = err != nil
		if plan.Command == "" {
			i.confirm.Text = "Download"
		}
		i.say(i.problem, err)
		i.shown()
		// Not the button that runs the command, which a second Enter would press unread.
		if i.offer.Focused {
			kit.Focus(i.dismiss)
		}
	})
	i.reset(task.InstallPlan{}, "Cancel")
	i.report(kit.MarkWorking, "Looking at what is installed…")
	i.refresh()
}

func (i *installer) start() {
	plan := i.plan
	session.Call(i.session, &i.calls, func(ctx context.Context, c *api.Client) (task.Installation, error) {
		return c.Install(ctx, i.id, plan)
	}, i.take)
	i.showProgress(task.Installation{Plan: plan, Outcome: task.OutcomeRunning})
	kit.HandFocus(i.offer)
}

func (i *installer) follow(seen int) {
	session.Call(i.session, &i.calls, func(ctx context.Context, c *api.Client) (task.Installation, error) {
		return c.Installation(ctx, i.id, seen)
	}, i.take)
}

func (i *installer) take(state task.Installation, err error) {
	if err != nil {
		i.reset(i.plan, "Close")
		i.say(i.problem, err)
		return
	}
	if state.Outcome == task.OutcomeRunning {
		i.follow(state.Printed())
	}
	i.showProgress(state)
}

func (i *installer) showProgress(state task.Installation) {
	running := state.Outcome == task.OutcomeRunning
	grew := i.Hidden || i.terminal.Hidden || !running
	i.reset(state.Plan, "Close")
	i.promise.Say("")
	i.terminal.Hidden = !running && state.Output == ""
	output := state.Output
	style := textview.Style{Mono: true, Size: textview.Small}
	if output == "" {
		output = "No output yet."
		style.Color = theme.Dim
	}
	i.output.Apply(textview.Edit{To: len(i.output.Rows()), Rows: textview.Row{Wrap: true}.Lines(output, style)})
	i.summary.Say(state.Summary)
	i.again.Hidden = running || state.Outcome == task.OutcomePassed
	i.copy.Hidden = i.again.Hidden || state.Plan.Command == ""
	switch state.Outcome {
	case task.OutcomeRunning:
		doing := "Installing…"
		if state.Plan.Update {
			doing = "Updating…"
		}
		i.report(kit.MarkWorking, doing)
		i.dismiss.Text = "Stop"
		i.dismiss.OnTapped = func() {
			session.Do(i.session, nil, func(ctx context.Context, c *api.Client) error { return c.StopInstall(ctx, i.id) }, i.session.Report)
		}
	case task.OutcomePassed:
		i.report(kit.MarkOK, "Done")
	case task.OutcomeStopped:
		i.report(kit.StateMark(task.Stopped), "Stopped")
	default:
		i.report(kit.MarkProblem, "Failed")
	}
	i.refresh()
	if grew {
		i.shown()
	}
}
