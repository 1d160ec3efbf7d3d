package tasks

import (
	"context"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

// createTask starts a task, and says where it starts and what of the checkout it lacks.
func createTask(ctx context.Context, c *cli.Invocation, client *api.Client, request api.NewTask) (t api.Task, err error) {
	var left api.LeftBehind
	if turns.Attended(c) {
		var attach []string
		if attach, left, err = turns.OfferAbsentFiles(ctx, c, client, request); err != nil {
			return t, err
		}
		request.Attach = append(request.Attach, attach...)
	}
	if t, err = client.CreateTask(ctx, request); err != nil {
		return t, err
	}
	if !turns.Attended(c) {
		// With nobody to ask, the look at the checkout need not hold up the start.
		if _, left, err = turns.OfferAbsentFiles(ctx, c, client, request); err != nil {
			return t, err
		}
	}
	if t.Folder != "" && t.Linked == nil && request.Folder == "" {
		cli.Say(c.Stderr, "Note: the agent starts in %s. `--folder .` starts it at the top.", t.Folder)
	}
	for _, note := range left.Notes {
		cli.Say(c.Stderr, "Note: %s", note)
	}
	if len(left.Offered) > 0 {
		cli.Say(c.Stderr, "Note: Git ignores %s, so the worktree lacks that. `drover project add %s --copy-env` copies it in, and `--copy-env=false` ends this note.",
			task.Names(left.Offered, 5), t.Project)
	}
	return t, nil
}
