package conversation

import (
	"math"
	"sort"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

const longestReason = 2000

func stepsOf(a *task.Autopilot) []task.AutopilotStep {
	if a == nil {
		return nil
	}
	return a.Steps
}

// stepsAfter returns the autopilot's steps that came between items[i] and the next item.
// A step follows the last item of its turn, or of an earlier turn if its own has none yet.
func (p page) stepsAfter(items []*item, i int) []task.AutopilotStep {
	nextTurn := math.MaxInt
	if i+1 < len(items) {
		nextTurn = max(items[i].Attempt, items[i+1].Attempt)
	}
	firstOf := func(turn int) int {
		return sort.Search(len(p.steps), func(at int) bool { return p.steps[at].Attempt >= turn })
	}
	return p.steps[firstOf(items[i].Attempt):firstOf(nextTurn)]
}

func (p page) stepRows(steps []task.AutopilotStep) (rows []textview.Row) {
	for _, step := range steps {
		mark := kit.Mark{Icon: theme.IconClock, Color: theme.Accent}
		label := "Autopilot"
		if step.Kind == task.StepHandOver {
			mark = kit.MarkNote
			label = "Autopilot left this to you"
		}
		row := textview.Row{Wrap: true, Icon: icon(mark), Indent: textview.IconIndent, Above: linePad, Below: linePad}
		row.Spans = span(label+" · "+words.Moment(step.At, p.now)+"  ", textview.Style{Color: mark.Color, Bold: true})
		row.Spans = append(row.Spans, textview.WithCode(task.OneLine(step.Why, longestReason), textview.Style{})...)
		rows = append(rows, row)
	}
	return rows
}

func (p page) begunByAutopilot(attempt int) bool {
	return attempt >= 1 && attempt <= len(p.history) && p.history[attempt-1].Cause == task.CauseAutopilot
}
