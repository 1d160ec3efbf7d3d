package convoypage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// row draws a line.
type row struct {
	widget.BaseWidget
	line                        int
	content, figures            *fyne.Container
	fill                        *kit.Box
	box                         *kit.Check
	name                        *kit.Label
	note                        *kit.Paragraph
	verdict                     *kit.Status
	checks, changes, time, cost *kit.Label
	diff, open                  *kit.Button
}

func columns(verdict, checks, changes, time, cost fyne.CanvasObject) *fyne.Container {
	return kit.Row(8, kit.Width(164, verdict), kit.Width(60, checks), kit.Width(116, changes), kit.Width(76, time), kit.Width(64, cost))
}

func cells(box, name fyne.CanvasObject, figures *fyne.Container, buttons fyne.CanvasObject) *fyne.Container {
	line := kit.Row(8, kit.Width(20, box), kit.Grow(name), figures, kit.Width(96, buttons))
	line.Layout = sparing{line.Layout, figures.Objects[len(figures.Objects)-2:]}
	return kit.Pad(line, 0, 8, 0, 8)
}

// sparing gives up the least needed columns before the name loses its room.
type sparing struct {
	row   fyne.Layout
	spare []fyne.CanvasObject
}

func (s sparing) MinSize(cells []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, s.row.MinSize(cells).Height)
}

func (s sparing) Layout(cells []fyne.CanvasObject, size fyne.Size) {
	const roomForAll = 750
	for _, column := range s.spare {
		kit.SetVisible(column, size.Width >= theme.Scale(roomForAll))
	}
	s.row.Layout(cells, size)
}

func (r *results) headings() fyne.CanvasObject {
	h := func(text string) *kit.Label { return kit.NewLabel(text, kit.Heading) }
	return kit.Column(6, cells(h(""), r.nameHeading, columns(h("Verdict"), h("Checks"), h("Changes"), h("Time"), h("Cost")), h("")), kit.NewLine())
}

func newRow() *row {
	figure := func() *kit.Label { return kit.NewLabel("", kit.Secondary.In(theme.Text)) }
	w := &row{
		fill: kit.NewBox(theme.Clear, theme.Clear, 0), box: kit.NewCheck("", nil), name: kit.NewLabel("", kit.Body), note: kit.NewParagraph("", kit.Secondary),
		verdict: kit.NewStatus(kit.MarkIdle, ""), checks: figure(), changes: figure(), time: figure(), cost: figure(),
		diff: kit.NewButton("", kit.Link, nil), open: kit.NewButton("Open", kit.Link, nil),
	}
	w.note.MaxLines = 2
	w.figures = columns(w.verdict, w.checks, w.changes, w.time, w.cost)
	top := cells(w.box, w.name, w.figures, kit.Row(0, kit.Grow(), w.diff, w.open))
	w.content = kit.Stack(w.fill, kit.Column(0, kit.Pad(top, 3, 0, 0, 0), kit.Pad(w.note, 0, 8, 0, 16+theme.Scale(20)), kit.Grow(), kit.NewLine()))
	w.ExtendBaseWidget(w)
	return w
}

// CreateRenderer implements fyne.Widget.
func (w *row) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(w.content) }

func (r *results) makeTable() {
	r.table = kit.NewList[*row]()
	r.table.Length = func() int { return len(r.lines) }
	r.table.Update = r.fill
	r.table.Create = func() *row {
		r.rows = append(r.rows, newRow())
		return r.rows[len(r.rows)-1]
	}
	r.table.Height = func(i int) float32 {
		const margins = 60
		height := theme.Size(theme.SizeControl)
		switch note, _ := r.noteOn(r.lines[i]); {
		case note == "":
			return height + 7
		case kit.Secondary.Measure(task.OneLine(note, 300)).Width < r.table.Size().Width-margins && !strings.Contains(note, "\n"):
			return height + theme.Scale(30)
		}
		return height + theme.Scale(48)
	}
}

// step gives another line the keyboard. Tab reaches only the rows that are in view.
func (r *results) step(by int) {
	for _, w := range r.rows {
		if w.Visible() && (w.box.Focused || w.diff.Focused || w.open.Focused) {
			r.cursor = w.line
		}
	}
	r.cursor = max(0, min(r.cursor+by, len(r.lines)-1))
	r.Enter()
	r.table.Reveal(r.cursor)
	for _, w := range r.rows {
		switch {
		case !w.Visible() || w.line != r.cursor:
		case w.box.Visible():
			kit.Focus(w.box)
		case w.open.Visible():
			kit.Focus(w.open)
		}
	}
}

func (r *results) fill(i int, w *row) {
	l := r.lines[i]
	w.line = i
	open := slices.DeleteFunc(slices.Clone(l.results), func(result *api.Result) bool { return result.Task.State.Closed() })
	w.box.Hidden = len(open) == 0
	w.box.Checked = !slices.ContainsFunc(open, func(result *api.Result) bool { return !r.chosen[result.Task.ID] })
	w.box.OnTapped = func() {
		for _, result := range open {
			r.chosen[result.Task.ID] = !w.box.Checked
		}
		r.update()
	}
	note, problem := r.noteOn(l)
	w.note.Text = note
	w.note.Hidden = note == ""
	w.note.Style = kit.Secondary
	if problem {
		w.note.Style.Color = theme.Error
	}
	w.fill.Fill = theme.Clear
	w.name.Style = kit.Body
	w.verdict.Hidden = false
	w.diff.Hidden = true
	w.open.Hidden = true
	w.checks.Text = ""
	w.changes.Text = ""
	w.time.Text = ""
	w.cost.Text = ""
	switch {
	case l.skipped != nil:
		w.name.Text = task.ProjectName(l.skipped.Repo)
		if r.convoy.Race {
			w.name.Text = r.session.AgentName(l.skipped.Agent)
		}
		w.verdict.Set(kit.MarkProblem, "Left out")
	case l.heading != "":
		first := l.results[0]
		w.fill.Fill = theme.Panel
		w.name.Text = l.heading
		w.name.Style = kit.Strong
		w.verdict.Hidden = !l.same
		w.verdict.Set(kit.MarkIdle, "Not reviewed")
		if first.Reviewed {
			w.verdict.Set(kit.Mark{Icon: theme.IconCheck, Color: theme.Dim}, "Reviewed")
		}
		w.diff.Text = "Review once"
		w.diff.Hidden = !l.same
		w.diff.OnTapped = func() { r.diffs.open(first.Task.ID) }
	default:
		r.fillResult(w, *l.results[0])
	}
	w.Refresh()
}

func (r *results) fillResult(w *row, result api.Result) {
	t := result.Task
	w.name.Text = r.nameOf(t)
	if t.ID == r.convoy.Canary {
		w.name.Text += " (canary)"
	}
	verdict := cmp.Or(t.Reason.Label(), t.Label())
	if t.State == task.Ready && result.Reviewed && len(t.Held) == 0 {
		verdict = "Ready, reviewed"
	}
	w.verdict.Set(kit.TaskMark(t), verdict)
	if result.Seconds > 0 {
		w.changes.Text = describeChanges(t.Stat)
		w.cost.Text = result.CostInColumn()
		w.time.Text = words.Duration(time.Duration(result.Seconds * float64(time.Second)))
		if checks := strings.TrimPrefix(t.Checks.Label(), "checks "); t.Checks != "" && !t.State.Active() {
			w.checks.Text = fmt.Sprint(strings.ToUpper(checks[:1]), checks[1:])
		}
	}
	w.diff.Text = "Diff"
	w.diff.Hidden = result.Patch == ""
	w.diff.OnTapped = func() { r.diffs.open(t.ID) }
	w.open.Hidden = false
	w.open.OnTapped = func() { r.session.ShowTask(t.ID) }
}
