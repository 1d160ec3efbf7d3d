package main

import (
	"fmt"
	"io"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// printOutcome says where a task stands and what to do next.
func printOutcome(w io.Writer, t api.Task) {
	checks := ""
	if t.Checks != task.StandingNone || t.State == task.Ready || t.State == task.Merged {
		checks = " · " + t.Checks.Label()
	}
	say(w, "%s  %s · %s%s · %s", t.ID, headline(t), describeStat(t.Stat), checks, t.Usage)
	if t.Detail != "" {
		say(w, "%s %s", t.Detail, t.Advice)
	}
	for _, held := range t.Held[:min(len(t.Held), task.NamedFindings)] {
		say(w, "%s", held.Sentence())
	}
	if t.Edited && t.State.Settled() && t.Checks != task.StandingPassed {
		say(w, "%s", editedNote)
	}
	printAsks(w, t)
	if next := nextCommand(t); next != "" {
		say(w, "Next: %s", next)
	}
}

func nextCommand(t api.Task) string {
	switch {
	case !t.State.Settled(), t.Action == task.ActionAnswer, t.Action == task.ActionAllow:
		return ""
	case t.Plan != nil:
		return fmt.Sprintf(`drover plan approve %[1]s, or drover continue %[1]s "..." to send it back`, t.ID)
	case t.Action == task.ActionFixChecks:
		return fmt.Sprintf("drover checks fix %[1]s, or drover checks run %[1]s", t.ID)
	case t.Action == task.ActionFixMerge:
		return fmt.Sprintf("drover resolve %[1]s, or drover checks run %[1]s", t.ID)
	case t.State == task.Ready && len(t.Held) > 0:
		return fmt.Sprintf("drover review %[1]s, then drover review %[1]s --finish", t.ID)
	case t.Action == task.ActionRunChecks, t.State == task.Ready && t.Checks.Unproven():
		return fmt.Sprintf("drover checks run %s", t.ID)
	case t.Action == task.ActionOpenProject:
		return fmt.Sprintf("drover project show %s", t.Project)
	case t.Action == task.ActionResolve, t.State == task.Ready && t.Outlook != nil && len(t.Outlook.Conflicts) > 0:
		return "drover resolve " + string(t.ID)
	case t.State == task.Ready && t.Stat.Files > 0:
		return fmt.Sprintf("drover diff %[1]s, then drover merge %[1]s", t.ID)
	case t.Action == task.ActionAllowEdits:
		return fmt.Sprintf(`drover continue %s --mode edit "Go on"`, t.ID)
	case t.Action == task.ActionNewConversation:
		return fmt.Sprintf(`drover continue %s --new-conversation "Go on"`, t.ID)
	case t.Action == task.ActionOpenAgents:
		return "drover agents"
	default:
		return fmt.Sprintf(`drover continue %[1]s "...", or drover discard %[1]s`, t.ID)
	}
}

func headline(t api.Task) string { return withReason(t.Label(), t.Reason) }

func withReason(label string, reason task.Reason) string {
	if reason == "" {
		return label
	}
	return fmt.Sprintf("%s (%s)", label, reason)
}

func describeStat(stat task.Stat) string {
	if stat.Files == 0 {
		return "no file changed"
	}
	return fmt.Sprintf("%s, +%d -%d", task.Count(stat.Files, "file"), stat.Added, stat.Removed)
}

func printEvidence(w io.Writer, evidence []task.Condition) {
	var rows [][]string
	for _, condition := range evidence {
		met := "NOT MET"
		if condition.Met {
			met = "met"
		}
		rows = append(rows, []string{met, condition.Label, task.OneLine(condition.Seen, 100)})
	}
	table(w, rows)
}

func (c *cli) printOutcomes(tasks []api.Task) error {
	asText := func() {
		for _, t := range tasks {
			printOutcome(c.stdout, t)
		}
	}
	if len(tasks) == 1 {
		return c.print(tasks[0], asText)
	}
	return c.print(tasks, asText)
}

func verdictOf(tasks ...api.Task) error {
	for _, t := range tasks {
		if t.State != task.Ready && t.State != task.Merged {
			return errAttention
		}
	}
	return nil
}

const editedNote = "The worktree has been edited since the last attempt, so its verdict is about other files."

// resultOf returns a task's held plan, or else its last answer.
func resultOf(t api.Task) string {
	if t.Plan != nil {
		return t.Plan.Text
	}
	return strings.TrimSpace(task.Unstyled(t.Result))
}

// marked names an agent, and says so if it works with no sandbox and no prompts.
func marked(agent task.AgentID, mode task.Mode) string {
	if mode == task.ModeFullUnconfined {
		return string(agent) + " (unconfined)"
	}
	return string(agent)
}
