package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// perProject are the commands that can be about one project of a linked task.
var perProject = []string{
	"diff", "review", "viewed", "comment add", "revert", "checkpoints", "rewind", "undo",
	"update", "resolve", "push", "pr open", "pr show", "pr fix", "open", "service start",
}

// addProjectFlags gives those commands --repo, which turns their TASK into TASK@PROJECT.
func addProjectFlags(root *cobra.Command) {
	for _, path := range perProject {
		cmd, _, _ := root.Find(strings.Fields(path))
		run, repo := cmd.RunE, cmd.Flags().String("repo", "", "one project of a linked task, by its name or its folder")
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if *repo != "" {
				args[0] = string(task.ID(args[0]).In(projectName(*repo)))
			}
			return run(cmd, args)
		}
	}
}

// projectName spells a folder as the engine knows it. No project's name has a dot or a slash.
func projectName(given string) string {
	if !strings.ContainsAny(given, `./\`) {
		return given
	}
	path, _ := filepath.Abs(given)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return given
}

// reviewEach returns the review of a task, or of every project of a linked one if none is chosen.
func (f *scopeFlags) reviewEach(ctx context.Context, client *api.Client, id task.ID) (reviews []task.Review, err error) {
	t, err := client.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	ids := []task.ID{id}
	if _, chosen := id.Split(); chosen == "" && t.Linked != nil {
		ids = nil
		for _, part := range t.Linked {
			ids = append(ids, t.ID.In(part.Name))
		}
	}
	for _, id := range ids {
		r, err := f.review(ctx, client, string(id))
		if err != nil {
			return nil, err
		}
		reviews = append(reviews, r)
	}
	return reviews, nil
}

func (c *cli) printReviews(reviews []task.Review) error {
	if len(reviews) == 1 {
		return c.print(reviews[0], func() { c.printReview(reviews[0]) })
	}
	return c.print(reviews, func() {
		for i, r := range reviews {
			if i > 0 {
				say(c.stdout, "")
			}
			say(c.stdout, "== %s", r.Workspace)
			c.printReview(r)
		}
	})
}

// projectsOf names a task's projects, for a list.
func projectsOf(t api.Task) string {
	if t.Linked == nil {
		return filepath.Base(t.Repo)
	}
	return t.LinkedNames()
}
