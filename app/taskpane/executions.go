package taskpane

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// commandBar says where a tab's commands stand, beside the buttons that act on them.
type commandBar struct {
	*fyne.Container
	status        *kit.Status
	remark        *kit.Label
	act, settings *kit.Button
}

func newCommandBar(openProject func()) *commandBar {
	b := &commandBar{
		status: kit.NewStatus(kit.MarkIdle, ""), remark: kit.NewLabel("", kit.Secondary),
		act: kit.NewButton("", kit.Plain, nil), settings: kit.NewButton("Project settings", kit.Link, openProject),
	}
	row := kit.Row(12, b.status, kit.Grow(b.remark), b.settings, b.act, kit.Strut(fyne.NewSize(0, 28)))
	b.Container = kit.Column(0, kit.Pad(row, 8, margin-12, 8, margin-2), kit.NewLine())
	return b
}

func (b *commandBar) show(mark kit.Mark, title, remark string, act step) {
	b.act.OnTapped = act.do
	if b.status.Word.Text != title || b.remark.Text != remark || b.act.Text != act.label {
		b.status.Set(mark, title)
		b.remark.Text, b.act.Text, b.act.Hidden = remark, act.label, act.do == nil
		b.Refresh()
	}
}

// executionRows returns a card with a command, how it ended, a line of facts and
// its output, of which only the last lines show if tail is above 0.
func executionRows(x task.Execution, stale bool, facts string, tail int) []textview.Row {
	mark, word := executionMark(x.Outcome)
	if stale {
		mark, word = kit.MarkCaution, word+" · stale"
	}
	like := textview.Row{Wrap: true, Card: &textview.Card{Fill: theme.Panel, Border: theme.Line}, Indent: textview.IconIndent}
	rows := like.Lines(x.Command, textview.Style{Mono: true})
	rows[0].Above, rows[0].Icon = 8, textview.Icon{Name: mark.Icon, Color: mark.Color}
	rows[0].Trailer = []textview.Span{{Text: word + x.Where(), Style: textview.Style{Color: mark.Color, Size: textview.Small}}}
	if x.Outcome != task.OutcomeRunning {
		ending := "It " + x.Ending()
		if x.Outcome == task.OutcomePassed {
			ending = "Exit status 0"
		}
		rows = append(rows, like.Lines(ending+" · "+words.Duration(x.Ended.Sub(x.Started))+facts, secondary)...)
	}
	lines := strings.Split(strings.TrimRight(x.Output, "\n"), "\n")
	if x.Output == "" {
		return rows
	}
	first := len(rows)
	if tail > 0 && len(lines) > tail {
		lines = lines[len(lines)-tail:]
		rows = append(rows, like.Lines("The last "+task.Count(tail, "line")+":", secondary)...)
	} else if x.Cut > 0 {
		rows = append(rows, like.Lines(task.Bytes(int64(x.Cut))+" of earlier output is not kept.", secondary)...)
	}
	rows = append(rows, like.Lines(strings.Join(lines, "\n"), textview.Style{Mono: true, Size: textview.Small})...)
	rows[first].Above = 6
	return rows
}

func executionMark(outcome task.Outcome) (kit.Mark, string) {
	switch outcome {
	case task.OutcomeRunning:
		return kit.MarkWorking, "Running"
	case task.OutcomePassed:
		return kit.MarkOK, "Passed"
	case task.OutcomeStopped:
		return kit.StateMark(task.Stopped), "Stopped"
	}
	return kit.Mark{Icon: theme.IconCross, Color: theme.Error}, "Failed"
}

func subheading(text string) textview.Row {
	return textview.Row{Above: 16, Spans: []textview.Span{{Text: text, Style: textview.Style{Color: theme.Dim, Bold: true, Size: textview.Small}}}}
}

// replaceRows changes only the rows that differ, so that a selection above them stays.
func replaceRows(view *textview.View, rows []textview.Row) {
	old, same := view.Rows(), 0
	for same < min(len(old), len(rows)) && slices.Equal(old[same].Spans, rows[same].Spans) && slices.Equal(old[same].Trailer, rows[same].Trailer) {
		same++
	}
	if same == len(old) && same == len(rows) {
		return
	}
	// A card is one pointer, so its rows are replaced together.
	for same > 0 && old[same-1].Card != nil {
		same--
	}
	view.Apply(textview.Edit{From: same, To: len(old), Rows: rows[same:]})
}
