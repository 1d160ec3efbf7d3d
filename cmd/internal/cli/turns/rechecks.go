package turns

import (
	"context"
	"sync"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// ReportRechecks says on stderr when a merge or a push has to wait, and for what, until stop is called.
func ReportRechecks(ctx context.Context, c *cli.Invocation, client *api.Client, prefixes ...task.ID) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	// Errors are dropped here, because the call that this goes with reports them.
	reporting.Go(func() {
		var ids []task.ID
		for _, prefix := range prefixes {
			if t, err := client.Task(ctx, prefix); err == nil {
				ids = append(ids, t.ID)
			}
		}
		if ids == nil {
			return
		}
		updates, err := client.Follow(ctx, false, ids...)
		if err != nil {
			return
		}
		defer updates.Close()
		printRechecks(c, updates, len(ids) > 1)
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}

func printRechecks(c *cli.Invocation, updates *api.Updates, several bool) {
	last := map[task.ID]api.Task{}
	for update, err := updates.Next(); err == nil; update, err = updates.Next() {
		t := update.Task
		if t == nil {
			continue
		}
		name := ""
		if several {
			name = string(t.ID) + ": "
		}
		if t.Rechecking != "" && t.Rechecking != last[t.ID].Rechecking {
			cli.Say(c.Stderr, "%s%s They run first, in a clean worktree.", name, t.Rechecking)
		}
		if t.Rechecking != "" && t.Command != "" && t.Activity != last[t.ID].Activity {
			cli.Say(c.Stderr, "%s%s", name, t.Activity)
		}
		if t.MergeQueue.Pending() && t.MergeQueue.Behind && !last[t.ID].MergeQueue.Pending() && !several {
			cli.Say(c.Stderr, "Waiting for the tasks that are ahead in the merge queue.")
		}
		last[t.ID] = *t
	}
}

// UnprovenHelp describes the flag --unproven of every command that lands work.
const UnprovenHelp = "accept work that is not ready, checked or reviewed, and run no check first"
