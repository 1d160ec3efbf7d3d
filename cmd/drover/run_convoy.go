package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// reach is the flags that say where a prompt goes, and to whom.
type reach struct {
	agents, repos, groups, folders []string
	limit                          int
	canary, preflight, linked      bool
}

func (r *reach) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&r.agents, "agent", nil, "the agent's id, or ID:MODEL (the project's default); repeat for a race")
	flags.StringArrayVar(&r.repos, "repo", nil, "a folder in the repository (this one); repeat for a convoy")
	flags.StringArrayVar(&r.groups, "group", nil, "make a convoy of a saved group of projects")
	flags.StringArrayVar(&r.folders, "under", nil, "make a convoy of every repository under this folder")
	flags.IntVar(&r.limit, "limit", 0, "how many tasks of a convoy run at once")
	flags.BoolVar(&r.canary, "canary", false, "run a convoy's first task alone, and hold the rest until you release them")
	flags.BoolVar(&r.preflight, "preflight", false, "only show each repository's base and state, and the executable")
	flags.BoolVar(&r.linked, "linked", false, "make several --repo flags one task, with one agent and one conversation")
}

func (r *reach) isConvoy() bool {
	return !r.linked && (len(r.agents) > 1 || len(r.repos) > 1 || len(r.groups)+len(r.folders) > 0)
}

// apply checks the flags, and gives a request its repository.
func (r *reach) apply(request *api.NewTask) (err error) {
	switch {
	case r.linked && (len(r.repos) < 2 || len(r.agents) > 1 || len(r.groups)+len(r.folders) > 0 || r.preflight):
		return task.Refuse(task.CodeInvalid, "--linked takes several --repo flags and one --agent, and no --group, --under or --preflight.")
	case !r.isConvoy() && (r.limit != 0 || r.canary):
		return task.Refuse(task.CodeInvalid, "--limit and --canary are for a convoy; give several --repo or --agent flags, a --group or --under.")
	case len(r.repos)+len(r.groups)+len(r.folders) == 0 && request.After == "":
		r.repos = []string{"."}
	}
	if r.repos, err = absolute(r.repos); err != nil {
		return err
	}
	if len(r.repos) > 0 {
		request.Repo = r.repos[0]
	}
	if r.linked {
		request.Linked = r.repos[1:]
	}
	r.folders, err = absolute(r.folders)
	return err
}

// options returns the shared options once for each agent.
func (r *reach) options(shared task.Options) (all []task.Options) {
	for _, agent := range r.agents {
		all = append(all, withAgent(shared, agent))
	}
	if all == nil {
		return []task.Options{shared}
	}
	return all
}

// withAgent lays an ID or an ID:MODEL over some options.
func withAgent(o task.Options, agent string) task.Options {
	id, model, _ := strings.Cut(agent, ":")
	o.Agent, o.Model = task.AgentID(id), cmp.Or(model, o.Model)
	return o
}

func (r *reach) convoy(t api.NewTask) api.NewConvoy {
	request := api.NewConvoy{
		Prompt: t.Prompt, Groups: r.groups, Folders: r.folders, Agents: r.options(t.Options), Limit: r.limit, Canary: r.canary,
		Base: t.Base, Attach: t.Attach, Checks: t.Checks, CheckRetries: t.CheckRetries, Budget: t.Budget, After: t.After, AfterMerge: t.AfterMerge,
		Plan: t.Plan,
	}
	for _, path := range r.repos {
		request.Repos = append(request.Repos, api.ConvoyRepo{Path: path})
	}
	return request
}

func (c *cli) runConvoy(ctx context.Context, client *api.Client, r *reach, t api.NewTask, detach bool) error {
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
		if err := c.print(preflight, func() { printPreflight(c.stdout, preflight) }); err != nil || len(preflight.Frozen.Skipped) == 0 {
			return err
		}
		return errAttention
	}
	return c.launch(ctx, client, preflight, detach)
}

// launch starts what a preflight showed.
func (c *cli) launch(ctx context.Context, client *api.Client, preflight api.Preflight, detach bool) error {
	convoy, err := client.CreateConvoy(ctx, preflight.Frozen)
	if err != nil {
		return err
	}
	printPreflight(c.stderr, preflight)
	say(c.stderr, "Convoy %s has %s.", convoy.ID, task.Count(len(convoy.Members), "task"))
	detail, err := client.Convoy(ctx, convoy.ID, false)
	if err != nil {
		return err
	}
	noticed := map[task.Login]bool{}
	for _, t := range tasksOf(detail) {
		if login := (task.Login{Agent: t.Agent, Account: t.Account}); !noticed[login] {
			noticed[login] = true
			c.showNotice(ctx, client, t)
		}
	}
	if !detach {
		return c.awaitConvoy(ctx, client, detail)
	}
	return c.print(tasksOf(detail), func() {
		for _, id := range convoy.Members {
			say(c.stdout, "%s", id)
		}
	})
}

func printPreflight(w io.Writer, p api.Preflight) {
	rows := [][]string{{"REPOSITORY", "AGENT", "BASE", "STATE"}}
	for _, t := range p.Tasks {
		base, state := fmt.Sprintf("%s %.7s", t.Base.Name, t.Base.Commit), cmp.Or(strings.Join(t.Notes, " "), "Clean")
		if t.Problem != "" {
			base, state = "", "Left out: "+t.Problem
		}
		rows = append(rows, []string{t.Repo, strings.TrimSpace(string(t.Agent) + " " + t.Model), base, state})
	}
	table(w, rows)
	for _, executable := range p.Frozen.Executables {
		say(w, "%s is %s %s", executable.Agent, executable.Path, executable.Version)
	}
}

func tasksOf(d api.ConvoyDetail) []api.Task {
	tasks := make([]api.Task, len(d.Results))
	for i, result := range d.Results {
		tasks[i] = result.Task
	}
	return tasks
}

// awaitConvoy waits for every task that is not held behind a canary.
func (c *cli) awaitConvoy(ctx context.Context, client *api.Client, d api.ConvoyDetail) (err error) {
	defer c.announceAsks(ctx, client, d.Members...)()
	id := d.ID
	for at := 0; at < len(d.Members) && err == nil && (at == 0 || !d.Held()); at++ {
		err = surviving(ctx, client, d.Members[at], func(client *api.Client) error {
			t, err := client.Wait(ctx, d.Members[at])
			if err != nil {
				return err
			}
			say(c.stderr, "[%d/%d] %s %s: %s", at+1, len(d.Members), filepath.Base(t.Repo), agentAndModel(t), headline(t))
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
	if err == nil {
		err = c.print(tasksOf(d), func() { printResults(c.stdout, d) })
	}
	if err != nil {
		return err
	}
	if next := nextConvoyCommand(d); next != "" {
		say(c.stderr, "Next: %s", next)
	}
	if len(d.Skipped) > 0 {
		return errAttention
	}
	return verdictOf(tasksOf(d)...)
}
