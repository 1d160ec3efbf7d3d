package asking

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func grantsCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "grants [TASK]",
		Short: "List what agents may do without asking",
		Long:  "List the grants of every project and open task. With TASK, list its own and those of its project.",
		Args:  cli.Takes(0, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			grants, err := client.Grants(ctx, api.GrantQuery{Task: task.ID(cli.ArgOr(args, 0, ""))})
			if err != nil {
				return err
			}
			return c.Print(grants, func() {
				if len(grants) == 0 {
					cli.Say(c.Stdout, "There are no grants. `drover allow` makes one, with --for-task or --for-project.")
				}
				for _, g := range grants {
					cli.Say(c.Stdout, "%s  %s", g.ID, describeGrant(g))
				}
				if len(grants) > 0 {
					cli.Say(c.Stdout, "Take one back with: drover revoke GRANT")
				}
				cli.Say(c.Stdout, "The hosts and paths that you allowed for a project are among its settings: drover project show")
			})
		}),
	})
}

func revokeCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "revoke GRANT",
		Short: "Take back one grant, so that agents ask again",
		Long:  "Take back a grant of a task or a project. GRANT is its id, which `drover grants` shows.",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			g, err := client.RevokeGrant(ctx, args[0])
			if err != nil {
				return err
			}
			return c.Print(g, func() { cli.Say(c.Stdout, "Revoked for %s", describeGrant(g)) })
		}),
	})
}

func describeGrant(g api.HeldGrant) string {
	holder := "project " + task.OneLine(g.Holder, 60)
	if g.Task != "" {
		holder = "task " + string(g.Task)
	}
	if g.Attempt != 0 {
		holder += ", this turn only"
	}
	return holder + ": " + g.Covers() + cli.QuotedBelow(g.Exact())
}
