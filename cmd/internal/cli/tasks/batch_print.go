package tasks

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

// printUnused says what of a list gives no task, in a line for each reason.
func printUnused(w io.Writer, list api.BatchList) {
	var reasons []string
	places := map[string][]string{}
	for _, skipped := range list.Skipped {
		if places[skipped.Why] == nil {
			reasons = append(reasons, skipped.Why)
		}
		places[skipped.Why] = append(places[skipped.Why], fmt.Sprintf("“%s” on line %d", task.OneLine(skipped.Title, 40), skipped.Line))
	}
	for _, why := range reasons {
		cli.Say(w, "Skipped (%s): %s.", why, task.Names(places[why], 3))
	}
	printBatchNotes(w, list.Notes)
}

func printBatchNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		cli.Say(w, "Note: %s", note)
	}
}

func printItems(w io.Writer, items []api.BatchItem) {
	rows := [][]string{{"ITEM", "PROJECT", "AGENT", "AFTER", "TASK"}}
	for _, item := range items {
		project := item.Project
		if item.Repo != "" {
			project = task.ProjectName(item.Repo)
		}
		var after []string
		for _, number := range item.After {
			after = append(after, strconv.Itoa(number))
		}
		title := item.Title
		if more := strings.Count(strings.TrimSpace(item.Prompt), "\n"); more > 0 {
			title += " (+" + task.Count(more, "line") + ")"
		}
		agent := describe.AgentAndModel(api.Task{Agent: item.Agent, Model: item.Model})
		rows = append(rows, []string{strconv.Itoa(item.Number), cmp.Or(project, "-"), cmp.Or(agent, "-"), cmp.Or(strings.Join(after, ","), "-"), title})
	}
	cli.Table(w, rows)
}

// printProblems names each problem once, with the items that have it.
func printProblems(w io.Writer, faulty []api.BatchItem) {
	var problems []string
	items := map[string][]string{}
	for _, item := range faulty {
		if items[item.Problem] == nil {
			problems = append(problems, item.Problem)
		}
		name := "item " + strconv.Itoa(item.Number)
		if item.Line > 0 {
			name += fmt.Sprintf(" (line %d)", item.Line)
		}
		items[item.Problem] = append(items[item.Problem], name)
	}
	for _, problem := range problems {
		cli.Say(w, "Problem with %s: %s", task.Names(items[problem], 5), problem)
	}
}

func printBatchTasks(w io.Writer, tasks []api.Task) {
	var rows [][]string
	for _, t := range tasks {
		rows = append(rows, []string{string(t.ID), task.ProjectName(t.Repo), describe.AgentAndModel(t), t.Title})
	}
	cli.Table(w, rows)
}

// printLimits spells the times out, so that a wrong reading of one is seen at once.
func printLimits(w io.Writer, limits task.BatchLimits) {
	if !limits.Start.IsZero() {
		cli.Say(w, "Start: %s.", dayAndTime(limits.Start))
	}
	if !limits.Deadline.IsZero() {
		cli.Say(w, "Deadline: %s.", dayAndTime(limits.Deadline))
	}
	if limits.Budget != (task.Budget{}) {
		cli.Say(w, "Budget: %s in all.", limits.Budget)
	}
}

func dayAndTime(at time.Time) string {
	if at.IsZero() {
		return "-"
	}
	return at.Local().Format("Mon 2 Jan 15:04")
}

func printBatches(w io.Writer, batches ...api.Batch) {
	if len(batches) == 0 {
		cli.Say(w, "There are no batches. `drover batch FILE` makes one.")
		return
	}
	rows := [][]string{{"BATCH", "TITLE", "TASKS", "START", "DEADLINE", "USED"}}
	for _, b := range batches {
		var counts []string
		for _, group := range task.Groups() {
			if b.Groups[group] > 0 {
				counts = append(counts, fmt.Sprintf("%d %s", b.Groups[group], strings.ToLower(group.Label())))
			}
		}
		used := cmp.Or(b.Allowance.String(), b.Allowance.Used.String())
		rows = append(rows, []string{string(b.ID), task.OneLine(b.Title, 40), strings.Join(counts, ", "), dayAndTime(b.Start), dayAndTime(b.Deadline), used})
	}
	cli.Table(w, rows)
	for _, b := range batches {
		if b.Hold != "" && b.Groups[task.GroupQueued] > 0 {
			cli.Say(w, "%s: %s.", b.ID, b.Why)
		}
	}
}
