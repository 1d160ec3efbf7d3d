package task

import (
	"fmt"
	"slices"
	"time"
)

// State is where a task stands.
type State string

// The states, in the order that a task usually meets them.
const (
	Draft          State = "draft"
	Queued         State = "queued"
	Preparing      State = "preparing"
	Running        State = "running"
	Waiting        State = "waiting"
	Checking       State = "checking"
	Ready          State = "ready"
	NeedsAttention State = "needs_attention"
	Stopped        State = "stopped"
	Merged         State = "merged"
	Discarded      State = "discarded"
)

// States lists every state.
func States() []State {
	return []State{Draft, Queued, Preparing, Running, Waiting, Checking, Ready, NeedsAttention, Stopped, Merged, Discarded}
}

// Active reports whether an attempt is queued or under way.
func (s State) Active() bool {
	return slices.Contains([]State{Queued, Preparing, Running, Waiting, Checking}, s)
}

// Settled reports whether the last attempt is judged and the user has the next move.
func (s State) Settled() bool { return s == Ready || s == NeedsAttention || s == Stopped }

// Closed reports whether the task was merged or discarded.
func (s State) Closed() bool { return s == Merged || s == Discarded }

// CanBecome holds every legal transition.
func (s State) CanBecome(next State) bool {
	if s.Active() && (next == NeedsAttention || next == Stopped) {
		return true
	}
	switch s {
	case Draft:
		return next == Queued || next == Discarded
	case Queued:
		return next == Preparing || next == Draft
	case Preparing, Waiting:
		return next == Running
	case Running:
		return next == Waiting || next == Checking
	case Checking:
		return next == Ready
	case Ready, NeedsAttention, Stopped:
		return next == Queued || next == Checking || next.Closed()
	case Merged, Discarded:
		return next.Settled() || s == Discarded && next == Draft
	}
	return false
}

// Become moves the task to next. It refuses an illegal transition, and refuses
// Ready unless the last attempt's verdict says so.
func (t *Task) Become(next State) error {
	if !t.State.CanBecome(next) {
		return fmt.Errorf("task %s cannot go from %s to %s", t.ID, t.State, next)
	}
	if verdict := t.Last().Verdict; next == Ready && (verdict == nil || verdict.State != Ready) {
		return fmt.Errorf("task %s has no validated turn, so it cannot be ready", t.ID)
	}
	if next.Closed() {
		t.Before = t.State
	}
	t.State = next
	t.Parked = time.Time{}
	return nil
}

// Group is a heading of the task list.
type Group string

// The groups, in the order that the list shows them.
const (
	GroupNeedsYou Group = "needs_you"
	GroupReady    Group = "ready"
	GroupWorking  Group = "working"
	GroupQueued   Group = "queued"
	GroupDrafts   Group = "drafts"
	GroupDone     Group = "done"
)

// Groups lists every group in order.
func Groups() []Group {
	return []Group{GroupNeedsYou, GroupReady, GroupWorking, GroupQueued, GroupDrafts, GroupDone}
}

// Label returns the group's heading.
func (g Group) Label() string {
	return map[Group]string{
		GroupNeedsYou: "Needs you", GroupReady: "Ready for review", GroupWorking: "Working",
		GroupQueued: "Queued", GroupDrafts: "Drafts", GroupDone: "Done",
	}[g]
}

// Group returns the heading that a task in this state stands under.
func (s State) Group() Group {
	switch s {
	case Waiting, NeedsAttention, Stopped:
		return GroupNeedsYou
	case Ready:
		return GroupReady
	case Preparing, Running, Checking:
		return GroupWorking
	case Queued:
		return GroupQueued
	case Draft:
		return GroupDrafts
	default:
		return GroupDone
	}
}

// Label returns the state in words.
func (s State) Label() string {
	switch s {
	case Ready:
		return "Ready for review"
	case NeedsAttention:
		return "Needs attention"
	case Waiting:
		return "Waiting for you"
	default:
		return sentenceCase(string(s))
	}
}
