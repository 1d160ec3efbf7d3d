package land

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func mergeCommand(c *cli.Invocation) *cobra.Command {
	var (
		merge  api.Merge
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "merge TASK",
		Short: "Land a task's work on its base branch, or with --all every proven task's",
		Long: "Land a task's work on its base branch. Your uncommitted changes are never touched.\n" +
			"If the checks have not seen exactly what would land, they run on it first.\n" +
			"A conflict changes nothing, names the files and exits 3.\n" +
			"With --all in place of TASK, land all that `drover digest` lists as proven, and say what was left out.",
		Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if dryRun {
				return previewMerge(ctx, c, client, task.ID(args[0]), merge)
			}
			closed, err := mergeWithProgress(ctx, c, client, task.ID(args[0]), merge)
			if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeNoTarget {
				refusal.Message += " Name it with --into."
			}
			if err != nil {
				return withNextCommand(err, args[0], api.UpdateFromBase{Onto: merge.Into})
			}
			printHookReport(c, closed.Task)
			c.PrintNotes(closed.Notes)
			return c.Print(closed, func() { printMerged(c, closed.Task) })
		}),
	}
	confirmFlags(cmd, &merge.Unproven, &merge.AllowMarkers, &merge.Reviewed, &merge.Accept)
	targetFlags(cmd, &merge.Method, &merge.Into)
	cmd.Flags().StringVarP(&merge.Message, "message", "m", "", "the commit message (the task's title)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show conflicts and doubts; exit 3 if there are any with the target")
	mergesAll(c, cmd, &dryRun)
	cli.CompleteTasks(cmd, task.State.Settled)
	return c.JSONFlag(cmd)
}

// mergeWithProgress shows the progress of a merge, and cancels it on Ctrl+C.
func mergeWithProgress(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ID, merge api.Merge) (api.Closed, error) {
	stop := turns.ReportRechecks(ctx, c, client, id)
	closed, err := client.Merge(ctx, id, merge)
	stop()
	if err == nil || ctx.Err() == nil {
		return closed, err
	}
	if _, err := client.LeaveMergeQueue(context.WithoutCancel(ctx), id); err != nil {
		return closed, fmt.Errorf("it was too late to cancel the merge; `drover show %s` says what became of it", id)
	}
	return closed, errors.New("the merge was cancelled, and nothing was merged")
}

func confirmFlags(cmd *cobra.Command, unproven, allowMarkers *bool, reviewed *string, accept *[]string) {
	cmd.Flags().BoolVar(unproven, "unproven", false, turns.UnprovenHelp)
	cmd.Flags().StringSliceVar(accept, "accept", nil, "the `ids` from a refusal: of weakened checks that you have looked at, or of likely secrets that are none")
	cmd.Flags().BoolVar(allowMarkers, "allow-markers", false, "accept lines that look like conflict markers")
	cmd.Flags().StringVar(reviewed, "reviewed", "", "the tree that you reviewed; any other is refused")
}

func targetFlags(cmd *cobra.Command, method *task.Method, into *string) {
	cmd.Flags().StringVar((*string)(method), "method", string(task.Squash), "squash, merge or rebase")
	cmd.Flags().StringVar(into, "into", "", "the branch to land on (the one that the task started from)")
}

func previewMerge(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ID, merge api.Merge) error {
	preview, err := client.PreviewMerge(ctx, id, merge)
	if err != nil {
		return err
	}
	problems := slices.Concat(preview.Obstacles, preview.Doubts)
	err = c.Print(preview, func() {
		for _, problem := range problems {
			cli.Say(c.Stdout, "%s%s", problem.Message, nextCommandAfter(problem, string(id), api.UpdateFromBase{Onto: merge.Into}))
		}
		for _, sentence := range preview.Sentences()[min(len(preview.Conflicts), 1):] {
			cli.Say(c.Stdout, "%s", sentence)
		}
		switch {
		case len(problems) > 0 || preview.Landed != "":
		case preview.Recheck != "":
			cli.Say(c.Stdout, "%s\nTree %s can be merged into %s if they pass; the merge runs them first.", preview.Recheck, preview.Tree, preview.Target)
		case !preview.Checked:
			cli.Say(c.Stdout, "Tree %s can be merged into %s. It is not checked: the task has no checks.", preview.Tree, preview.Target)
		default:
			cli.Say(c.Stdout, "Tree %s can be merged into %s.", preview.Tree, preview.Target)
		}
	})
	if err == nil && len(problems) > 0 {
		return cli.ErrAttention
	}
	return err
}

func unmergeCommand(c *cli.Invocation) *cobra.Command {
	merged := func(state task.State) bool { return state == task.Merged }
	cmd := &cobra.Command{
		Use:   "unmerge TASK",
		Short: "Undo a merge and bring the task back, until its target moves on",
		Args:  cli.Takes(1, 1),
		RunE:  changesTask(c, (*api.Client).Unmerge),
	}
	unmergesAll(c, cmd)
	cli.CompleteTasks(cmd, merged)
	return c.JSONFlag(cmd)
}

// changesTask runs a call on the task that a command names, and prints how the task then stands.
func changesTask(c *cli.Invocation, call func(*api.Client, context.Context, task.ID) (api.Task, error)) func(*cobra.Command, []string) error {
	return cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		t, err := call(client, ctx, task.ID(args[0]))
		if err != nil {
			return err
		}
		return describe.PrintOutcomes(c, t)
	})
}

func printHookReport(c *cli.Invocation, t api.Task) {
	if t.HookReport != "" {
		cli.Say(c.Stderr, "%s", t.HookReport)
	}
}

func printMerged(c *cli.Invocation, t api.Task) {
	if t.Linked == nil {
		cli.Say(c.Stdout, "Merged %s into %s as %.10s (%s).", t.ID, t.Target, t.Merged, describe.Stat(t.Stat)+describe.UncheckedNote(t))
	}
	for _, part := range t.Linked {
		if part.Merged == "" {
			cli.Say(c.Stdout, "%s had no changes.", part.Name)
		} else {
			cli.Say(c.Stdout, "Merged %s into %s as %.10s (%s).", part.Name, part.Target, part.Merged, describe.Stat(part.Stat)+describe.UncheckedNote(t))
		}
	}
}
