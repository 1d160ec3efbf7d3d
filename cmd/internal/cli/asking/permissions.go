package asking

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func allowCommand(c *cli.Invocation) *cobra.Command {
	var forTask, forProject bool
	var prefixes []string
	cmd := &cobra.Command{
		Use:   "allow TASK [REQUEST...]",
		Short: "Allow what an agent asks to do",
		Long: "Allow a permission request once. REQUEST is its number, which may be left out when there is only one.\n" +
			"If the turn ended because nobody answered, allow exactly that operation for one more attempt, and continue.",
		Args: cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			ruling := api.Ruling{Choice: task.AllowOnce, Prefixes: prefixes}
			if forProject {
				ruling.Choice = task.AllowForProject
			} else if forTask || len(prefixes) > 0 {
				ruling.Choice = task.AllowForTask
			}
			return decide(ctx, c, client, args, ruling)
		}),
	}
	cmd.Flags().BoolVar(&forTask, "for-task", false, "also allow exactly this from now on, in this task")
	cmd.Flags().BoolVar(&forProject, "for-project", false, "also allow exactly this from now on, in every task of the project")
	cmd.Flags().StringArrayVar(&prefixes, "prefix", nil, "also allow commands that start with these words, in this task or with --for-project; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("for-task", "for-project")
	return c.JSONFlag(cmd)
}

func denyCommand(c *cli.Invocation) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "deny TASK [REQUEST...]",
		Short: "Deny what an agent asks to do",
		Long:  "Deny a permission request. The turn goes on, and can still be ready.",
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			return decide(ctx, c, client, args, api.Ruling{Choice: task.Deny, Reason: reason})
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "tell the agent why, or what to do instead")
	return c.JSONFlag(cmd)
}

func decide(ctx context.Context, c *cli.Invocation, client *api.Client, args []string, ruling api.Ruling) error {
	for _, arg := range args[1:] {
		number, err := strconv.Atoi(arg)
		if err != nil {
			return task.Refuse(task.CodeInvalid, "%q is not the number of a request; `drover show %s` lists them. The reason for a denial goes after --reason.", arg, args[0])
		}
		ruling.Numbers = append(ruling.Numbers, number)
	}
	before, err := client.Task(ctx, task.ID(args[0]))
	if err != nil {
		return err
	}
	// Pinned, so that what is printed is what was decided.
	if undecided := describe.DecidableRequests(before.Task); len(ruling.Numbers) == 0 && len(undecided) == 1 {
		ruling.Numbers = []int{undecided[0].Number}
	}
	t, err := client.Decide(ctx, before.ID, ruling)
	if err != nil {
		return err
	}
	verb := map[task.Choice]string{
		task.AllowOnce: "Allowed", task.AllowForTask: "Allowed for this task", task.AllowForProject: "Allowed for this project", task.Deny: "Denied",
	}[ruling.Choice]
	var lines []string
	for _, p := range before.Requests {
		if !slices.Contains(ruling.Numbers, p.Number) {
			continue
		}
		if len(ruling.Prefixes) == 0 {
			lines = append(lines, verb+": "+p.Wish()+cli.QuotedBelow(p.Exact()))
		} else {
			lines = append(lines, verb+": "+p.Wish()+", and later ones that start with"+cli.QuotedBelow(strings.Join(ruling.Prefixes, "\n")))
		}
	}
	if len(t.FollowUps) > len(before.FollowUps) && ruling.Reason != "" {
		lines = append(lines, "This agent takes no message during a turn, so it gets your reason when the turn ends.")
	}
	return printResponse(c, before.Task, t, strings.Join(lines, "\n"))
}

func permissionsCommand(c *cli.Invocation) *cobra.Command {
	var attended, unattended time.Duration
	var revoke string
	cmd := &cobra.Command{
		Use:   "permissions",
		Short: "Show or set how long permission requests wait, or take back a task's grants",
		Args:  cli.Takes(0, 0),
	}
	flags := cmd.Flags()
	flags.DurationVar(&attended, "wait", 0, "how long a request waits when a window or a terminal shows it")
	flags.DurationVar(&unattended, "unattended-wait", 0, "how long it waits otherwise, as in a script")
	flags.StringVar(&revoke, "revoke", "", "have this task ask again for all that it was allowed")
	cmd.MarkFlagsMutuallyExclusive("revoke", "wait")
	cmd.MarkFlagsMutuallyExclusive("revoke", "unattended-wait")
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		if flags.Changed("revoke") {
			t, err := client.RevokeGrants(ctx, task.ID(revoke))
			if err != nil {
				return err
			}
			return c.Print(t, func() { cli.Say(c.Stdout, "Task %s has no grants now.", t.ID) })
		}
		waits, err := client.Waits(ctx)
		stored := waits
		cli.SetIfGiven(cmd, "wait", &waits.AttendedSeconds, attended.Seconds())
		cli.SetIfGiven(cmd, "unattended-wait", &waits.UnattendedSeconds, unattended.Seconds())
		if err != nil {
			return err
		}
		if waits != stored {
			waits, err = client.SetWaits(ctx, waits)
			if err != nil {
				return err
			}
		}
		return c.Print(waits, func() {
			cli.Say(c.Stdout, "A permission request is denied after %s when a window or a terminal shows it, and otherwise after %s.", waits.For(true), waits.For(false))
		})
	})
	return c.JSONFlag(cmd)
}
