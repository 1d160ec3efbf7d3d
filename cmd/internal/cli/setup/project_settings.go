package setup

import (
	"cmp"
	"context"
	"fmt"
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

func projectSetCommand(c *cli.Invocation) *cobra.Command {
	var (
		given      task.ProjectSettings
		timeout    time.Duration
		submodules bool
		hook       webhookFlags
		cmd        *cobra.Command
	)
	cmd = onProject(c, "set [PROJECT] [flags]", "Change a project's settings; an empty value clears one", cli.Takes(0, 1),
		func(ctx context.Context, client *api.Client, p api.ProjectDetail, _ []string) (api.ProjectDetail, error) {
			s := p.Settings
			cli.SetIfGiven(cmd, "copy", &s.Copy, given.Copy)
			cli.SetIfGiven(cmd, "setup", &s.Setup, given.Setup)
			cli.SetIfGiven(cmd, "check", &s.Checks, given.Checks)
			cli.SetIfGiven(cmd, "check-retries", &s.CheckRetries, given.CheckRetries)
			cli.SetIfGiven(cmd, "run", &s.Run, given.Run)
			cli.SetIfGiven(cmd, "teardown", &s.Teardown, given.Teardown)
			cli.SetIfGiven(cmd, "timeout", &s.TimeoutSeconds, timeout.Seconds())
			cli.SetIfGiven(cmd, "branch-prefix", &s.BranchPrefix, given.BranchPrefix)
			cli.SetIfGiven(cmd, "base", &s.Base, given.Base)
			cli.SetIfGiven(cmd, "agent", &s.Agent, given.Agent)
			cli.SetIfGiven(cmd, "mode", &s.Mode, given.Mode)
			cli.SetIfGiven(cmd, "autopilot", &s.Autopilot, given.Autopilot)
			cli.SetIfGiven(cmd, "browser-host", &s.BrowserHosts, given.BrowserHosts)
			cli.SetIfGiven(cmd, "submodules", &s.Submodules, &submodules)
			cli.SetIfGiven(cmd, "cache", &s.Caches, given.Caches)
			cli.SetIfGiven(cmd, "read", &s.Reads, given.Reads)
			cli.SetIfGiven(cmd, "host", &s.Hosts, given.Hosts)
			cli.SetIfGiven(cmd, "unconfined", &s.Unconfined, given.Unconfined)
			settingsGiven := cmd.Flags().NFlag()
			if cmd.Flags().Changed("json") {
				settingsGiven--
			}
			if settingsGiven == 0 {
				return p, task.Refuse(task.CodeInvalid, "Give a setting to change, such as --check \"make test\"; see `drover project set --help`.")
			}
			address, err := hook.read(ctx, c)
			if err != nil {
				return p, err
			}
			if p, err = client.SetProjectSettings(ctx, p.ID, s); err != nil {
				return p, err
			}
			return hook.apply(ctx, cmd, client, p, address)
		})
	hook.add(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&given.Copy, "copy", nil, "a .gitignore pattern of ignored files to copy in; repeat it to give the whole list")
	flags.StringVar(&given.Setup, "setup", "", "the command that prepares a new worktree")
	flags.StringArrayVar(&given.Checks, "check", nil, "a command that must pass after each turn; repeat it to give the whole list")
	flags.IntVar(&given.CheckRetries, "check-retries", 0, "how many times failed checks go back to the agent")
	flags.StringVar(&given.Run, "run", "", "the command that runs the project, with a free port in PORT")
	flags.StringVar(&given.Teardown, "teardown", "", "the command that runs before a worktree is removed")
	flags.DurationVar(&timeout, "timeout", 0, "the time limit of the set-up, the teardown and each check (30m)")
	flags.StringVar(&given.BranchPrefix, "branch-prefix", "", "what the names of task branches begin with (drover)")
	flags.StringVar(&given.Base, "base", "", "what tasks start from (the repository's HEAD)")
	flags.StringVar((*string)(&given.Agent), "agent", "", "the agent for tasks that name none")
	flags.StringVar((*string)(&given.Mode), "mode", "", "the mode for tasks that name none (see drover modes)")
	flags.BoolVar(&given.Autopilot, "autopilot", false, "put new tasks on autopilot unless they say otherwise; =false ends that")
	flags.StringArrayVar(&given.BrowserHosts, "browser-host", nil, "a host that an agent's browser may reach, besides this machine; repeat it to give the whole list")
	flags.StringArrayVar(&given.Caches, "cache", nil, "a folder that the mode full may write, such as '~/.mytool'; repeat it to give the whole list")
	flags.StringArrayVar(&given.Reads, "read", nil, "a file or folder that the mode full may read; repeat it to give the whole list")
	flags.StringArrayVar(&given.Hosts, "host", nil, "a host that the mode full may reach, such as api.example.com or localhost:5432; repeat it to give the whole list")
	flags.BoolVar(&given.Unconfined, "unconfined", false, "run its commands and commit hooks with your own rights, as Docker needs; =false confines them again")
	flags.BoolVar(&submodules, "submodules", true, "fill submodules; =false leaves them empty")
	return cmd
}

func printProject(c *cli.Invocation, p api.ProjectDetail) {
	s := p.Effective
	rows := [][]string{{"Project", p.Name + " (" + string(p.ID) + ")"}, {"Folder", p.Path}}
	for _, command := range s.Commands() {
		from := ""
		if !slices.Contains(p.Settings.Commands(), command) {
			from = "  (from .drover.toml)"
		}
		rows = append(rows, []string{command.Purpose.Label(), command.Text + from})
	}
	for _, own := range p.Folders {
		for _, command := range own.Commands {
			rows = append(rows, []string{command.Purpose.Label(), command.Text + "  (from " + own.Folder + "/.drover.toml)"})
		}
	}
	for _, approved := range p.AgentSettings {
		name, _, _ := strings.Cut(approved.Text, "\n")
		rows = append(rows, []string{approved.Purpose.Label(), name + "  (approved)"})
	}
	copies := strings.Join(p.Copies, ", ")
	if more := p.CopyCount - len(p.Copies); more > 0 {
		copies += fmt.Sprintf(" and %d more", more)
	}
	checksRun := "in the sandbox, where there is one"
	if s.Unconfined {
		checksRun = "unconfined, with your own rights"
	}
	cli.Table(c.Stdout, append(rows,
		[]string{"Copies", cmp.Or(copies, "no file")},
		[]string{"Check retries", strconv.Itoa(s.CheckRetries)},
		[]string{"Time limit", s.Timeout().String()},
		[]string{"Branch prefix", cmp.Or(s.BranchPrefix, task.DefaultBranchPrefix)},
		[]string{"Base", cmp.Or(s.Base, "the repository's HEAD")},
		[]string{"Agent", cmp.Or(string(s.Agent), "no default")},
		[]string{"Mode", cmp.Or(string(s.Mode), "each agent's default")},
		[]string{"Autopilot", describe.OnOrOff(s.Autopilot)},
		[]string{"Webhook", describeWebhook(p.Webhook)},
		[]string{"Browser reaches", strings.Join(append([]string{"localhost"}, s.BrowserHosts...), ", ")},
		[]string{"Checks run", checksRun},
		[]string{"Submodules", strconv.FormatBool(!s.SkipsSubmodules())}))

	if len(p.Unmatched) > 0 {
		cli.Say(c.Stdout, "\nNo ignored file matches %s, so nothing is copied for that.", strings.Join(p.Unmatched, ", "))
	}
	if p.Webhook != nil && p.Webhook.Problem != "" {
		cli.Say(c.Stdout, "\nWebhook: %s", p.Webhook.Problem)
	}
	for _, problem := range p.Problems {
		cli.Say(c.Stdout, "\n%s", problem)
	}
	if p.Missing {
		cli.Say(c.Stdout, "If it was moved: drover project move %s NEW_FOLDER", p.ID)
	}
	if len(p.Offered) > 0 {
		cli.Say(c.Stdout, "\nGit ignores %s, which worktrees will lack.\nTo copy that in: drover project add %s --copy-env", strings.Join(p.Offered, ", "), p.ID)
	}
	if commands := unapproved(p); len(commands) > 0 {
		state := "were declined"
		if len(p.Undecided) > 0 {
			state = "wait for your answer"
		}
		cli.Say(c.Stdout, "\nThese commands of the repository's %s. They can run with your own rights.", state)
		for _, command := range commands {
			cli.Say(c.Stdout, "  %s:\n%s", command.Purpose.Label(), cli.Quoted("    ", command.Text))
		}
		cli.Say(c.Stdout, "To let them run: drover project approve %s --fingerprint %s", p.ID, fingerprint(p))
		if len(p.Undecided) > 0 {
			cli.Say(c.Stdout, "To go on without them: drover project decline %s", p.ID)
		}
	}
}
