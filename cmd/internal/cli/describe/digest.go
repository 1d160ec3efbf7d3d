package describe

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

const digestIndent = "    "

// PrintDigest prints the digest of one project or, for "", of all.
func PrintDigest(w io.Writer, d api.Digest, project task.ProjectID) {
	cli.Say(w, "%s", d.Heading(time.Now()))
	if d.Counts.Tasks > 0 {
		var tallies []string
		for _, tally := range d.Tallies() {
			tallies = append(tallies, tally.Label)
		}
		cli.Say(w, "%s\n%s", d.Totals(), strings.Join(tallies, " · "))
	}
	if len(d.Needs) > 0 {
		cli.Say(w, "\n%s", api.PartNeeds.Heading())
	}
	for _, need := range d.Needs {
		printNeed(w, need)
	}
	for _, p := range d.Projects {
		cli.Say(w, "\n%s", joined(p.Heading(), p.Proof()))
		for _, t := range p.Tasks {
			printDigestTask(w, t)
		}
	}
	printPart(w, api.PartWorking, d.Working, printWhy)
	printPart(w, api.PartLeftOut, d.LeftOut, printDigestTask)
	printPart(w, api.PartAnswered, d.Answered, printDigestTask)
	printPart(w, api.PartOthers, d.Others, printWhy)
	if d.Counts.ToMerge > 0 {
		command := "drover merge --all"
		if project != "" {
			command += " --project " + string(project)
		}
		cli.Say(w, "\nMerge %s with: %s", task.Count(d.Counts.ToMerge, "task"), command)
	}
	if last := d.LastMerge; last != nil {
		cli.Say(w, "\nUndo the merge of %s %s with: drover unmerge --all", task.Count(len(last.Tasks), "task"), task.Moment(last.At, time.Now()))
	}
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func printPart(w io.Writer, part api.DigestPart, tasks []api.DigestTask, printTask func(io.Writer, api.DigestTask)) {
	if len(tasks) > 0 {
		cli.Say(w, "\n%s", part.Heading())
	}
	for _, t := range tasks {
		printTask(w, t)
	}
}

func printWhy(w io.Writer, t api.DigestTask) {
	cli.Say(w, "  %s  %s", t.ID, joined(task.OneLine(t.Title, 72), t.ProjectName, t.Why))
	printUnread(w, t)
}

func printDigestTask(w io.Writer, t api.DigestTask) {
	facts := []string{task.OneLine(t.Title, 72), t.ProjectName, string(t.Agent)}
	if t.Stat.Files > 0 {
		facts = append(facts, Stat(t.Stat))
	}
	if t.Repairs > 0 {
		facts = append(facts, task.Count(t.Repairs, "repair"))
	}
	if t.Used.CostUSD != nil {
		facts = append(facts, task.Cost(t.Used.CostUSD))
	}
	cli.Say(w, "  %s  %s", t.ID, joined(facts...))
	if t.Summary != "" {
		cli.Say(w, "%s", cli.Quoted(digestIndent, t.Summary))
	}
	for _, assumption := range t.Assumptions {
		cli.Say(w, "%s", cli.Quoted(digestIndent, "Assumed: "+assumption))
	}
	for _, flag := range t.Flags {
		if flag.Review {
			cli.Say(w, "%sTo review: %s", digestIndent, flag.Label)
		} else {
			cli.Say(w, "%sNote: %s", digestIndent, flag.Label)
		}
	}
	printUnread(w, t)
}

func printUnread(w io.Writer, t api.DigestTask) {
	for _, message := range t.Unread {
		cli.Say(w, "%s", cli.Quoted(digestIndent, "Message: "+task.OneLine(message.Text, 300)))
	}
}

func printNeed(w io.Writer, need api.Need) {
	heading := joined(task.OneLine(need.Title, 72), need.ProjectName)
	if need.Task != nil {
		heading = string(need.Task.ID) + "  " + heading
	}
	var text strings.Builder
	if need.Kind == api.NeedQuestion || need.Kind == api.NeedPermission {
		PrintAsks(&text, need.Task.Task)
	} else {
		fmt.Fprintln(&text, need.Sentence)
	}
	for _, rival := range need.Rivals {
		printDigestTask(&text, rival)
	}
	if len(need.Waiting) > 0 {
		var ids []string
		for _, t := range need.Waiting {
			ids = append(ids, string(t.ID))
		}
		fmt.Fprintf(&text, "It holds up %s: %s.\n", task.Count(len(ids), "task"), task.NameSome(ids))
	}
	if next := commandFor(need); next != "" {
		fmt.Fprintln(&text, "Next: "+next)
	}
	cli.Say(w, "  %s\n%s%s", heading, digestIndent, strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", "\n"+digestIndent))
	if need.Task != nil {
		printUnread(w, *need.Task)
	}
}

// commandFor returns what meets a need. Questions and requests are printed with their own commands.
func commandFor(need api.Need) string {
	var id task.ID
	if need.Task != nil {
		id = need.Task.ID
	}
	switch need.Kind {
	case api.NeedQuestion, api.NeedPermission:
		return ""
	case api.NeedPlan:
		return fmt.Sprintf("drover plan show %s", id)
	case api.NeedHeld, api.NeedSecret:
		return fmt.Sprintf("drover diff %[1]s, and if it is sound: drover digest take-in %[1]s --accept %[2]s", id, strings.Join(need.Accept, ","))
	case api.NeedFailedCheck:
		if need.Together {
			return fmt.Sprintf("drover resolve %s", id)
		}
		return fmt.Sprintf("drover checks fix %s", id)
	case api.NeedConflict:
		return fmt.Sprintf("drover resolve %s", id)
	case api.NeedRace:
		return "drover digest take-in TASK"
	case api.NeedChecks:
		return fmt.Sprintf("drover digest take-in %s", id)
	case api.NeedCommands:
		return fmt.Sprintf("drover project show %s", need.Project)
	case api.NeedCanary:
		return fmt.Sprintf("drover convoy release %s", need.Convoy)
	case api.NeedSignIn:
		return "drover queue resume"
	case api.NeedBudget:
		if need.PastDeadline() {
			return fmt.Sprintf("drover batch edit %s --deadline none", need.Batch)
		}
		if need.Batch != "" {
			return fmt.Sprintf("drover batch edit %s --batch-budget-usd AMOUNT", need.Batch)
		}
		return fmt.Sprintf("drover queue edit %s --budget-usd AMOUNT", id)
	}
	return fmt.Sprintf("drover show %s", id)
}
