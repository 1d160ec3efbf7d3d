package task

import "slices"

// Limits on delegation.
const (
	// MaxDepth is how many levels of subtasks a task may have below it.
	MaxDepth = 2
	// MaxSubtasks counts all that one task has ever had.
	MaxSubtasks = 8
	// MaxSubtaskPrompt keeps a proposal short enough for the user to read whole.
	MaxSubtaskPrompt = 12 << 10
)

// The codes that delegation refuses with.
const (
	CodeAuthority Code = "exceeds_parent"
	CodeLimit     Code = "subtask_limit"
	CodeDeclined  Code = "declined"
)

// OpDelegate is the operation of a request to start subtasks.
const OpDelegate Operation = "delegate"

// HoldSubtasks keeps the turn that tells a parent of its subtasks until they have settled.
const HoldSubtasks Hold = "subtasks"

// The causes of a subtask's first attempt, and of the turn that tells its parent.
const (
	CauseDelegated Cause = "delegated"
	CauseSubtasks  Cause = "subtasks"
)

// Subtask is what a parent keeps on one of its subtasks.
type Subtask struct {
	ID ID `json:"id"`
	// Told is what the parent's attempt ToldIn was told of it.
	Told   Ending `json:"told,omitzero"`
	ToldIn int    `json:"told_in,omitempty"`
	// Taken holds, for each workspace, the subtask's tree whose changes the parent took.
	Taken []string `json:"taken,omitempty"`
	// Dragged marks one that was discarded along with the parent, and so comes back with it.
	Dragged bool `json:"dragged,omitempty"`
}

// Ending tells one result of a subtask from the next.
type Ending struct {
	Attempt int  `json:"attempt"`
	Ready   bool `json:"ready"`
}

// Ending returns how the task has ended, unless more is to come of it by itself or from the queue.
func (t *Task) Ending() (_ Ending, settled bool) {
	last := t.Last()
	return Ending{last.Number, last.Verdict != nil && last.Verdict.State == Ready}, t.State.Closed() || t.State.Settled() && t.Parked.IsZero()
}

// Subtask returns the record of a subtask, or nil.
func (t *Task) Subtask(id ID) *Subtask {
	if at := slices.IndexFunc(t.Subtasks, func(s Subtask) bool { return s.ID == id }); at >= 0 {
		return &t.Subtasks[at]
	}
	return nil
}

// Knows reports whether a subtask has settled, and the task's agent has been told how.
func (t *Task) Knows(child *Task) bool {
	s := t.Subtask(child.ID)
	ending, settled := child.Ending()
	return settled && s.Told == ending && !t.Attempts[s.ToldIn-1].Missed()
}

// Tell records that the last attempt is told of a subtask, if that has settled.
func (t *Task) Tell(child *Task) {
	if ending, settled := child.Ending(); settled {
		s := t.Subtask(child.ID)
		s.Told = ending
		s.ToldIn = t.Last().Number
	}
}

// Kinship is how a subtask's CLI stands to its parent's. It matters because the
// modes default and edit leave things to each CLI's own settings.
type Kinship int

// The kinships.
const (
	SameCLI Kinship = iota
	// GuardedCLI is another, which asks or confines before it runs a command.
	GuardedCLI
	// UnguardedCLI is another, which may run anything unasked.
	UnguardedCLI
)

// Bequest lists the modes that a subtask of a task in this mode may have, the usual one first.
func (m Mode) Bequest(k Kinship) []Mode {
	reading := []Mode{ModeHybrid, ModeMCPOnly}
	switch {
	case m == ModeFullUnconfined:
		return append([]Mode{m, ModeFull, ModeEdit, ModeDefault}, reading...)
	case m == ModeFull, m == ModeMCPOnly:
		// No other mode than full is confined, not even in its set-up and checks.
		return []Mode{m}
	case m == ModeEdit && k != UnguardedCLI, m == ModeDefault && k == SameCLI:
		return append([]Mode{m}, reading...)
	}
	return reading
}
