package unattended

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func queueSetCommand(c *cli.Invocation) *cobra.Command {
	var asked task.QueueSettings
	var limit int
	var agent, project string
	cmd := &cobra.Command{Use: "set [flags]", Short: "Set the queue's limits and budgets, or print them; 0 is none", Args: cli.Takes(0, 0)}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		return changeQueueSettings(ctx, c, client, func(s *task.QueueSettings) error {
			cli.SetIfGiven(cmd, "per-agent", &s.PerAgent, asked.PerAgent)
			cli.SetIfGiven(cmd, "per-project", &s.PerProject, asked.PerProject)
			cli.SetIfGiven(cmd, "review-limit", &s.ReviewLimit, asked.ReviewLimit)
			cli.SetIfGiven(cmd, "min-free-memory-mb", &s.MinFreeMemoryMB, asked.MinFreeMemoryMB)
			cli.SetIfGiven(cmd, "task-tokens", &s.TaskBudget.Tokens, asked.TaskBudget.Tokens)
			cli.SetIfGiven(cmd, "task-usd", &s.TaskBudget.CostUSD, asked.TaskBudget.CostUSD)
			cli.SetIfGiven(cmd, "day-tokens", &s.DayBudget.Tokens, asked.DayBudget.Tokens)
			cli.SetIfGiven(cmd, "day-usd", &s.DayBudget.CostUSD, asked.DayBudget.CostUSD)
			cli.SetIfGiven(cmd, "keep-awake", &s.KeepAwake, asked.KeepAwake)
			switch {
			case !cmd.Flags().Changed("limit") && agent+project != "":
				return task.Refuse(task.CodeInvalid, "--agent and --project say whose --limit it is; give that too.")
			case agent != "":
				s.AgentLimits = task.With(s.AgentLimits, task.AgentID(agent), limit)
			case project != "":
				p, err := cli.FindOrAddProject(ctx, client, project)
				s.ProjectLimits = task.With(s.ProjectLimits, p.ID, limit)
				return err
			case cmd.Flags().Changed("limit"):
				return client.SetSettings(ctx, api.Settings{Concurrency: limit})
			}
			return nil
		})
	})
	flags := cmd.Flags()
	flags.IntVar(&limit, "limit", 0, "how many turns run at once: in all, or of the --agent or --project")
	flags.StringVar(&agent, "agent", "", "the agent that --limit is for")
	flags.StringVar(&project, "project", "", "the project that --limit is for")
	flags.IntVar(&asked.PerAgent, "per-agent", 0, "the limit of each agent that has none of its own")
	flags.IntVar(&asked.PerProject, "per-project", 0, "the limit of each project that has none of its own")
	flags.IntVar(&asked.ReviewLimit, "review-limit", 0, "hold new tasks while this many results await review")
	flags.IntVar(&asked.MinFreeMemoryMB, "min-free-memory-mb", 0, "start no second turn while less memory is available")
	for name, budget := range map[string]*task.Budget{"task": &asked.TaskBudget, "day": &asked.DayBudget} {
		flags.Int64Var(&budget.Tokens, name+"-tokens", 0, fmt.Sprintf("the budget of each %s, in tokens", name))
		flags.Float64Var(&budget.CostUSD, name+"-usd", 0, fmt.Sprintf("the budget of each %s, in dollars of reported cost", name))
	}
	flags.BoolVar(&asked.KeepAwake, "keep-awake", true, "keep the computer from idle sleep while agents run")
	cmd.MarkFlagsMutuallyExclusive("agent", "project")
	return c.JSONFlag(cmd)
}

func queueFallbackCommand(c *cli.Invocation) *cobra.Command {
	var to task.Login
	var none bool
	cmd := &cobra.Command{
		Use:   "fallback AGENT [--agent ID] [--account NAME] [--none]",
		Short: "Choose who takes over when an agent reaches a usage limit",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			from := task.AgentID(args[0])
			to.Agent = cmp.Or(to.Agent, from)
			if none {
				to = task.Login{}
			}
			return changeQueueSettings(ctx, c, client, func(s *task.QueueSettings) error {
				s.Fallbacks = task.With(s.Fallbacks, from, to)
				return nil
			})
		}),
	}
	cmd.Flags().StringVar((*string)(&to.Agent), "agent", "", "another agent")
	cmd.Flags().StringVar(&to.Account, "account", "", "an API-key account")
	cmd.Flags().BoolVar(&none, "none", false, "wait for the limit to reset instead")
	return c.JSONFlag(cmd)
}

// changeQueueSettings saves a change to the settings, and prints them.
func changeQueueSettings(ctx context.Context, c *cli.Invocation, client *api.Client, change func(*task.QueueSettings) error) error {
	q, err := client.Queue(ctx)
	if err != nil {
		return err
	}
	err = change(&q.Settings)
	if err != nil {
		return err
	}
	err = cmp.Or(q.Settings.TaskBudget.Check(), q.Settings.DayBudget.Check())
	if err != nil {
		return err
	}
	q, err = client.SetQueueSettings(ctx, q.Settings)
	if err != nil {
		return err
	}
	engine, err := client.Settings(ctx)
	if err != nil {
		return err
	}
	s := q.Settings
	return c.Print(struct {
		Limit int `json:"limit"`
		task.QueueSettings
	}{engine.Concurrency, s}, func() {
		limit := func(n int) string {
			if n == 0 {
				return "none"
			}
			return strconv.Itoa(n)
		}
		rows := [][]string{
			{"Limit", limit(engine.Concurrency)}, {"Per agent", limit(s.PerAgent)}, {"Per project", limit(s.PerProject)},
			{"Review limit", limit(s.ReviewLimit)}, {"Free memory, MB", limit(s.MinFreeMemoryMB)}, {"Keep awake", strconv.FormatBool(s.KeepAwake)},
			{"Task budget", s.TaskBudget.String()}, {"Day budget", s.DayBudget.String()},
		}
		for _, id := range slices.Sorted(maps.Keys(s.AgentLimits)) {
			rows = append(rows, []string{"Limit of " + string(id), limit(s.AgentLimits[id])})
		}
		for _, id := range slices.Sorted(maps.Keys(s.ProjectLimits)) {
			rows = append(rows, []string{"Limit of project " + string(id), limit(s.ProjectLimits[id])})
		}
		for _, id := range slices.Sorted(maps.Keys(s.Fallbacks)) {
			rows = append(rows, []string{"Fallback of " + string(id), s.Fallbacks[id].String()})
		}
		cli.Table(c.Stdout, rows)
	})
}
