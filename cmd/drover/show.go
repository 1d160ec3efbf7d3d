package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) showCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "show TASK",
		Short: "Show a task, its result and the evidence for its verdict",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			// Finds edits made by hand. A task whose repository is gone is still shown.
			_, _ = client.Refresh(ctx, task.ID(args[0]))
			// First, since it finds out whether the checks have gone stale.
			commands, err := client.Commands(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			t, err := client.Task(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.print(t, func() { c.printTask(t, commands) })
		}),
	})
}

func (c *cli) printTask(t api.TaskDetail, commands api.Commands) {
	say(c.stdout, "%s", t.Title)
	printOutcome(c.stdout, t.Task)
	say(c.stdout, "")
	var rows [][]string
	for _, row := range append([][]string{
		{"Doing", t.Activity},
		{"Agent", fmt.Sprintf("%s, mode %s, %s", t.Agent, t.Mode, task.Count(t.Attempts, "attempt"))},
		{"Account", t.Account}, {"Model", t.Model}, {"Effort", t.Effort}, {"Conversation", t.Conversation},
	}, placeRows(t.Task)...) {
		if row[1] != "" {
			rows = append(rows, row)
		}
	}
	rows = append(rows, queueRows(t.Task)...)
	rows = append(rows, familyRows(t)...)
	rows = append(rows, grantRows(t.Task)...)
	rows = append(rows, landingRows(t.Task)...)
	if t.Opinion != nil {
		rows = append(rows, []string{"Second opinion", describeOpinion(*t.Opinion)})
	}
	last := t.History[len(t.History)-1]
	for _, warning := range last.Warnings {
		rows = append(rows, []string{"Warning", warning})
	}
	table(c.stdout, rows)
	if last.Verdict != nil && len(last.Verdict.Evidence) > 0 {
		say(c.stdout, "\nEvidence for attempt %d", last.Number)
		printEvidence(c.stdout, last.Verdict.Evidence)
	}
	printCommands(c.stdout, commands, false)
	if result := resultOf(t.Task); result != "" {
		say(c.stdout, "\n%s", result)
	}
}

// landingRows are the rows of `drover show` about a task's way to its target.
func landingRows(t api.Task) (rows [][]string) {
	for _, sentence := range t.Outlook.Sentences() {
		rows = append(rows, []string{"Outlook", sentence})
	}
	if t.MergeQueue != nil {
		rows = append(rows, []string{"Merge queue", describeEntry(t.MergeQueue)})
	}
	if t.Linked != nil {
		return rows
	}
	if t.Pushed != nil {
		rows = append(rows, []string{"Pushed", fmt.Sprintf("%.10s to %s/%s", t.Pushed.Commit, t.Pushed.Remote, t.Pushed.Branch)})
	}
	if pull := t.PullRequest; pull != nil {
		rows = append(rows, []string{pull.Name(), pull.Summary() + " · " + pull.URL})
	}
	return rows
}

// placeRows are the rows of `drover show` about where a task works.
func placeRows(t api.Task) [][]string {
	if t.Linked == nil {
		return [][]string{{"Repository", t.Repo}, {"Base", t.Base}, {"Branch", t.Branch}, {"Worktree", t.Worktree}, {"Merged as", t.Merged}}
	}
	rows := [][]string{{"Branch", t.Branch}, {"Worktrees", filepath.Dir(t.Worktree)}}
	for _, part := range t.Linked {
		facts := fmt.Sprintf("%s, from %s, %s", part.Repo, part.Base, describeStat(part.Stat))
		switch {
		case part.Merged != "":
			facts += fmt.Sprintf(", merged as %.10s", part.Merged)
		case part.PullRequest != nil:
			facts += ", " + part.PullRequest.URL
		case part.Pushed != nil:
			facts += ", pushed to " + part.Pushed.Remote
		}
		rows = append(rows, []string{"Project " + part.Name, facts})
	}
	return rows
}

func familyRows(t api.TaskDetail) (rows [][]string) {
	if mode := t.History[len(t.History)-1].PlanMode; mode != "" {
		rows = append(rows, []string{"Planning", task.PlanningIn(mode)})
	}
	if t.Parent != "" {
		rows = append(rows, []string{"Subtask of", fmt.Sprintf("%s  %s", t.Parent, t.ParentTitle)})
	}
	for i, child := range t.Children {
		stat := describeStat(child.Stat)
		if t.Subtasks[i].Taken != nil {
			stat += ", taken"
		}
		rows = append(rows, []string{"Subtask", fmt.Sprintf("%s  %s · %s · %s · %s", child.ID, child.Title, child.Agent, headline(child), stat)})
	}
	return rows
}

func grantRows(t api.Task) (rows [][]string) {
	for _, g := range t.Grants {
		scope := "Allowed for this task"
		if g.Attempt != 0 {
			scope = "Allowed for this attempt"
		}
		rows = append(rows, []string{scope, g.Permission + " " + g.Exact()})
	}
	return rows
}

// queueRows are the queue's lines in `drover show`.
func queueRows(t api.Task) (rows [][]string) {
	if t.After != nil {
		rows = append(rows, []string{"After", string(t.After.Task)})
	}
	if t.Load != nil {
		rows = append(rows, []string{"Load", t.Load.String()})
	}
	if t.Allowance != nil {
		rows = append(rows, []string{"Budget", t.Allowance.String()})
	}
	rows = append(rows, receiptRows(t)...)
	for _, f := range t.FollowUps {
		rows = append(rows, []string{"Follow-up " + strconv.Itoa(f.Number), task.OneLine(f.Text, 100)})
	}
	return rows
}

// receiptRows lists the messages that a turn has been sent.
func receiptRows(t api.Task) (rows [][]string) {
	for _, r := range t.Receipts {
		if r.Attempt != 0 {
			rows = append(rows, []string{"Message " + strconv.Itoa(r.Number), string(r.Status) + ": " + task.OneLine(r.Text, 100)})
		}
	}
	return rows
}
