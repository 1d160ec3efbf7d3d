package review

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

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
	at := slices.IndexFunc(r.Files, func(f task.ReviewFile) bool { return f.Path == name })
	if at < 0 {
		at = slices.IndexFunc(r.Files, func(f task.ReviewFile) bool { return f.OldPath == name })
	}
	if at >= 0 {
		return api.Shown(r.View, r.Files[at].FileChange), true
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
