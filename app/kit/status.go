package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Mark is the icon and colour of a status.
type Mark struct {
	Icon  theme.Icon
	Color fyne.ThemeColorName
}

// The marks that several screens use.
var (
	MarkOK      = Mark{theme.IconCheck, theme.OK}
	MarkProblem = Mark{theme.IconAlert, theme.Error}
	MarkWorking = Mark{theme.IconWorking, theme.Accent}
	MarkIdle    = Mark{theme.IconCircle, theme.Dim}
	// MarkCaution stands beside what is allowed but risky, MarkNote beside what
	// should be read, and MarkInfo beside what may be.
	MarkCaution = Mark{theme.IconAlert, theme.Warning}
	MarkNote    = Mark{theme.IconInfo, theme.Warning}
	MarkInfo    = Mark{theme.IconInfo, theme.Dim}
	MarkPlan    = Mark{theme.IconTasks, theme.Warning}
	MarkHeld    = Mark{theme.IconFlag, theme.Warning}
	MarkParent  = Mark{theme.IconUp, theme.Dim}
)

// TaskMark returns the mark of a task. Only one that is proven gets the green tick.
func TaskMark(t api.Task) Mark {
	switch {
	case t.Proven():
		return MarkOK
	case t.State == task.Ready && len(t.Held) > 0:
		return MarkHeld
	case t.State == task.Ready && t.Checks.Unproven():
		return MarkCaution
	}
	return StateMark(t.State)
}

// StateMark returns the mark of a state, which by itself proves nothing.
func StateMark(state task.State) Mark {
	switch state {
	case task.Preparing, task.Running, task.Checking:
		return MarkWorking
	case task.Waiting:
		return Mark{theme.IconQuestion, theme.Warning}
	case task.Ready:
		return Mark{theme.IconCircle, theme.Accent}
	case task.NeedsAttention:
		return MarkProblem
	case task.Stopped:
		return Mark{theme.IconStop, theme.Warning}
	case task.Merged:
		return Mark{theme.IconMerge, theme.Dim}
	case task.Discarded:
		return Mark{theme.IconTrash, theme.Dim}
	default:
		return MarkIdle
	}
}

// AgentMark returns the mark of an agent's status.
func AgentMark(status task.AgentStatus) Mark {
	switch status {
	case task.AgentAvailable:
		return MarkOK
	case task.AgentChecking:
		return MarkWorking
	case task.AgentInvalid:
		return MarkProblem
	default:
		return MarkIdle
	}
}

// Status is an icon and a word, so that colour never stands alone.
type Status struct {
	widget.BaseWidget
	Word *Label
	icon *Icon
}

// NewStatus returns a status.
func NewStatus(mark Mark, word string) *Status {
	s := &Status{Word: NewWord(word, Strong.In(mark.Color)), icon: NewIcon(mark.Icon, mark.Color)}
	s.ExtendBaseWidget(s)
	return s
}

// Set changes the status.
func (s *Status) Set(mark Mark, word string) {
	s.icon.Name = mark.Icon
	s.icon.Color = mark.Color
	s.Word.Text = word
	s.Word.Style.Color = mark.Color
	s.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (s *Status) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(Row(4, s.icon, s.Word))
}
