package unattended

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/schedule"
	"drover/convoy/task"
)

// ruleFlags say when a schedule fires.
type ruleFlags struct {
	cron, zone string
	preset     task.Preset
}

func (f *ruleFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.cron, "cron", "", `minute, hour, day, month and weekday, such as "0 7 * * 1-5"`)
	flags.StringVar((*string)(&f.preset.Cadence), "preset", "", "instead of --cron: hourly, daily, weekdays, weekly or monthly")
	flags.StringVar(&f.preset.At, "at", "", "the preset's time of day (07:00)")
	flags.StringVar(&f.preset.On, "on", "", "the preset's weekday (Monday) or day of the month (1)")
	flags.StringVar(&f.zone, "tz", "", "a time zone, such as Europe/Berlin (this computer's)")
}

// apply puts the rule in a plan, in which what is not given stays.
func (f *ruleFlags) apply(cmd *cobra.Command, plan *task.Plan) (err error) {
	given := cmd.Flags().Changed
	switch preset := f.preset != (task.Preset{}); {
	case preset && (given("cron") || f.preset.Cadence == ""), !preset && !given("cron") && plan.Cron == "":
		return task.Refuse(task.CodeInvalid, `Give either --cron, such as "0 7 * * 1-5", or --preset with its --at and --on.`)
	case preset:
		if plan.Cron, err = f.preset.Cron(); err != nil {
			return err
		}
	case given("cron"):
		plan.Cron = f.cron
	}
	if given("tz") {
		plan.Zone = f.zone
	}
	// Here, so that the zone is this shell's and not the engine's.
	rule, err := schedule.Parse(plan.Cron, plan.Zone)
	plan.Zone = rule.Zone
	return err
}

// planFlags are the flags that schedule add and schedule edit share.
type planFlags struct {
	ruleFlags
	turn                    turns.Flags
	given                   task.Plan
	agents, groups, folders []string
	account, template       string
}

func (f *planFlags) add(cmd *cobra.Command) {
	f.ruleFlags.add(cmd)
	flags := cmd.Flags()
	p := &f.given
	flags.StringVar(&p.Name, "name", "", "the schedule's name (the prompt's first line)")
	flags.StringVar(&f.template, "template", "", "begin the prompt with this template")
	flags.StringArrayVar(&p.Repos, "repo", nil, "a folder in the repository (this one); repeat for a convoy")
	flags.StringArrayVar(&f.groups, "group", nil, "the projects that this saved group has now")
	flags.StringArrayVar(&f.folders, "under", nil, "every repository that is under this folder now")
	flags.StringArrayVar(&f.agents, "agent", nil, "the agent's id, or ID:MODEL (the project's default); repeat for a convoy")
	flags.StringVar(&f.account, "account", "", "a named account (the CLI's own sign-in)")
	flags.StringVar(&f.turn.Mode, "mode", "", "what the agent may do, as for drover run")
	flags.StringVar(&f.turn.Model, "model", "", "the model, as the agent names it")
	flags.StringVar(&f.turn.Effort, "effort", "", "the reasoning effort, such as low or high")
	flags.DurationVar(&f.turn.Timeout, "timeout", 0, "the time limit of one attempt (30m)")
	flags.StringVar(&p.Base, "base", "", "the branch to start from (the project's default, or HEAD at the time)")
	flags.StringArrayVar(&p.Checks, "check", nil, "a command that must pass; repeat for more")
	turns.AutopilotFlag(cmd, &p.Autopilot)
	flags.IntVar(&p.Limit, "limit", 0, "how many of a convoy's tasks run at once")
	flags.BoolVar(&p.Fetch, "fetch", false, "start from the base as its remote has it")
	flags.BoolVar(&p.IfChanged, "if-changed", false, "run only if the base has changed since the last good run")
	flags.BoolVar(&p.SkipMissed, "skip-missed", false, "skip the runs missed while asleep, instead of catching up once")
	flags.BoolVar(&p.FileUnchanged, "file-unchanged", false, "discard a task that is ready and changed nothing")
	flags.Int64Var(&p.Budget.Tokens, "budget-tokens", 0, "the most tokens in a calendar month")
	flags.Float64Var(&p.Budget.CostUSD, "budget-usd", 0, "the most reported cost in a calendar month")
}

// applyPlanFlags returns a plan with the given flags and prompt laid over it.
func applyPlanFlags(ctx context.Context, c *cli.Invocation, client *api.Client, cmd *cobra.Command, f *planFlags, p task.Plan, prompt []string) (_ task.Plan, err error) {
	if err := cmp.Or(f.apply(cmd, &p), f.turn.Check(cmd)); err != nil {
		return p, err
	}
	text, err := c.ReadArg(cli.ArgOr(prompt, 0, ""), task.MaxPrompt)
	if err != nil {
		return p, err
	}
	if len(prompt) > 0 || f.template != "" {
		p.Prompt, err = turns.ComposePrompt(ctx, c, client, turns.PromptSources{Template: f.template}, "", text)
	}
	if err != nil {
		return p, err
	}
	err = task.CheckPrompt(p.Prompt)
	if err != nil {
		return p, err
	}
	switch {
	case len(f.given.Repos)+len(f.folders)+len(f.groups) > 0:
		p.Repos, err = cli.CollectRepositories(ctx, client, f.given.Repos, f.folders, f.groups)
	case p.Repos == nil:
		p.Repos, err = cli.AbsolutePaths([]string{"."})
	}
	if err != nil {
		return p, err
	}
	cli.SetIfGiven(cmd, "name", &p.Name, f.given.Name)
	cli.SetIfGiven(cmd, "base", &p.Base, f.given.Base)
	cli.SetIfGiven(cmd, "check", &p.Checks, slices.DeleteFunc(f.given.Checks, func(check string) bool { return check == "" }))
	cli.SetIfGiven(cmd, "autopilot", &p.Autopilot, f.given.Autopilot)
	cli.SetIfGiven(cmd, "limit", &p.Limit, f.given.Limit)
	cli.SetIfGiven(cmd, "fetch", &p.Fetch, f.given.Fetch)
	cli.SetIfGiven(cmd, "if-changed", &p.IfChanged, f.given.IfChanged)
	cli.SetIfGiven(cmd, "skip-missed", &p.SkipMissed, f.given.SkipMissed)
	cli.SetIfGiven(cmd, "file-unchanged", &p.FileUnchanged, f.given.FileUnchanged)
	cli.SetIfGiven(cmd, "budget-tokens", &p.Budget.Tokens, f.given.Budget.Tokens)
	cli.SetIfGiven(cmd, "budget-usd", &p.Budget.CostUSD, f.given.Budget.CostUSD)
	if len(f.agents) > 0 || len(p.Agents) == 0 {
		p.Agents = make([]task.Options, max(1, len(f.agents)))
	}
	for i := range p.Agents {
		o := &p.Agents[i]
		cli.SetIfGiven(cmd, "account", &o.Account, f.account)
		f.turn.Overlay(cmd, o)
	}
	for i, agent := range f.agents {
		p.Agents[i] = turns.WithAgent(p.Agents[i], agent)
	}
	return p, nil
}

func scheduleAddCommand(c *cli.Invocation) *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "add --cron EXPR --agent ID [flags] PROMPT|-",
		Short: "Add a schedule",
		Long:  "Add a schedule, and print its id. A PROMPT of - is read from stdin; with --template it may be left out.",
		Args:  cli.Takes(0, 1),
	}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		plan, err := applyPlanFlags(ctx, c, client, cmd, &f, task.Plan{}, args)
		if err != nil {
			return err
		}
		s, err := client.AddSchedule(ctx, plan)
		if err != nil {
			return err
		}
		return c.Print(s, func() { sayAdded(c, s) })
	})
	f.add(cmd)
	return c.JSONFlag(cmd)
}

func scheduleEditCommand(c *cli.Invocation) *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "edit SCHEDULE [flags] [PROMPT|-]",
		Short: "Change what is given, and keep the rest",
		Long:  "Change what is given, and keep the rest. --fetch=false turns an option off. --agent starts the agents' options afresh.",
		Args:  cli.Takes(1, 2),
	}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		s, err := client.Schedule(ctx, args[0])
		if err != nil {
			return err
		}
		plan, err := applyPlanFlags(ctx, c, client, cmd, &f, s.Plan, args[1:])
		if err != nil {
			return err
		}
		if s, err = client.SetSchedule(ctx, s.ID, plan); err != nil {
			return err
		}
		return c.Print(s, func() { sayWhen(c, s) })
	})
	f.add(cmd)
	return c.JSONFlag(cmd)
}
