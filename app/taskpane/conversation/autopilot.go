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
		rows = append(rows, remark(mark, label+" · "+words.Moment(step.At, p.now), step.Why)...)
	}
	return rows
}
