package describe

import (
	"cmp"
	"fmt"
	"io"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// PrintOutcome says where a task stands and what to do next.
func PrintOutcome(w io.Writer, t api.Task) {
	checks := ""
	if t.Checks != task.StandingNone || t.State == task.Ready || t.State == task.Merged {
		checks = " · " + t.Checks.Label()
	}
	cli.Say(w, "%s  %s · %s%s · %s", t.ID, Headline(t), Stat(t.Stat), checks, t.Usage)
	if t.Detail != "" {
		cli.Say(w, "%s %s", t.Detail, t.Advice)
	}
	if harms := task.DescribeHarms(t.Harms); harms != "" && t.Reason != task.CheckoutChanged {
		cli.Say(w, "%s", harms)
	}
	if len(t.Blocks) > 0 {
		cli.Say(w, "%s `drover unblock %s` allows that for the project.", task.DescribeBlocks(t.Blocks), t.ID)
	}
	for _, held := range t.Held[:min(len(t.Held), task.NamedFindings)] {
		cli.Say(w, "%s", held.Sentence())
	}
	if t.Edited && t.State.Settled() && t.Checks != task.StandingPassed {
		cli.Say(w, "%s", EditedNote)
	}
	PrintAsks(w, t)
	if next := nextCommand(t); next != "" {
		cli.Say(w, "Next: %s", next)
	}
}

func nextCommand(t api.Task) string {
	switch {
	case len(task.OpenHarms(t.Harms)) > 0 && t.Allows(task.OpPutBack):
		return fmt.Sprintf("drover put-back %[1]s, or drover put-back %[1]s --leave", t.ID)
	case !t.State.Settled(), t.Action == task.ActionAnswer, t.Action == task.ActionAllow:
		return ""
	case t.State == task.NeedsAttention && t.Plan == nil && t.Allows(task.OpUnblock):
		return "drover unblock " + string(t.ID)
	case t.LostTo != "":
		return fmt.Sprintf("drover discard %s, since task %s was merged in its place", t.ID, t.LostTo)
	case t.Plan != nil:
		return fmt.Sprintf(`drover plan approve %[1]s, or drover continue %[1]s "..." to send it back`, t.ID)
	case t.Action == task.ActionFixChecks:
		return fmt.Sprintf("drover checks fix %[1]s, or drover checks run %[1]s", t.ID)
	case t.Action == task.ActionFixMerge:
		return fmt.Sprintf("drover resolve %[1]s, or drover checks run %[1]s", t.ID)
	case t.State == task.Ready && len(t.Held) > 0:
		return fmt.Sprintf("drover review %[1]s, then drover review %[1]s --finish", cmp.Or(t.Held[0].Task, t.ID))
	case t.Action == task.ActionRunChecks, t.State == task.Ready && t.Checks.Unproven():
		return fmt.Sprintf("drover checks run %s", t.ID)
	case t.Action == task.ActionOpenProject:
		return fmt.Sprintf("drover project show %s", t.Project)
	case t.State == task.Ready && t.Outlook != nil && t.Outlook.CatchUpFirst:
		return fmt.Sprintf("drover update %s --fetch", t.ID)
	case t.Action == task.ActionResolve, t.State == task.Ready && t.Outlook != nil && len(t.Outlook.Conflicts) > 0:
		return "drover resolve " + string(t.ID)
	case t.State == task.Ready && task.BlockedDuring(t.Blocks, task.ForCommitHook):
		return fmt.Sprintf("drover unblock %[1]s, then drover merge %[1]s", t.ID)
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

// PrintEvidence lists the conditions of a verdict, and whether each was met.
func PrintEvidence(w io.Writer, evidence []task.Condition) {
	var rows [][]string
	for _, condition := range evidence {
		met := "NOT MET"
		if condition.Met {
			met = "met"
		}
		rows = append(rows, []string{met, condition.Label, task.OneLine(condition.Seen, 100)})
	}
	cli.Table(w, rows)
}

// PrintOutcomes is [PrintOutcome] for stdout. With --json it prints one task as an object, and several as an array.
func PrintOutcomes(c *cli.Invocation, tasks ...api.Task) error {
	asText := func() {
		for _, t := range tasks {
			PrintOutcome(c.Stdout, t)
		}
	}
	if len(tasks) == 1 {
		return c.Print(tasks[0], asText)
	}
	return c.Print(tasks, asText)
}
