// Package run is the Run tab: it shows the worktree's set-up, and starts and stops the project's run command.
package run

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/commands"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// Tab shows the set-up and the run command of the task on screen.
type Tab struct {
	tab.Defaults
	task     *current.Task
	commands *commands.Feed
	steps    *steps.Runner

	content *fyne.Container
	view    *textview.View
	bar     *tab.Bar
	active  bool
}

// New returns an empty tab.
func New(t *current.Task, feed *commands.Feed, runner *steps.Runner) *Tab {
	r := &Tab{task: t, commands: feed, steps: runner, view: textview.New()}
	r.bar = tab.NewBar("Project settings", func() { runner.Do(steps.OpenProject) })
	r.view.Inset = fyne.NewSize(tab.Margin, 16)
	r.view.Follow = true
	r.content = kit.Column(0, r.bar.Container, kit.Grow(r.view))
	return r
}

// Page implements [tab.Tab].
func (r *Tab) Page() tab.Page { return tab.Page{Content: r.content, View: r.view} }

// SetActive implements [tab.Tab].
func (r *Tab) SetActive(active bool) { r.active = active }

// Render implements [tab.Tab].
func (r *Tab) Render() {
	if r.active {
		r.renderBar()
		tab.ReplaceRows(r.view, r.rows())
	}
}

func (r *Tab) renderBar() {
	f := r.commands
	configured := f.For(task.ForRun)
	start := r.steps.Offer(steps.StartService)
	unapproved := slices.ContainsFunc(f.Undecided, func(c task.Command) bool { return c.Purpose == task.ForRun })
	switch {
	case f.Service != nil && f.Service.Outcome == task.OutcomeRunning:
		r.bar.Set(kit.MarkWorking, "Running", f.Service.URL, r.steps.Offer(steps.StopService).As("Stop running"))
	case r.task.State.Closed():
		r.bar.Set(kit.MarkIdle, "Not running", "The task has no worktree any more.", offer.Offer{})
	case len(configured) > 0 && r.task.Linked != nil:
		r.bar.Set(kit.MarkIdle, "Not running", "The Changes tab chooses the project.", start.As(r.steps.WithPart("Start")))
	case len(configured) > 0:
		r.bar.Set(kit.MarkIdle, "Not running", task.OneLine(configured[0].Text, 200), start.As("Start"))
	case unapproved:
		r.bar.Set(kit.StateMark(task.Waiting), "Not approved", "Read the repository's run command first.", offer.Offer{})
	default:
		r.bar.Set(kit.MarkIdle, "No run command", f.Problem, offer.Offer{})
	}
}

func (r *Tab) rows() (rows []textview.Row) {
	if setup := r.commands.Setup; setup != nil {
		rows = append(rows, tab.Subheading("Set-up"))
		rows = append(rows, commands.Rows(*setup, false, "", 0)...)
	}
	if service := r.commands.Service; service != nil {
		heading := tab.Subheading("Run command")
		if service.Outcome == task.OutcomeRunning {
			link := textview.Style{Size: textview.Small, Color: theme.Accent, Link: textview.WebLink(service.URL)}
			heading.Spans = append(heading.Spans, textview.Span{Text: "   "}, textview.Span{Text: service.URL, Style: link})
		}
		rows = append(rows, heading)
		rows = append(rows, commands.Rows(service.Execution, false, "", 0)...)
	}
	if rows != nil {
		return rows
	}
	return textview.Row{Wrap: true}.Lines("Try this task's work before you merge it. A project's run command, such as its development server, "+
		"runs in the task's worktree on a port of its own. Its output shows here, and so does the set-up's.", textview.Style{Color: theme.Dim})
}
