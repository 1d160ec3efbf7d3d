package taskpane

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// runTab shows the worktree's set-up, and starts and stops the project's run command.
type runTab struct {
	content *fyne.Container
	view    *textview.View
	bar     *commandBar
}

func newRunTab(openProject func()) *runTab {
	r := &runTab{view: textview.New(), bar: newCommandBar(openProject)}
	r.view.Inset, r.view.Follow = fyne.NewSize(margin, 16), true
	r.content = kit.Column(0, r.bar.Container, kit.Grow(r.view))
	return r
}

func (p *Pane) showRun() {
	f, t, bar := p.commands, p.task, p.run.bar
	start := step{label: "Start", do: func() { p.controlService((*api.Client).StartService) }}
	asked := slices.ContainsFunc(f.Undecided, func(c task.Command) bool { return c.Purpose == task.ForRun })
	switch configured := f.configured(task.ForRun); {
	case f.Service != nil && f.Service.Outcome == task.OutcomeRunning:
		bar.show(kit.MarkWorking, "Running", f.Service.URL, step{label: "Stop running", do: func() { p.controlService((*api.Client).StopService) }})
	case t.State.Closed():
		bar.show(kit.MarkIdle, "Not running", "The task has no worktree any more.", step{})
	case len(configured) > 0 && t.Linked != nil:
		start.label = p.ofPart(start.label)
		bar.show(kit.MarkIdle, "Not running", "The Changes tab chooses the project.", start)
	case len(configured) > 0:
		bar.show(kit.MarkIdle, "Not running", task.OneLine(configured[0].Text, 200), start)
	case asked:
		bar.show(kit.StateMark(task.Waiting), "Not approved", "Read the repository's run command first.", step{})
	default:
		bar.show(kit.MarkIdle, "No run command", f.Problem, step{})
	}

	var rows []textview.Row
	if f.Setup != nil {
		rows = append([]textview.Row{subheading("Set-up")}, executionRows(*f.Setup, false, "", 0)...)
	}
	if s := f.Service; s != nil {
		heading := subheading("Run command")
		if s.Outcome == task.OutcomeRunning {
			heading.Spans = append(heading.Spans, textview.Span{Text: "   "}, textview.Span{Text: s.URL, Style: textview.Style{Size: textview.Small, Color: theme.Accent, Link: textview.WebLink(s.URL)}})
		}
		rows = slices.Concat(rows, []textview.Row{heading}, executionRows(s.Execution, false, "", 0))
	}
	if rows == nil {
		rows = textview.Row{Wrap: true}.Lines("Try this task's work before you merge it. A project's run command, such as its development server, "+
			"runs in the task's worktree on a port of its own. Its output shows here, and so does the set-up's.", textview.Style{Color: theme.Dim})
	}
	replaceRows(p.run.view, rows)
}
