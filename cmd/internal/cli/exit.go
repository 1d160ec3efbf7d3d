package cli

import (
	"errors"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Exit statuses. Scripts depend on them.
const (
	exitFailure   = 1
	exitRefused   = 2
	exitAttention = 3
)

// needAttention are the refusals that leave the user something to finish.
var needAttention = []task.Code{task.CodeConflict, task.CodePartlyMerged, task.CodeNoPullRequest}

// ErrAttention reports a verdict that is not ready. It has been printed already.
var ErrAttention = errors.New("not ready")

// ExitError is an error that chooses its own exit status.
type ExitError struct {
	Status int
	Err    error
}

func (e *ExitError) Error() string { return e.Err.Error() }

// report prints a command's error, and returns the exit status for it.
func (c *Invocation) report(err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, ErrAttention) {
		return exitAttention
	}
	Say(c.Stderr, "drover: %s", err)
	if errors.Is(err, api.ErrDisconnected) {
		Say(c.Stderr, "The command may still take effect, and running agents go on. `drover list` starts another engine and shows where each task stands.")
	}
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Status
	}
	refusal, refused := errors.AsType[*task.Refusal](err)
	switch {
	case refused && slices.Contains(needAttention, refusal.Code):
		return exitAttention
	case refused || !c.parsed:
		return exitRefused
	default:
		return exitFailure
	}
}

// RequireReady returns [ErrAttention] unless every task is ready or merged.
func RequireReady(tasks ...api.Task) error {
	for _, t := range tasks {
		if t.State != task.Ready && t.State != task.Merged {
			return ErrAttention
		}
	}
	return nil
}

// ExitHelp ends the help of a command that waits for a verdict.
const ExitHelp = "Exit status: 0 ready, 3 needs attention or stopped, 2 wrong usage or refused input, 1 anything else."
