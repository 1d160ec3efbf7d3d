package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) listCommand() *cobra.Command {
	var (
		q       api.TaskQuery
		project string
		states  []string
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List tasks, newest first; flags search and filter all history",
		Args:  takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			if q.Limit < 0 {
				return task.Refuse(task.CodeInvalid, "--limit cannot be negative; give a count, or 0 for all.")
			}
			if project != "" {
				found, err := resolveProject(ctx, client, project, projectAround)
				if err != nil {
					return err
				}
				q.Project = found.ID
			}
			for _, state := range states {
				q.States = append(q.States, task.State(state))
			}
			if status, err := client.Status(ctx); err == nil && status.Trouble != "" && !status.Damaged {
				say(c.stderr, "%s.", status.Trouble)
			}
			page, err := client.Tasks(ctx, q)
			if err != nil {
				return err
			}
			return c.print(page.Tasks, func() { c.printList(page, q) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&q.Search, "search", "", "words that must all be in the title, prompts, results, project, branch, agent or id")
	flags.StringVar(&project, "project", "", "only this project: its name, folder or id")
	flags.StringVar((*string)(&q.Agent), "agent", "", "only tasks whose last attempt is this agent's")
	flags.StringSliceVar(&states, "state", nil, "only these states, such as ready,needs_attention")
	flags.IntVar(&q.Limit, "limit", 0, "at most this many tasks")
	return c.jsonFlag(cmd)
}

// projectAround returns the innermost project that holds a folder. Listing never adds one.
func projectAround(path string, projects []task.Project) (task.Project, error) {
	folder, err := filepath.EvalSymlinks(path)
	for ; err == nil && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if at := slices.IndexFunc(projects, func(p task.Project) bool { return p.Path == folder }); at >= 0 {
			return projects[at], nil
		}
	}
	return task.Project{}, task.Refuse(task.CodeNotFound, "%s is in no project; `drover project list` shows them.", path)
}

func (c *cli) printList(page api.TaskPage, q api.TaskQuery) {
	switch {
	case len(page.Tasks) > 0:
	case strings.TrimSpace(q.Search) != "" || q.Project != "" || q.Agent != "" || q.States != nil:
		say(c.stderr, "No task matches. `drover list` with no flags shows them all.")
		return
	default:
		say(c.stderr, "No tasks yet. Start one with `drover run`, or see the flow with `drover demo`.")
		return
	}
	rows := [][]string{{"ID", "STATE", "REASON", "AGENT", "PROJECT", "TITLE"}}
	for _, t := range page.Tasks {
		if t.Parent != "" {
			t.Title += " (subtask of " + string(t.Parent) + ")"
		}
		rows = append(rows, []string{string(t.ID), string(t.State), cmp.Or(string(t.Reason), t.Shortfall()), marked(t.Agent, t.Mode), projectsOf(t), t.Title})
	}
	table(c.stdout, rows)
	if page.Next != "" {
		say(c.stderr, "There are more; raise --limit to see them.")
	}
}
