package tasks

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

// targetFlags are the flags that say where a prompt goes, and to whom.
type targetFlags struct {
	agents, repos, groups, folders []string
	limit                          int
	canary, preflight, linked      bool
}

func (r *targetFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&r.agents, "agent", nil, "the agent's id, or ID:MODEL (the project's default, or the only one installed); repeat for a race")
	flags.StringArrayVar(&r.repos, "repo", nil, "a folder in the repository, where the agent starts (this one); repeat for a convoy")
	flags.StringArrayVar(&r.groups, "group", nil, "make a convoy of a saved group of projects")
	flags.StringArrayVar(&r.folders, "under", nil, "make a convoy of every repository under this folder")
	flags.IntVar(&r.limit, "limit", 0, "how many tasks of a convoy run at once")
	flags.BoolVar(&r.canary, "canary", false, "run a convoy's first task alone, and hold the rest until you release them, or it passes on autopilot")
	flags.BoolVar(&r.preflight, "preflight", false, "only show each repository's base and state, and the executable")
	flags.BoolVar(&r.linked, "linked", false, "make several --repo flags one task, with one agent and one conversation")
}

func (r *targetFlags) isConvoy() bool {
	return !r.linked && (len(r.agents) > 1 || len(r.repos) > 1 || len(r.groups)+len(r.folders) > 0)
}

// apply checks the flags, and gives a request its repository.
func (r *targetFlags) apply(request *api.NewTask) (err error) {
	switch {
	case r.linked && (len(r.repos) < 2 || len(r.agents) > 1 || len(r.groups)+len(r.folders) > 0 || r.preflight):
		return task.Refuse(task.CodeInvalid, "--linked takes several --repo flags and one --agent, and no --group, --under or --preflight.")
	case !r.isConvoy() && (r.limit != 0 || r.canary):
		return task.Refuse(task.CodeInvalid, "--limit and --canary are for a convoy; give several --repo or --agent flags, a --group or --under.")
	case len(r.repos)+len(r.groups)+len(r.folders) == 0 && request.After == "":
		r.repos = []string{"."}
	}
	if r.repos, err = cli.AbsolutePaths(r.repos); err != nil {
		return err
	}
	if len(r.repos) > 0 {
		request.Repo = r.repos[0]
	}
	if r.linked {
		request.Linked = r.repos[1:]
	}
	r.folders, err = cli.AbsolutePaths(r.folders)
	return err
}

// options returns the shared options once for each agent.
func (r *targetFlags) options(shared task.Options) (all []task.Options) {
	for _, agent := range r.agents {
		all = append(all, turns.WithAgent(shared, agent))
	}
	if all == nil {
		return []task.Options{shared}
	}
	return all
}

func (r *targetFlags) convoy(t api.NewTask) api.NewConvoy {
	request := api.NewConvoy{
		Prompt: t.Prompt, Groups: r.groups, Folders: r.folders, Agents: r.options(t.Options), Limit: r.limit, Canary: r.canary,
		Base: t.Base, Folder: t.Folder, Attach: t.Attach, Checks: t.Checks, CheckRetries: t.CheckRetries, Budget: t.Budget, After: t.After, AfterAlso: t.AfterAlso, AfterMerge: t.AfterMerge,
		Plan: t.Plan, Autopilot: t.Autopilot,
	}
	for _, path := range r.repos {
		request.Repos = append(request.Repos, api.ConvoyRepo{Path: path})
	}
	return request
}

func runConvoy(ctx context.Context, c *cli.Invocation, client *api.Client, r *targetFlags, t api.NewTask, detach bool) error {
	if t.Draft {
		return task.Refuse(task.CodeInvalid, "A convoy cannot be a draft; --preflight shows it without starting it.")
	}
	if len(r.repos)+len(r.groups)+len(r.folders) == 0 {
		before, err := client.Task(ctx, t.After)
		if err != nil {
			return err
		}
		r.repos = []string{before.Repo}
	}
	preflight, err := client.Preflight(ctx, r.convoy(t))
	if err != nil {
		return err
	}
	for _, planned := range preflight.Tasks {
		if planned.NoRepository && slices.Contains(r.repos, planned.Repo) {
			return task.Refuse(task.CodeInvalid, "%s", planned.Problem)
		}
	}
	if r.preflight {
		if err := c.Print(preflight, func() { describe.PrintPreflight(c.Stdout, preflight) }); err != nil || len(preflight.Frozen.Skipped) == 0 {
			return err
		}
		return cli.ErrAttention
	}
	return turns.StartConvoy(ctx, c, client, preflight, detach)
}
