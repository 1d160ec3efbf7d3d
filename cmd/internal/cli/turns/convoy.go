package turns

import (
	"context"
	"fmt"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

// StartConvoy starts what a preflight showed.
func StartConvoy(ctx context.Context, c *cli.Invocation, client *api.Client, preflight api.Preflight, detach bool) error {
	convoy, err := client.CreateConvoy(ctx, preflight.Frozen)
	if err != nil {
		return err
	}
	describe.PrintPreflight(c.Stderr, preflight)
	cli.Say(c.Stderr, "Convoy %s has %s.", convoy.ID, task.Count(len(convoy.Members), "task"))
	detail, err := client.Convoy(ctx, convoy.ID, false)
	if err != nil {
		return err
	}
	ShowNotices(ctx, c, client, tasksOf(detail))
	if !detach {
		return AwaitConvoy(ctx, c, client, detail)
	}
	return c.Print(tasksOf(detail), func() {
		for _, id := range convoy.Members {
			cli.Say(c.Stdout, "%s", id)
		}
	})
}

// ShowNotices is [ShowNotice] for each login that some tasks use.
func ShowNotices(ctx context.Context, c *cli.Invocation, client *api.Client, tasks []api.Task) {
	noticed := map[task.Login]bool{}
	for _, t := range tasks {
		if login := (task.Login{Agent: t.Agent, Account: t.Account}); !noticed[login] {
			noticed[login] = true
			ShowNotice(ctx, c, client, t)
		}
	}
}

func tasksOf(d api.ConvoyDetail) []api.Task {
	tasks := make([]api.Task, len(d.Results))
	for i, result := range d.Results {
		tasks[i] = result.Task
	}
	return tasks
}

// AwaitConvoy waits for every task that is not held behind a canary.
func AwaitConvoy(ctx context.Context, c *cli.Invocation, client *api.Client, d api.ConvoyDetail) (err error) {
	stop := AnnounceAsks(ctx, c, client, d.Members...)
	defer stop()
	id := d.ID
	for at := 0; at < len(d.Members) && err == nil && (at == 0 || !d.Held()); at++ {
		err = cli.WaitAcrossRestart(ctx, client, d.Members[at], func(client *api.Client) error {
			t, err := client.Wait(ctx, d.Members[at])
			if err != nil {
				return err
			}
			cli.Say(c.Stderr, "[%d/%d] %s %s: %s", at+1, len(d.Members), task.ProjectName(t.Repo), describe.AgentAndModel(t), describe.Headline(t))
			if d.Held() || at == len(d.Members)-1 {
				now, err := client.Convoy(ctx, id, false)
				if err == nil {
					d = now
				}
				return err
			}
			return nil
		})
	}
	if ctx.Err() != nil {
		return fmt.Errorf("no longer waiting, but convoy %[1]s goes on; `drover convoy wait %[1]s` waits again, and `drover convoy stop %[1]s` ends it", id)
	}
	if err != nil {
		return err
	}
	err = c.Print(tasksOf(d), func() { describe.PrintConvoy(c.Stdout, d) })
	if err != nil {
		return err
	}
	if next := describe.NextConvoyCommand(d); next != "" {
		cli.Say(c.Stderr, "Next: %s", next)
	}
	if len(d.Skipped) > 0 {
		return cli.ErrAttention
	}
	return cli.RequireReady(tasksOf(d)...)
}
