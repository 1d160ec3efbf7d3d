package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) mergeCommand() *cobra.Command {
	var (
		merge  api.Merge
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "merge TASK",
		Short: "Land a task's work on its base branch",
		Long: "Land a task's work on its base branch. Your uncommitted changes are never touched.\n" +
			"A conflict changes nothing, names the files and exits 3.",
		Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if dryRun {
				return c.previewMerge(ctx, client, task.ID(args[0]), merge)
			}
			closed, err := client.Merge(ctx, task.ID(args[0]), merge)
			if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeNoTarget {
				refusal.Message += " Name it with --into."
			}
			if err != nil {
				return withNextCommand(err, args[0], api.UpdateFromBase{From: merge.Into})
			}
			c.printNotes(closed.Notes)
			return c.print(closed, func() { c.printMerged(closed.Task) })
		}),
	}
	confirmFlags(cmd, &merge.Unproven, &merge.AllowMarkers, &merge.Reviewed)
	targetFlags(cmd, &merge.Method, &merge.Into)
	cmd.Flags().StringVarP(&merge.Message, "message", "m", "", "the commit message (the task's title)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show conflicts and doubts; exit 3 if there are any with the target")
	return c.jsonFlag(cmd)
}

func confirmFlags(cmd *cobra.Command, unproven, allowMarkers *bool, reviewed *string) {
	cmd.Flags().BoolVar(unproven, "unproven", false, "accept work that is not ready, or has changed since it was validated, checked or reviewed")
	cmd.Flags().BoolVar(allowMarkers, "allow-markers", false, "accept lines that look like conflict markers")
	cmd.Flags().StringVar(reviewed, "reviewed", "", "the tree that you reviewed; any other is refused")
}

func targetFlags(cmd *cobra.Command, method *task.Method, into *string) {
	cmd.Flags().StringVar((*string)(method), "method", string(task.Squash), "squash, merge or rebase")
	cmd.Flags().StringVar(into, "into", "", "the branch to land on (the one that the task started from)")
}

func (c *cli) previewMerge(ctx context.Context, client *api.Client, id task.ID, merge api.Merge) error {
	preview, err := client.PreviewMerge(ctx, id, merge)
	if err != nil {
		return err
	}
	problems := preview.Doubts
	if preview.Obstacle != nil {
		problems = append([]task.Refusal{*preview.Obstacle}, problems...)
	}
	err = c.print(preview, func() {
		for _, problem := range problems {
			say(c.stdout, "%s", problem.Message)
		}
		for _, sentence := range preview.Sentences()[min(len(preview.Conflicts), 1):] {
			say(c.stdout, "%s", sentence)
		}
		if len(problems) == 0 && preview.Landed == "" {
			say(c.stdout, "Tree %s can be merged into %s.", preview.Tree, preview.Target)
		}
	})
	if err == nil && len(problems) > 0 {
		return errAttention
	}
	return err
}

func (c *cli) unmergeCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "unmerge TASK",
		Short: "Undo a merge and bring the task back, until its target moves on",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.Unmerge(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.printOutcomes([]api.Task{t})
		}),
	})
}

func (c *cli) printMerged(t api.Task) {
	if t.Linked == nil {
		say(c.stdout, "Merged %s into %s as %.10s (%s).", t.ID, t.Target, t.Merged, describeStat(t.Stat))
	}
	for _, part := range t.Linked {
		if part.Merged == "" {
			say(c.stdout, "%s had no changes.", part.Name)
		} else {
			say(c.stdout, "Merged %s into %s as %.10s (%s).", part.Name, part.Target, part.Merged, describeStat(part.Stat))
		}
	}
}
