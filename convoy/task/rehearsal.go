package task

import "time"

// RehearsalOutcome is what became of a task on the private copy of its target.
type RehearsalOutcome string

// The outcomes.
const (
	RehearsalPassed   RehearsalOutcome = "passed"
	RehearsalConflict RehearsalOutcome = "conflict"
	// RehearsalFailed is work that merged, and whose checks then failed.
	RehearsalFailed RehearsalOutcome = "failed"
	// RehearsalRefused is work that the gate, or a commit hook, does not let through.
	RehearsalRefused RehearsalOutcome = "refused"
	// RehearsalUnchecked is work that has no checks, and that the user has not included.
	RehearsalUnchecked RehearsalOutcome = "unchecked"
)

// Rehearsal is the last try at landing a task on the private copy of its target.
// It holds only while its Premise and Onto do. Each list has an item for each workspace.
type Rehearsal struct {
	Outcome RehearsalOutcome `json:"outcome"`
	// Premise stands for all about the task and its projects that the outcome depends on.
	Premise string `json:"premise"`
	// Onto are the commits that the work was put on, and Commits those that it made, if it passed.
	Onto    []string `json:"onto"`
	Commits []string `json:"commits,omitempty"`
	// Work holds the trees of the task's worktrees, and Key is that of a [Proof] for the merged files.
	Work []string `json:"work,omitempty"`
	Key  string   `json:"key,omitempty"`
	// Commands are the checks in force. There may be none.
	Commands []string `json:"commands,omitempty"`
	// Placed orders the tasks that have passed.
	Placed time.Time `json:"placed,omitzero"`
	At     time.Time `json:"at"`
	// Refusal explains a conflict or a refusal, and Failure a failure.
	Refusal *Refusal `json:"refusal,omitempty"`
	Failure *Trial   `json:"failure,omitempty"`
	// FailedOnBase are those of its checks that fail on Onto too. Repairs is how often the others may go back to the agent.
	FailedOnBase []Check `json:"failed_on_base,omitempty"`
	Repairs      int     `json:"repairs,omitempty"`
}

// Passed reports whether the work landed on the private copy. r may be nil.
func (r *Rehearsal) Passed() bool { return r != nil && r.Outcome == RehearsalPassed }
