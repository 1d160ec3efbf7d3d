package review

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func printReviews(c *cli.Invocation, reviews []task.Review) error {
	if len(reviews) == 1 {
		return c.Print(reviews[0], func() { printReview(c, reviews[0]) })
	}
	return c.Print(reviews, func() {
		for i, r := range reviews {
			if i > 0 {
				cli.Say(c.Stdout, "")
			}
			cli.Say(c.Stdout, "== %s", r.Workspace)
			printReview(c, r)
		}
	})
}

func reviewCommand(c *cli.Invocation) *cobra.Command {
	var (
		scope  scopeFlags
		finish bool
	)
	cmd := &cobra.Command{
		Use:   "review TASK [PATH]",
		Short: "List a task's changed files with their flags, or show the hunks of one",
		Args:  cli.Takes(1, 2),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if len(args) == 2 && finish {
				return task.Refuse(task.CodeInvalid, "--finish is about all files; leave out the path, or use `drover viewed`.")
			}
			if len(args) == 2 {
				return showHunks(ctx, c, client, &scope, args)
			}
			reviews, err := scope.reviewEach(ctx, client, task.ID(args[0]))
			if err != nil {
				return err
			}
			if finish {
				for _, r := range reviews {
					if err := client.FinishReview(ctx, task.ID(args[0]).In(r.Workspace), r.View); err != nil {
						return err
					}
				}
			}
			return printReviews(c, reviews)
		}),
	}
	cmd.Flags().BoolVar(&finish, "finish", false, "record that you have read it all: releases a held task, and starts --since-review from here")
	scope.add(cmd)
	cli.PerProject(cmd)
	return c.JSONFlag(cmd)
}

func printReview(c *cli.Invocation, r task.Review) {
	cli.Say(c.Stdout, "%s · %d of %s viewed", describe.Stat(r.Stat), r.Viewed, task.Count(r.Hunks, "hunk"))
	if r.Edited {
		cli.Say(c.Stdout, "%s", describe.EditedNote)
	}
	var files, flags [][]string
	for _, f := range r.Files {
		name := task.VisibleName(f.Path)
		size := fmt.Sprintf("+%d -%d", f.Added, f.Removed)
		notes := f.Fold.Label()
		if f.OldPath != "" {
			name = task.VisibleName(f.OldPath) + " → " + name
		}
		if f.Binary {
			size = "binary"
		}
		if f.OldMode != "" && f.Mode != "" && f.OldMode != f.Mode {
			notes += " mode " + f.OldMode + " → " + f.Mode
		}
		files = append(files, []string{string(f.Kind), name, size, fmt.Sprintf("%d/%d viewed", f.Viewed, f.Hunks), notes})
		for _, flag := range f.Flags {
			flags = append(flags, []string{flag.Kind.Label(), task.Comment{Path: f.Path, Line: flag.Old + flag.New}.Place(), flag.Detail})
		}
	}
	for _, rows := range [][][]string{files, flags, commentRows(r.Comments)} {
		if len(rows) > 0 {
			cli.Say(c.Stdout, "")
			cli.Table(c.Stdout, rows)
		}
	}
	printLeftOut(c, r.LeftOut)
}

func printLeftOut(c *cli.Invocation, left task.LeftOut) {
	const most = 20
	if left.Files == 0 {
		return
	}
	cli.Say(c.Stdout, "\nGit ignores these or leaves them out, so they will not land:")
	unnamed := left.Files
	for _, entry := range left.Entries[:min(len(left.Entries), most)] {
		cli.Say(c.Stdout, "  %s", entry)
		unnamed -= entry.Files
	}
	if unnamed > 0 {
		cli.Say(c.Stdout, "  and %s", task.Count(unnamed, "more file"))
	}
}

func showHunks(ctx context.Context, c *cli.Invocation, client *api.Client, scope *scopeFlags, args []string) error {
	file, err := scope.file(ctx, client, args)
	if err != nil {
		return err
	}
	diff, err := client.Diff(ctx, task.ID(args[0]), file, 0, api.MaxDiffPage)
	for offset, more := diff.Next(); err == nil && more; offset, more = diff.Next() {
		var page task.FileDiff
		page, err = client.Diff(ctx, task.ID(args[0]), file, offset, api.MaxDiffPage)
		diff.Append(page)
	}
	if err != nil {
		return err
	}
	return c.Print(diff, func() {
		marks := map[task.LineKind]string{task.LineContext: " ", task.LineAdded: "+", task.LineRemoved: "-", task.LineNote: `\`}
		for _, hunk := range diff.Hunks {
			viewed := ""
			if hunk.Viewed {
				viewed = " (viewed)"
			}
			cli.Say(c.Stdout, "%s", strings.TrimSpace("@@ hunk "+hunk.ID+viewed+" @@ "+diff.Lines[hunk.Start].Text))
			for _, line := range diff.Lines[hunk.Start+1 : hunk.End] {
				if line.Cut > 0 {
					line.Text += " … " + task.Count(line.Cut, "more byte")
				}
				cli.Say(c.Stdout, "%5.0d %5.0d %s%s", line.Old, line.New, marks[line.Kind], line.Text)
			}
		}
		switch {
		case diff.Truncated:
			cli.Say(c.Stderr, "The rest is too long to show; `drover diff %s` prints all of it.", args[0])
		case diff.Total == 0:
			cli.Say(c.Stderr, "This change has no lines to show.")
		}
	})
}

func viewedCommand(c *cli.Invocation) *cobra.Command {
	var (
		scope   scopeFlags
		hunks   []string
		cleared bool
	)
	cmd := &cobra.Command{
		Use:   "viewed TASK PATH",
		Short: "Mark a changed file, or some of its hunks, as viewed",
		Args:  cli.Takes(2, 2),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			file, err := scope.file(ctx, client, args)
			if err != nil {
				return err
			}
			marked, err := client.Mark(ctx, task.ID(args[0]), api.Mark{ShownFile: file, Hunks: hunks, Viewed: !cleared})
			if err != nil {
				return err
			}
			return c.Print(marked, func() {
				cli.Say(c.Stdout, "%s: %d of %s viewed", marked.Path, marked.Viewed, task.Count(marked.Hunks, "hunk"))
			})
		}),
	}
	cmd.Flags().StringArrayVar(&hunks, "hunk", nil, "the id of a hunk, from drover review TASK PATH (all of them)")
	cmd.Flags().BoolVar(&cleared, "clear", false, "clear the marks instead")
	scope.add(cmd)
	cli.PerProject(cmd)
	return c.JSONFlag(cmd)
}
