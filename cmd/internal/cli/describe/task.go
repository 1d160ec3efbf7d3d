// Package describe turns tasks and convoys into the text that several commands print.
package describe

import (
	"fmt"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// AgentAndModel names who works on a task.
func AgentAndModel(t api.Task) string {
	return strings.TrimSpace(Agent(t.Agent, t.Mode) + " " + t.Model)
}

// EnvironmentSource says where a task's environment comes from.
func EnvironmentSource(source api.EnvironmentSource) string {
	if source == api.FromShell {
		return "the shell that started it"
	}
	return "its project"
}

// Projects names a task's projects, for a list.
func Projects(t api.Task) string {
	if t.Linked == nil {
		return task.ProjectName(t.Repo)
	}
	return t.LinkedNames()
}

// UncheckedNote ends a list of facts about a task that has no checks.
func UncheckedNote(t api.Task) string {
	if t.Checks != task.StandingNone {
		return ""
	}
	return ", " + t.Checks.Label()
}

// MergeQueueEntry says how a task stands in the merge queue.
func MergeQueueEntry(entry *task.QueueEntry) string {
	return strings.TrimSuffix(entry.Label()+": "+entry.Detail, ": ")
}

// Opinion sums up a second opinion in one line.
func Opinion(o api.Opinion) string { return fmt.Sprintf("%s: %s", o.Agent, o.Summary()) }

// Headline returns a task's state, with its reason.
func Headline(t api.Task) string { return WithReason(t.Label(), t.Reason) }

// WithReason adds a reason, if there is one, in brackets.
func WithReason(label string, reason task.Reason) string {
	if reason == "" {
		return label
	}
	return fmt.Sprintf("%s (%s)", label, reason)
}

// Stat returns the size of a change, such as "2 files, +10 -3".
func Stat(stat task.Stat) string {
	if stat.Files == 0 {
		return "no file changed"
	}
	return fmt.Sprintf("%s, +%d -%d", task.Count(stat.Files, "file"), stat.Added, stat.Removed)
}

// EditedNote warns that a verdict is out of date.
const EditedNote = "The worktree has been edited since the last attempt, so its verdict is about other files."

// Result returns a task's held plan, or else its last answer.
func Result(t api.Task) string {
	if t.Plan != nil {
		return t.Plan.Text
	}
	return strings.TrimSpace(task.Unstyled(t.Result))
}

// Agent names an agent, and says so if it works with no sandbox and no prompts.
func Agent(agent task.AgentID, mode task.Mode) string {
	if mode == task.ModeFullUnconfined {
		return string(agent) + " (unconfined)"
	}
	return string(agent)
}
