package newbatch

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// table shows the draft's lines. Only those in view have widgets.
type table struct {
	list *kit.List[*row]
	rows []*row
	// lastShown is the line with the problem that was last shown.
	lastShown *line

	count        *kit.Label
	skipped      *kit.Button
	card, vacant *fyne.Container
}

func (f *Form) makeTable() fyne.CanvasObject {
	t := &f.table
	t.list = kit.NewList[*row]()
	t.list.Length = func() int { return len(f.draft.Lines) }
	t.list.Height = func(i int) float32 { return rowHeight(f.draft.Lines[i], t.list.Size().Width) }
	t.list.Create = func() *row {
		t.rows = append(t.rows, newRow(f))
		return t.rows[len(t.rows)-1]
	}
	t.list.Update = func(i int, r *row) { r.show(f.draft.Lines[i]) }
	t.count = kit.NewLabel("", kit.Secondary)
	t.skipped = kit.NewButton("", kit.Link, f.showSkipped)
	tickAll := func(on bool) func() {
		return func() {
			for _, l := range f.draft.Lines {
				l.Unticked = !on
			}
			f.changed()
		}
	}
	addRow := func() { f.insert(len(f.draft.Lines)) }
	head := kit.Row(0, t.count, t.skipped,
		kit.NewButton("All", kit.Link, tickAll(true)), kit.NewButton("None", kit.Link, tickAll(false)),
		kit.NewButton("Add a row", kit.Link, addRow), kit.NewButton("Clear", kit.Link, func() { f.clear("The table was cleared.") }))
	t.card = kit.Stack(kit.NewBox(theme.Panel, theme.Line, theme.CardRadius), kit.Pad(kit.Column(4, head, kit.Grow(t.list)), 4, 4, 8, 12))
	vacancy := kit.NewVacancy(theme.IconTasks, "")
	vacancy.Say("No tasks yet", "Paste a list, or drop a Markdown, text or CSV file here. Each list item, ## section or row becomes a task.", "Type the first one", addRow)
	t.vacant = kit.Column(0, vacancy.Container)
	return kit.Stack(t.card, t.vacant)
}

func (f *Form) showTable() {
	t := &f.table
	t.card.Hidden = len(f.draft.Lines) == 0
	t.vacant.Hidden = !t.card.Hidden
	t.skipped.Text = task.Count(len(f.draft.Skipped), "part") + " left out"
	t.skipped.Hidden = len(f.draft.Skipped) == 0
	t.list.Reload()
}

// showSkipped lists the parts of the lists that gave no row, each with the reason.
func (f *Form) showSkipped() {
	var options []kit.Option
	for i, part := range f.draft.Skipped {
		options = append(options, kit.Option{Value: fmt.Sprint(i), Label: part.Title, Detail: "Left out: " + part.Why})
	}
	kit.ShowChooser(kit.CanvasOf(f), f.table.skipped, kit.Choices{Options: options, Width: 480, OnPicked: func(string) {}}, "")
}

// insert adds an empty row, and gives it the keyboard.
func (f *Form) insert(at int) {
	l := &line{BatchItem: api.BatchItem{Number: f.draft.lastNumber() + 1}}
	f.draft.Lines = slices.Insert(f.draft.Lines, at, l)
	f.changed()
	f.focusLine(at)
}

func (f *Form) remove(l *line) {
	at := slices.Index(f.draft.Lines, l)
	if at < 0 {
		return
	}
	f.draft.Lines = slices.Delete(f.draft.Lines, at, at+1)
	f.changed()
	if l.Prompt == "" {
		return
	}
	f.session.Toast(session.Toast{Text: "Removed “" + task.OneLine(l.Prompt, 48) + "”.", Undo: func() {
		if slices.ContainsFunc(f.draft.Lines, func(other *line) bool { return other.Number == l.Number }) {
			l.Number = f.draft.lastNumber() + 1
		}
		f.draft.Lines = slices.Insert(f.draft.Lines, min(at, len(f.draft.Lines)), l)
		f.changed()
	}})
}

// clear empties the table, and offers to undo that.
func (f *Form) clear(message string) {
	before := f.draft
	f.draft.Lines = nil
	f.draft.Skipped = nil
	f.draft.Title = ""
	f.changed()
	if len(before.Lines) == 0 {
		return
	}
	f.session.Toast(session.Toast{Text: message, Undo: func() {
		f.draft = before
		f.changed()
	}})
}

// focusLine scrolls to a line, if there is one at that place, and gives its text the keyboard.
func (f *Form) focusLine(at int) {
	if at < 0 || at >= len(f.draft.Lines) {
		return
	}
	f.table.list.Reveal(at)
	for _, r := range f.table.rows {
		if r.line == f.draft.Lines[at] && r.Visible() {
			kit.Focus(r.text)
		}
	}
}

func (f *Form) showNextProblem() {
	lines := f.draft.Lines
	from := slices.Index(lines, f.table.lastShown) + 1
	for step := range lines {
		at := (from + step) % len(lines)
		if lines[at].wanted() && lines[at].problem() != "" {
			f.table.lastShown = lines[at]
			f.focusLine(at)
			return
		}
	}
}
