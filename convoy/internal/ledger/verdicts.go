package ledger

import (
	"errors"
	"fmt"
	"strings"

	"drover/convoy/task"
)

func InConflict(format string, args ...any) task.Verdict {
	return NeedsAttention(task.Conflict, fmt.Errorf(format, args...), "Ask the agent to resolve them, or edit the files yourself.", task.ActionResolve)
}

// ModeRefused is the verdict on a turn whose mode was allowed when it was queued, and is no longer.
func ModeRefused(err error) task.Verdict {
	return NeedsAttention(task.Unavailable, err, "Then continue.", task.ActionContinue)
}

// MaxResult bounds the result in a task's record. The transcript has all of it.
const MaxResult = 1 << 20

func ReadyDetail(unchanged bool) string {
	if unchanged {
		return "The turn was valid, but it changed no file."
	}
	return ""
}

func NeedsAttention(reason task.Reason, cause error, advice string, action task.Action) task.Verdict {
	detail := strings.TrimRight(task.OneLine(cause.Error(), 1000), ".") + "."
	return task.Verdict{State: task.NeedsAttention, Reason: reason, Detail: detail, Advice: advice, Action: action}
}

func Unavailable(cause error) task.Verdict {
	return NeedsAttention(task.Unavailable, cause, "Check the agent, then continue.", task.ActionOpenAgents)
}

func SetupFailed(cause error) task.Verdict {
	verdict := NeedsAttention(task.SetupFailed, cause, "Put that right, then continue.", task.ActionContinue)
	switch refusal, _ := errors.AsType[*task.Refusal](cause); {
	case refusal == nil:
	case refusal.Code == task.CodeUnapproved:
		verdict.Advice = "Read it and answer in the project's settings, then continue."
		verdict.Action = task.ActionOpenProject
		verdict.ActionProject = refusal.Project
	case refusal.Code == task.CodeNotFound:
		verdict.Advice = "Then continue."
		verdict.Action = task.ActionOpenProject
		verdict.ActionProject = refusal.Project
	}
	return verdict
}

func CannotRecord(cause error) task.Verdict {
	return NeedsAttention(task.Interrupted, fmt.Errorf("Drover could not record this attempt: %w", cause),
		"Check the data folder and its free space, then continue.", task.ActionContinue)
}
