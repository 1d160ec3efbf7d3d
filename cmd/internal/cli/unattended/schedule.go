package unattended

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/schedule"
	"drover/convoy/task"
)

func scheduleCommand(c *cli.Invocation) *cobra.Command {
	list := cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error { return listSchedules(ctx, c, client) })
	cmd := &cobra.Command{
		Use:   "schedule",
		Short: "Start a task or a convoy again and again, by the calendar",
		Long:  "Start a task or a convoy again and again, by the calendar. A SCHEDULE is a name, an id or a unique prefix of one.",
		Args:  cobra.NoArgs,
		RunE:  list,
	}
	cmd.AddCommand(
		scheduleAddCommand(c), scheduleEditCommand(c), scheduleRunCommand(c), scheduleNextCommand(c),
		c.JSONFlag(&cobra.Command{Use: "list", Short: "List the schedules", Args: cli.Takes(0, 0), RunE: list}),
		oneScheduleCommand(c, "show", "Show a schedule, its next five runs and its history", (*api.Client).Schedule, showSchedule),
		oneScheduleCommand(c, "pause", "Stop further runs", (*api.Client).PauseSchedule, sayWhen),
		oneScheduleCommand(c, "resume", "Go on from now, without catching up", (*api.Client).ResumeSchedule, sayWhen),
		oneScheduleCommand(c, "duplicate", "Make a paused copy", (*api.Client).DuplicateSchedule, sayAdded),
		oneScheduleCommand(c, "remove", "Forget a schedule; its tasks stay", (*api.Client).RemoveSchedule, func(c *cli.Invocation, s api.Schedule) {
			cli.Say(c.Stdout, "Removed %s. Its tasks stay.", s.Name)
		}),
	)
	return c.JSONFlag(cmd)
}

func oneScheduleCommand(c *cli.Invocation, verb, short string, call func(*api.Client, context.Context, string) (api.Schedule, error), asText func(*cli.Invocation, api.Schedule)) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: verb + " SCHEDULE", Short: short, Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			s, err := call(client, ctx, args[0])
			if err != nil {
				return err
			}
			return c.Print(s, func() { asText(c, s) })
		}),
	})
}

const minuteLayout = "Mon 2006-01-02 15:04"

func nextRunOf(s api.Schedule) string {
	if len(s.Next) == 0 {
		return "paused"
	}
	return s.Next[0].Format(minuteLayout)
}

func sayWhen(c *cli.Invocation, s api.Schedule) {
	next := "It is paused; `drover schedule resume " + s.ID + "` starts it"
	if !s.Paused {
		next = "Next run: " + nextRunOf(s)
	}
	cli.Say(c.Stderr, "%s: %s. %s.", s.Name, s.Words, next)
}

func sayAdded(c *cli.Invocation, s api.Schedule) {
	cli.Say(c.Stdout, "%s", s.ID)
	sayWhen(c, s)
}

func listSchedules(ctx context.Context, c *cli.Invocation, client *api.Client) error {
	schedules, err := client.Schedules(ctx)
	if err != nil {
		return err
	}
	return c.Print(schedules, func() {
		if len(schedules) == 0 {
			cli.Say(c.Stderr, "There are no schedules; `drover schedule add --help` shows how to add one.")
			return
		}
		rows := [][]string{{"ID", "NAME", "WHEN", "NEXT", "LAST"}}
		for _, s := range schedules {
			last := "-"
			if len(s.Runs) > 0 {
				last = s.Runs[0].State.Label()
			}
			name := task.OneLine(s.Name, 40)
			if slices.ContainsFunc(s.Agents, func(o task.Options) bool { return o.Mode == task.ModeFullUnconfined }) {
				name += " (unconfined)"
			}
			rows = append(rows, []string{s.ID, name, s.Words, nextRunOf(s), last})
		}
		cli.Table(c.Stdout, rows)
		for _, s := range schedules {
			if s.Trouble != "" {
				cli.Say(c.Stderr, "%s: %s", s.Name, s.Trouble)
			}
		}
	})
}

func showSchedule(c *cli.Invocation, s api.Schedule) {
	rows := [][]string{{"Schedule", s.ID + " " + s.Name}, {"When", s.Words + " · " + s.Cron}}
	add := func(name, value string, applies bool) {
		if applies {
			rows = append(rows, []string{name, value})
		}
	}
	add("Paused", cmp.Or(s.Trouble, "yes"), s.Paused)
	for _, at := range s.Next {
		add("Next", at.Format(minuteLayout), true)
	}
	for _, repo := range s.Repos {
		add("Repository", repo, true)
	}
	for _, o := range s.Agents {
		add("Agent", strings.Join([]string{cmp.Or(o.Login().String(), "the project's default"), o.Model, o.Effort, string(o.Mode)}, " "), true)
	}
	add("Base", s.Base, s.Base != "")
	add("Checks", strings.Join(s.Checks, " · "), len(s.Checks) > 0)
	add("Limit", strconv.Itoa(s.Limit)+" at once", s.Limit > 0)
	if s.Autopilot != nil {
		add("Autopilot", describe.OnOrOff(*s.Autopilot), true)
	}
	add("Option", "fetch the base first", s.Fetch)
	add("Option", "run only if the base has changed", s.IfChanged)
	add("Option", "skip missed runs", s.SkipMissed)
	add("Option", "file away a run with no changes", s.FileUnchanged)
	if s.Allowance != nil {
		add("This month", s.Allowance.String(), true)
	}
	cli.Table(c.Stdout, rows)
	cli.Say(c.Stdout, "\n%s", strings.TrimSpace(s.Prompt))
	if len(s.Runs) > 0 {
		rows = [][]string{{}, {"DUE", "OUTCOME", "TASK OR CONVOY", "NOTE"}}
		for _, run := range s.Runs {
			rows = append(rows, []string{run.Due.Format(minuteLayout), run.State.Label(), cmp.Or(string(run.Task), string(run.Convoy), "-"), run.Remark()})
		}
		cli.Table(c.Stdout, rows)
	}
}

func scheduleRunCommand(c *cli.Invocation) *cobra.Command {
	var detach bool
	cmd := &cobra.Command{
		Use:   "run SCHEDULE",
		Short: "Make a run now, and wait for it to end",
		Long:  "Make a run now, even if the schedule is paused or its base has not changed, and wait for it to end.\n" + cli.ExitHelp,
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			run, err := client.RunSchedule(ctx, args[0])
			if err != nil {
				return err
			}
			if !detach && run.State == task.RunRunning {
				cli.Say(c.Stderr, "Run %d has started.", run.Number)
				run, err = awaitRun(ctx, client, args[0], run)
				if err != nil && ctx.Err() != nil {
					return errors.New("no longer waiting, but the run goes on; `drover schedule show` tells how it ends")
				}
				if err != nil {
					return err
				}
			}
			err = c.Print(run, func() {
				if id := cmp.Or(string(run.Task), string(run.Convoy)); id != "" {
					cli.Say(c.Stdout, "%s", id)
				}
			})
			cli.Say(c.Stderr, "%s", strings.TrimSpace(run.State.Label()+". "+run.Reason))
			if err == nil && (run.State == task.RunFailed || run.State == task.RunStopped) {
				return cli.ErrAttention
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&detach, "detach", false, "return once the run has started")
	return c.JSONFlag(cmd)
}

func awaitRun(ctx context.Context, client *api.Client, name string, run task.Run) (task.Run, error) {
	updates, err := client.Updates(ctx)
	if err != nil {
		return run, err
	}
	defer updates.Close()
	for run.State.Live() {
		update, err := updates.Next()
		if err != nil {
			return run, err
		}
		if update.Kind != api.UpdateStatus {
			continue
		}
		s, err := client.Schedule(ctx, name)
		if err != nil {
			return run, err
		}
		if at := slices.IndexFunc(s.Runs, func(r task.Run) bool { return r.Number == run.Number }); at >= 0 {
			run = s.Runs[at]
		}
	}
	return run, nil
}

func scheduleNextCommand(c *cli.Invocation) *cobra.Command {
	const most = 100_000
	var (
		when ruleFlags
		from string
		n    int
	)
	cmd := &cobra.Command{
		Use:   "next --cron EXPR [--tz ZONE] [--from RFC3339] [-n N]",
		Short: "Print the next times that a rule fires",
		Args:  cli.Takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var plan task.Plan
			if err := when.apply(cmd, &plan); err != nil {
				return err
			}
			rule, err := schedule.Parse(plan.Cron, plan.Zone)
			if err != nil {
				return err
			}
			after := time.Now()
			if cmd.Flags().Changed("from") {
				if after, err = time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(from))); err != nil {
					return task.Refuse(task.CodeInvalid, "--from %q is not an RFC 3339 time; give one such as 2027-03-28T00:00:00Z.", from)
				}
			}
			if n < 1 || n > most {
				return task.Refuse(task.CodeInvalid, "-n must be from 1 to %d.", most)
			}
			times := rule.Upcoming(after, n)
			if times[n-1].Year() > 9999 {
				return task.Refuse(task.CodeInvalid, "RFC 3339 ends with the year 9999; ask for fewer or earlier times.")
			}
			return c.Print(times, func() {
				for _, at := range times {
					cli.Say(c.Stdout, "%s", at.Format(time.RFC3339))
				}
			})
		},
	}
	when.add(cmd)
	cmd.Flags().StringVar(&from, "from", "", "print times after this one (now)")
	cmd.Flags().IntVarP(&n, "count", "n", 5, "how many times to print")
	return c.JSONFlag(cmd)
}
