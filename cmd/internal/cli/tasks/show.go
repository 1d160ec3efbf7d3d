package tasks

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func showCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show TASK",
		Short: "Show a task, its result and the evidence for its verdict",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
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
			return c.Print(t, func() { printTask(c, t, commands) })
		}),
	}
	cli.CompleteTasks(cmd, cli.AnyState)
	return c.JSONFlag(cmd)
}

func printTask(c *cli.Invocation, t api.TaskDetail, commands api.Commands) {
	cli.Say(c.Stdout, "%s", t.Title)
	describe.PrintOutcome(c.Stdout, t.Task)
	cli.Say(c.Stdout, "")
	var rows [][]string
	for _, row := range append([][]string{
		{"Doing", t.Activity},
		{"Agent", fmt.Sprintf("%s, mode %s, %s", t.Agent, t.Mode, task.Count(t.Attempts, "attempt"))},
		{"Account", t.Account}, {"Paid by", t.PaidBy.String()}, {"Model", t.Model}, {"Effort", t.Effort}, {"Conversation", t.Conversation},
	}, placeRows(t.Task)...) {
		if row[1] != "" {
			rows = append(rows, row)
		}
	}
	rows = append(rows, describe.QueueRows(t.Task)...)
	rows = append(rows, subtaskRows(t)...)
	rows = append(rows, grantRows(t.Task)...)
	rows = append(rows, landingRows(t.Task)...)
	if t.Opinion != nil {
		rows = append(rows, []string{"Second opinion", describe.Opinion(*t.Opinion)})
	}
	last := t.History[len(t.History)-1]
	for _, warning := range last.Warnings {
		rows = append(rows, []string{"Warning", warning})
	}
	cli.Table(c.Stdout, rows)
	if last.Verdict != nil && len(last.Verdict.Evidence) > 0 {
		cli.Say(c.Stdout, "\nEvidence for attempt %d", last.Number)
		describe.PrintEvidence(c.Stdout, last.Verdict.Evidence)
	}
	describe.PrintAutopilot(c.Stdout, t.Autopilot)
	describe.PrintCommands(c.Stdout, commands, false)
	if result := describe.Result(t.Task); result != "" {
		cli.Say(c.Stdout, "\n%s", result)
	}
}

// landingRows are the rows of `drover show` about a task's way to its target.
func landingRows(t api.Task) (rows [][]string) {
	for _, sentence := range t.Outlook.Sentences() {
		rows = append(rows, []string{"Outlook", sentence})
	}
	if o := t.Outlook; o != nil && o.BehindRemote > 0 && o.Landed == "" {
		rows = append(rows, []string{"Catch up", "drover update " + string(t.ID) + " --fetch"})
	}
	if t.MergeQueue != nil {
		rows = append(rows, []string{"Merge queue", describe.MergeQueueEntry(t.MergeQueue)})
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
		return [][]string{{"Repository", t.Repo}, {"Folder", t.Folder}, {"Base", t.Base}, {"Branch", t.Branch}, {"Worktree", t.Worktree}, {"Merged as", t.Merged}}
	}
	rows := [][]string{{"Branch", t.Branch}, {"Worktrees", filepath.Dir(t.Worktree)}}
	for _, part := range t.Linked {
		facts := fmt.Sprintf("%s, from %s, %s", part.Repo, part.Base, describe.Stat(part.Stat))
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

func subtaskRows(t api.TaskDetail) (rows [][]string) {
	if mode := t.History[len(t.History)-1].PlanMode; mode != "" {
		rows = append(rows, []string{"Planning", task.PlanningIn(mode)})
	}
	if t.Parent != "" {
		rows = append(rows, []string{"Subtask of", fmt.Sprintf("%s  %s", t.Parent, t.ParentTitle)})
	}
	for i, child := range t.Children {
		stat := describe.Stat(child.Stat)
		if t.Subtasks[i].Taken != nil {
			stat += ", taken"
		}
		rows = append(rows, []string{"Subtask", fmt.Sprintf("%s  %s · %s · %s · %s", child.ID, child.Title, child.Agent, describe.Headline(child), stat)})
	}
	return rows
}

func grantRows(t api.Task) (rows [][]string) {
	for _, g := range t.Grants {
		scope := "Allowed for this task"
		if g.Attempt != 0 {
			scope = "Allowed for this attempt"
		}
		rows = append(rows, []string{scope, strings.TrimSuffix(g.Covers()+": "+g.Exact(), ": ")})
	}
	return rows
}
