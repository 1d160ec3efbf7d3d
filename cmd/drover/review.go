package main

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// scopeFlags choose the changes that a command is about.
type scopeFlags struct {
	query       api.ReviewQuery
	sinceReview bool
}

func (f *scopeFlags) add(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().IntVar(&f.query.Attempt, "attempt", 0, "only what this attempt changed")
	cmd.Flags().BoolVar(&f.sinceReview, "since-review", false, "only what changed since your last review")
	cmd.Flags().BoolVarP(&f.query.IgnoreWhitespace, "ignore-whitespace", "w", false, "leave out changes to white space")
	return cmd
}

func (f *scopeFlags) review(ctx context.Context, client *api.Client, id string) (task.Review, error) {
	if f.sinceReview {
		f.query.Scope = task.ScopeSinceReview
	}
	return client.Review(ctx, task.ID(id), f.query)
}

// findFile returns the changed file that has a name, now or before a rename. For
// any other name it returns a file with only its path.
func findFile(r task.Review, name string) (file api.ShownFile, changed bool) {
	name = path.Clean(filepath.ToSlash(name))
	for _, matches := range []func(task.ReviewFile) bool{
		func(f task.ReviewFile) bool { return f.Path == name }, func(f task.ReviewFile) bool { return f.OldPath == name },
	} {
		if at := slices.IndexFunc(r.Files, matches); at >= 0 {
			return api.Shown(r.View, r.Files[at].FileChange), true
		}
	}
	return api.ShownFile{View: r.View, Path: name}, false
}

// file returns the changed file that the arguments TASK and PATH name.
func (f *scopeFlags) file(ctx context.Context, client *api.Client, args []string) (api.ShownFile, error) {
	r, err := f.review(ctx, client, args[0])
	if err != nil {
		return api.ShownFile{}, err
	}
	file, changed := findFile(r, args[1])
	if !changed {
		err = task.Refuse(task.CodeNotFound, "%s is not among these changes; `drover review %s` lists them, with paths from the top of the repository.", args[1], args[0])
	}
	return file, err
}

func (c *cli) reviewCommand() *cobra.Command {
	var (
		scope  scopeFlags
		finish bool
	)
	cmd := &cobra.Command{
		Use:   "review TASK [PATH]",
		Short: "List a task's changed files with their flags, or show the hunks of one",
		Args:  takes(1, 2),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if len(args) == 2 && finish {
				return task.Refuse(task.CodeInvalid, "--finish is about all files; leave out the path, or use `drover viewed`.")
			}
			if len(args) == 2 {
				return c.showHunks(ctx, client, &scope, args)
			}
			reviews, err := scope.reviewEach(ctx, client, task.ID(args[0]))
			for _, r := range reviews {
				if err == nil && finish {
					err = client.FinishReview(ctx, task.ID(args[0]).In(r.Workspace), r.View)
				}
			}
			if err != nil {
				return err
			}
			return c.printReviews(reviews)
		}),
	}
	cmd.Flags().BoolVar(&finish, "finish", false, "record that you have read it all: releases a held task, and starts --since-review from here")
	return c.jsonFlag(scope.add(cmd))
}

func (c *cli) printReview(r task.Review) {
	say(c.stdout, "%s · %d of %s viewed", describeStat(r.Stat), r.Viewed, task.Count(r.Hunks, "hunk"))
	if r.Edited {
		say(c.stdout, "%s", editedNote)
	}
	var files, flags [][]string
	for _, f := range r.Files {
		name, size, notes := task.VisibleName(f.Path), fmt.Sprintf("+%d -%d", f.Added, f.Removed), f.Fold.Label()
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
			say(c.stdout, "")
			table(c.stdout, rows)
		}
	}
	c.printLeftOut(r.LeftOut)
}

func (c *cli) printLeftOut(left task.LeftOut) {
	const most = 20
	if left.Files == 0 {
		return
	}
	say(c.stdout, "\nGit ignores these or leaves them out, so they will not land:")
	unnamed := left.Files
	for _, entry := range left.Entries[:min(len(left.Entries), most)] {
		say(c.stdout, "  %s", entry)
		unnamed -= entry.Files
	}
	if unnamed > 0 {
		say(c.stdout, "  and %s", task.Count(unnamed, "more file"))
	}
}

func (c *cli) showHunks(ctx context.Context, client *api.Client, scope *scopeFlags, args []string) error {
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
	return c.print(diff, func() {
		marks := map[task.LineKind]string{task.LineContext: " ", task.LineAdded: "+", task.LineRemoved: "-", task.LineNote: `\`}
		for _, hunk := range diff.Hunks {
			viewed := ""
			if hunk.Viewed {
				viewed = " (viewed)"
			}
			say(c.stdout, "%s", strings.TrimSpace("@@ hunk "+hunk.ID+viewed+" @@ "+diff.Lines[hunk.Start].Text))
			for _, line := range diff.Lines[hunk.Start+1 : hunk.End] {
				if line.Cut > 0 {
					line.Text += " … " + task.Count(line.Cut, "more byte")
				}
				say(c.stdout, "%5.0d %5.0d %s%s", line.Old, line.New, marks[line.Kind], line.Text)
			}
		}
		switch {
		case diff.Truncated:
			say(c.stderr, "The rest is too long to show; `drover diff %s` prints all of it.", args[0])
		case diff.Total == 0:
			say(c.stderr, "This change has no lines to show.")
		}
	})
}

func (c *cli) viewedCommand() *cobra.Command {
	var (
		scope   scopeFlags
		hunks   []string
		cleared bool
	)
	cmd := &cobra.Command{
		Use:   "viewed TASK PATH",
		Short: "Mark a changed file, or some of its hunks, as viewed",
		Args:  takes(2, 2),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			file, err := scope.file(ctx, client, args)
			if err != nil {
				return err
			}
			marked, err := client.Mark(ctx, task.ID(args[0]), api.Mark{ShownFile: file, Hunks: hunks, Viewed: !cleared})
			if err != nil {
				return err
			}
			return c.print(marked, func() {
				say(c.stdout, "%s: %d of %s viewed", marked.Path, marked.Viewed, task.Count(marked.Hunks, "hunk"))
			})
		}),
	}
	cmd.Flags().StringArrayVar(&hunks, "hunk", nil, "the id of a hunk, from drover review TASK PATH (all of them)")
	cmd.Flags().BoolVar(&cleared, "clear", false, "clear the marks instead")
	return c.jsonFlag(scope.add(cmd))
}
