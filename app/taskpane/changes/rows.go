package changes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

var (
	code    = textview.Style{Mono: true}
	dimCode = textview.Style{Mono: true, Color: theme.Dim}
	small   = textview.Style{Size: textview.Small, Color: theme.Dim}
)

func button(text string, color fyne.ThemeColorName, do func()) textview.Button {
	return textview.Button{Text: text, Icon: textview.Icon{Color: color}, Do: do}
}

func (s *sheet) entryRow(e entry) textview.Row {
	line := e.line()
	number := s.doc.number
	switch {
	case line == nil:
		return s.band(e)
	case !s.doc.split:
		return s.lineRow(line, number(line.Old)+" "+number(line.New))
	}
	half := func(line *task.DiffLine, side task.Side) textview.Row {
		row := textview.Row{Aside: true, Background: theme.Panel}
		if line != nil {
			row = s.lineRow(line, number(numberOn(side, *line)))
		}
		row.Wrap = true
		row.Hangs = true
		return row
	}
	row := half(e.left, task.SideOld)
	row.Beside = new(half(e.right, task.SideNew))
	return row
}

func (s *sheet) lineRow(line *task.DiffLine, numbers string) textview.Row {
	row := codeRow(line, s.tab.page.colours[line], numbers)
	if slices.ContainsFunc(s.commented, func(lines stretch) bool { return lines.holds(*line) }) {
		row.Gutter[0].Color = theme.Accent
	}
	return row
}

// codeRow puts what is not in the file in the gutter, so that it is never copied as code.
func codeRow(line *task.DiffLine, coloured []textview.Span, numbers string) textview.Row {
	row := textview.Row{
		Spans: coloured, Marks: line.Words,
		Gutter: []textview.Span{{Text: numbers + " ", Style: dimCode}, {Text: "  ", Style: code}},
	}
	if row.Spans == nil {
		row.Spans = []textview.Span{{Text: line.Text, Style: code}}
	}
	switch line.Kind {
	case task.LineAdded:
		row.Background = theme.AddedLine
		row.MarkColor = theme.AddedWord
		row.Gutter[1].Text = "+ "
	case task.LineRemoved:
		row.Background = theme.RemovedLine
		row.MarkColor = theme.RemovedWord
		row.Gutter[1].Text = "- "
	case task.LineNote:
		row.Aside = true
		row.Spans = []textview.Span{{Text: line.Text, Style: small}}
	}
	if line.Cut > 0 {
		label := " … " + task.Count(line.Cut, "more byte") + " not shown"
		row.Spans = append(slices.Clip(row.Spans), textview.Span{Text: label, Style: textview.Style{Color: theme.Warning, Size: textview.Small}})
	}
	return row
}

func (d *document) number(n int) string {
	if n == 0 {
		return strings.Repeat(" ", d.digits)
	}
	digits := strconv.Itoa(n)
	return strings.Repeat(" ", max(d.digits-len(digits), 0)) + digits
}

// indent returns where the code starts, or the least indent in two columns.
func (d *document) indent() float32 {
	if d.split || len(d.entries) == 0 {
		return 8
	}
	digit, _ := theme.Measure("0", theme.Size(theme.SizeCode), fyne.TextStyle{Monospace: true})
	return digit.Width * float32(2*d.digits+4)
}

// band is the row that stands for hidden lines, and heads a hunk.
func (s *sheet) band(e entry) textview.Row {
	t := s.tab
	d := s.doc
	row := textview.Row{Aside: true, Background: theme.Panel, Pad: 4, Indent: max(d.indent(), 8+textview.IconIndent)}
	var words []string
	row.OnTap = t.opener(e)
	if row.OnTap != nil {
		row.Icon = textview.Icon{Name: theme.IconMore, Color: theme.Dim}
	}
	switch {
	case e.folded:
		hunk := d.diff.Hunks[e.hunk]
		words = append(words, "Show "+task.Count(hunk.End-hunk.Start-1, "viewed line"))
	case e.gap != nil && e.gap.Lines <= 2*contextStep:
		words = append(words, "Show "+task.Count(e.gap.Lines, "unchanged line"))
	case e.gap != nil:
		words = append(words, "Show more of "+task.Count(e.gap.Lines, "line"))
		row.Buttons = append(row.Buttons, button("Show all", theme.Dim, func() { t.expand(e, true) }))
	case d.file.Kind == task.FileAdded:
		words = append(words, "New file")
	case d.file.Kind == task.FileDeleted:
		words = append(words, "Deleted file")
	default:
		words = append(words, fmt.Sprint("Hunk ", e.hunk+1, " of ", max(d.file.Hunks, len(d.diff.Hunks))))
	}
	if e.heads {
		hunk := d.diff.Hunks[e.hunk]
		if function := d.diff.Lines[hunk.Start].Text; function != "" {
			words = append(words, task.OneLine(function, 120))
		}
		row.Buttons = append(row.Buttons, t.hunkButtons(hunk.ID)...)
	}
	row.Spans = []textview.Span{{Text: strings.Join(words, " · "), Style: small}}
	return row
}

// opener returns what shows the lines that an entry hides, or nil if it hides none.
func (t *Tab) opener(e entry) func() {
	switch {
	case e.folded:
		return func() { t.unfold(e.hunk) }
	case e.gap != nil:
		return func() { t.expand(e, false) }
	}
	return nil
}

func (t *Tab) hunkButtons(id string) (buttons []textview.Button) {
	if t.canRevert() {
		buttons = append(buttons, button("Revert", theme.Dim, func() { t.revert(id) }))
	}
	// The bar's button is that of a file's only hunk.
	if viewed := t.page.viewed[id]; t.page.doc.file.Hunks > 1 {
		icon := textview.Icon{Name: theme.IconBox, Color: theme.Dim}
		if viewed {
			icon = textview.Icon{Name: theme.IconBoxTicked, Color: theme.OK}
		}
		buttons = append(buttons, textview.Button{Text: "Viewed", Icon: icon, Do: func() { t.mark(id, !viewed) }})
	}
	return buttons
}
