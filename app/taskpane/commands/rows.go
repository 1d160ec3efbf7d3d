package commands

import (
	"strings"

	"drover/app/kit"
	"drover/app/taskpane/tab"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// Rows returns a card with a command, how it ended, a line of facts and
// its output, of which only the last lines show if tail is above 0.
func Rows(x task.Execution, stale bool, facts string, tail int) []textview.Row {
	mark, word := executionMark(x.Outcome)
	if stale {
		mark = kit.MarkCaution
		word = word + " · stale"
	}
	like := textview.Row{Wrap: true, Card: &textview.Card{Fill: theme.Panel, Border: theme.Line}, Indent: textview.IconIndent}
	rows := like.Lines(x.Command, textview.Style{Mono: true})
	rows[0].Above = 8
	rows[0].Icon = textview.Icon{Name: mark.Icon, Color: mark.Color}
	rows[0].Trailer = []textview.Span{{Text: word + x.Where(), Style: textview.Style{Color: mark.Color, Size: textview.Small}}}
	if x.Outcome != task.OutcomeRunning {
		ending := "It " + x.Ending()
		if x.Outcome == task.OutcomePassed {
			ending = "Exit status 0"
		}
		rows = append(rows, like.Lines(ending+" · "+words.Duration(x.Ended.Sub(x.Started))+facts, tab.Secondary)...)
	}
	lines := strings.Split(strings.TrimRight(x.Output, "\n"), "\n")
	if x.Output == "" {
		return rows
	}
	first := len(rows)
	if tail > 0 && len(lines) > tail {
		lines = lines[len(lines)-tail:]
		rows = append(rows, like.Lines("The last "+task.Count(tail, "line")+":", tab.Secondary)...)
	} else if x.Cut > 0 {
		rows = append(rows, like.Lines(task.Bytes(int64(x.Cut))+" of earlier output is not kept.", tab.Secondary)...)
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
