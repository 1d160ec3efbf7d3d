package tasks

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func listCommand(c *cli.Invocation) *cobra.Command {
	var (
		q       api.TaskQuery
		project string
		states  []string
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List tasks, newest first; flags search and filter all history",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			if q.Limit < 0 {
				return task.Refuse(task.CodeInvalid, "--limit cannot be negative; give a count, or 0 for all.")
			}
			if project != "" {
				found, err := cli.FindProject(ctx, client, project)
				if err != nil {
					return err
				}
				q.Project = found.ID
			}
			for _, state := range states {
				q.States = append(q.States, task.State(state))
			}
			if status, err := client.Status(ctx); err == nil && status.Trouble != "" && !status.Damaged {
				cli.Say(c.Stderr, "%s.", status.Trouble)
			}
			page, err := client.Tasks(ctx, q)
			if err != nil {
				return err
			}
			return c.Print(page.Tasks, func() { printList(c, page, q) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&q.Search, "search", "", "words that must all be in the title, prompts, results, project, branch, agent or id")
	flags.StringVar(&project, "project", "", "only this project: its name, folder or id")
	flags.StringVar((*string)(&q.Agent), "agent", "", "only tasks whose last attempt is this agent's")
	flags.StringSliceVar(&states, "state", nil, "only these states, such as ready,needs_attention")
	flags.IntVar(&q.Limit, "limit", 0, "at most this many tasks")
	return c.JSONFlag(cmd)
}

func printList(c *cli.Invocation, page api.TaskPage, q api.TaskQuery) {
	switch {
	case len(page.Tasks) > 0:
	case strings.TrimSpace(q.Search) != "" || q.Project != "" || q.Agent != "" || q.States != nil:
		cli.Say(c.Stderr, "No task matches. `drover list` with no flags shows them all.")
		return
	default:
		cli.Say(c.Stderr, "No tasks yet. Start one with `drover run`, or see the flow with `drover demo`.")
		return
	}
	rows := [][]string{{"ID", "STATE", "REASON", "AGENT", "PROJECT", "TITLE"}}
	for _, t := range page.Tasks {
		if t.Parent != "" {
			t.Title += " (subtask of " + string(t.Parent) + ")"
		}
		rows = append(rows, []string{string(t.ID), string(t.State), cmp.Or(string(t.Reason), t.Shortfall()), describe.Agent(t.Agent, t.Mode), describe.Projects(t), t.Title})
	}
	cli.Table(c.Stdout, rows)
	if page.Next != "" {
		cli.Say(c.Stderr, "There are more; raise --limit to see them.")
	}
}
