package land

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// orAll gives a command for one task the flag --all, with which it calls runAll instead. only names the
// flags that need --all, and both those that go with either form. Any other is refused with --all.
func orAll(cmd *cobra.Command, help string, only, both []string, runAll func(context.Context, *api.Client) error) {
	all := cmd.Flags().Bool("all", false, help)
	takesOne := cmd.Args
	runOne := cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			needsAll := slices.Contains(only, flag.Name)
			needsOne := !needsAll && flag.Name != "all" && !slices.Contains(both, flag.Name)
			if needsAll && !*all {
				err = task.Refuse(task.CodeInvalid, "--%s goes only with --all.", flag.Name)
			}
			if needsOne && *all {
				err = task.Refuse(task.CodeInvalid, "--%s is about one task, so it does not go with --all. Leave it out, or name the task in place of --all.", flag.Name)
			}
		})
		switch {
		case err != nil:
			return err
		case !*all:
			return takesOne(cmd, args)
		case len(args) > 0:
			return task.Refuse(task.CodeInvalid, "Give either a task or --all, not both.")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*all {
			return runOne(cmd, args)
		}
		return cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error { return runAll(ctx, client) })(cmd, args)
	}
}

// mergesAll adds `merge --all` to the command for one task, whose --dry-run it shares.
func mergesAll(c *cli.Invocation, cmd *cobra.Command, dryRun *bool) {
	project := cmd.Flags().String("project", "", "with --all, only this project, by its name or its folder")
	pullRequests := cmd.Flags().Bool("pull-requests", false, "with --all, open a pull request for each task, and merge nothing")
	help := "land all that the digest lists as proven, in its order; exit 3 if any work is left out"
	orAll(cmd, help, []string{"project", "pull-requests"}, []string{"dry-run", "json"}, func(ctx context.Context, client *api.Client) error {
		id, err := chosenProject(ctx, cmd, client, *project)
		if err != nil {
			return err
		}
		return landAll(ctx, c, client, api.LandAll{Project: id, DryRun: *dryRun}, *pullRequests)
	})
}

func landAll(ctx context.Context, c *cli.Invocation, client *api.Client, request api.LandAll, pullRequests bool) error {
	digest, err := client.Digest(ctx, request.Project)
	if err != nil {
		return err
	}
	if n := digest.Counts.Rehearsing; n > 0 {
		cli.Say(c.Stderr, "Waiting for the rehearsal of %s.", task.Count(n, "task"))
	}
	land := client.MergeAll
	if pullRequests {
		land = client.OpenPullRequests
	}
	landed, err := land(ctx, request)
	switch {
	case err != nil && ctx.Err() != nil && pullRequests:
		return errors.New("stopped; `drover digest` shows which tasks have a pull request")
	case err != nil && ctx.Err() != nil:
		return errors.New("no longer waiting. A merge that has begun goes on: `drover digest` shows what is left, and `drover unmerge --all` takes it back")
	case err != nil:
		return err
	}
	if err := c.Print(landed, func() { printLandedAll(c, landed) }); err != nil || len(landed.LeftOut) == 0 {
		return err
	}
	return cli.ErrAttention
}

func printLandedAll(c *cli.Invocation, landed api.LandedAll) {
	var rows [][]string
	for _, t := range landed.Landed {
		rows = append(rows, append(namedRow(t.NamedTask), cmp.Or(t.URL, task.Clip(t.Commit, 10))))
		for _, note := range t.Notes {
			cli.Say(c.Stderr, "%s: %s", t.ID, note)
		}
	}
	cli.Table(c.Stdout, rows)
	if len(landed.Landed) > 0 && len(landed.LeftOut) > 0 {
		cli.Say(c.Stdout, "")
	}
	if len(landed.LeftOut) > 0 {
		cli.Say(c.Stdout, "Left out:")
	}
	for _, group := range landed.LeftOut {
		for _, t := range group.Tasks {
			cli.Say(c.Stdout, "  %s  %s  %s", t.ID, t.ProjectName, task.OneLine(t.Title, 60))
		}
		cli.Say(c.Stdout, "%s", cli.Quoted("  ", group.Why))
	}
	if len(landed.LeftOut) > 0 {
		cli.Say(c.Stdout, "")
	}
	cli.Say(c.Stdout, "%s", landed.Sentence())
	if len(landed.Landed) > 0 && !landed.DryRun && !landed.PullRequests {
		cli.Say(c.Stderr, "`drover unmerge --all` takes this back.")
	}
}

func namedRow(t api.NamedTask) []string {
	return []string{string(t.ID), t.ProjectName, t.Target, task.OneLine(t.Title, 60)}
}

// unmergesAll adds `unmerge --all` to the command for one task.
func unmergesAll(c *cli.Invocation, cmd *cobra.Command) {
	orAll(cmd, "undo the last merge of all tasks, in every project", nil, []string{"json"}, func(ctx context.Context, client *api.Client) error {
		undone, err := client.UndoMergeAll(ctx)
		if err != nil && ctx.Err() != nil {
			return errors.New("no longer waiting. An undo that has begun goes on, and `drover digest` shows the tasks as they come back")
		}
		if err != nil {
			return err
		}
		return c.Print(undone, func() {
			var rows [][]string
			for _, t := range undone.Tasks {
				rows = append(rows, namedRow(t))
			}
			cli.Table(c.Stdout, rows)
			cli.Say(c.Stdout, "%s", undone.Undone())
		})
	})
}
