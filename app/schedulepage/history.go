package schedulepage

import (
	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// fewRuns is how much more of the history each click shows.
const fewRuns = 10

func (c *card) showRuns(n int) {
	c.shownRuns = n
	c.draw()
	c.page.overview.Refresh()
}

func (c *card) drawDetails() {
	s := c.schedule
	add := func(parts ...fyne.CanvasObject) { c.details.Objects = append(c.details.Objects, parts...) }
	earlier := s.Runs[min(1, len(s.Runs)):]
	for _, run := range earlier[:min(len(earlier), c.shownRuns)] {
		add(c.runRow(run))
	}
	if len(earlier) > c.shownRuns {
		add(kit.Row(0, kit.NewButton("Show older runs", kit.Link, func() { c.showRuns(c.shownRuns + fewRuns) })))
	}
	next := "None while it is paused."
	if len(s.Next) > 0 {
		next = c.page.moments(s.Next)
	}
	add(kit.Pad(kit.Row(12, kit.Width(108, kit.NewLabel("Next five runs", kit.Secondary)), kit.NewParagraph(next, kit.Secondary.In(theme.Text))), 4, 0, 4, 0))
}

var runMarks = map[task.RunState]kit.Mark{
	task.RunStarting: kit.MarkWorking, task.RunRunning: kit.MarkWorking, task.RunReady: kit.StateMark(task.Ready), task.RunUnchanged: kit.MarkIdle,
	task.RunFailed: kit.MarkProblem, task.RunStopped: kit.StateMark(task.Stopped), task.RunSkipped: kit.MarkIdle,
	task.RunMissed: {Icon: theme.IconAlert, Color: theme.Warning},
}

func (c *card) runRow(run task.Run) fyne.CanvasObject {
	remark := kit.NewParagraph(run.Remark(), kit.Secondary)
	remark.MaxLines = 3
	row := kit.Row(12, kit.Strut(fyne.NewSize(0, theme.Size(theme.SizeControl))),
		kit.Width(108, kit.NewStatus(runMarks[run.State], run.State.Label())), kit.Width(140, kit.NewLabel(c.page.moment(run.Due), kit.Body)), remark)
	switch {
	case run.State == task.RunStarting:
	case run.Task != "":
		row.Add(kit.NewButton("Open task", kit.Link, func() { c.page.session.ShowTask(run.Task) }))
	case run.Convoy != "":
		row.Add(kit.NewButton("Open convoy", kit.Link, func() { c.page.session.ShowConvoy(run.Convoy) }))
	}
	return kit.Pad(row, 0, 0, 0, -12)
}
