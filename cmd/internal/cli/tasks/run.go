package tasks

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func runCommand(c *cli.Invocation) *cobra.Command {
	var (
		turn    turns.Flags
		request api.NewTask
		to      targetFlags
		from    turns.PromptSources
		agy     agyFlags
	)
	cmd := &cobra.Command{
		Use:   "run [--agent ID] [flags] PROMPT|-",
		Short: "Give an agent a task in a new worktree, and wait for the verdict",
		Long: "Give an agent a task in a new worktree, and wait for the verdict. A PROMPT of - is read from stdin.\n" +
			"Several --repo or --agent flags make a convoy: its prompt may hold {{project}}, {{base}} and {{agent}},\n" +
			"--json prints an array, and the worst verdict counts.\n" + cli.ExitHelp,
		Args: func(cmd *cobra.Command, args []string) error {
			if from != (turns.PromptSources{}) {
				return cli.Takes(0, 1)(cmd, args)
			}
			return cli.Takes(1, 1)(cmd, args)
		},
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Live = agy.live
			if request.Schema, err = readSchema(agy.schemaFile); err != nil {
				return err
			}
			if err := turn.Check(cmd); err != nil {
				return err
			}
			turn.Overlay(cmd, &request.Options)
			request.Prompt, err = readRunPrompt(cmd.Context(), c, from, cli.ArgOr(to.repos, 0, "."), cli.ArgOr(args, 0, ""))
			if err != nil {
				return err
			}
			if request.Attach, err = turn.Attachments(); err != nil {
				return err
			}
			return to.apply(&request)
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			if to.isConvoy() || to.preflight {
				return runConvoy(ctx, c, client, &to, request, turn.Detach)
			}
			request.Options = to.options(request.Options)[0]
			t, err := createTask(ctx, c, client, request)
			if err != nil {
				return err
			}
			turns.ShowNotice(ctx, c, client, t)
			base, _ := client.Base(ctx, t.Project, t.Base)
			if base.Note != "" {
				cli.Say(c.Stderr, "Note: the task starts from %.7s, and %s", base.Commit, base.Note)
			}
			if base.UnusedSettings != "" {
				cli.Say(c.Stderr, "Note: %s", base.UnusedSettings)
			}
			err = turns.Finish(ctx, c, client, t, turn.Detach)
			if !turn.Detach {
				// The base was fetched while the agent worked.
				if now, _ := client.Base(ctx, t.Project, t.Base); now.Behind > base.Behind {
					cli.Say(c.Stderr, "Note: %s `drover update %s --fetch` catches up.", now.Note, t.ID)
				}
			}
			return err
		}),
	}
	flags := cmd.Flags()
	to.add(cmd)
	flags.StringVar(&request.Folder, "folder", "", "where the agent starts, from the repository's top, which is . (the folder of --repo)")
	flags.StringVar(&request.Base, "base", "", "the branch or commit to start from (the project's default, or HEAD)")
	flags.StringVar(&request.Account, "account", "", "a named account (the CLI's own sign-in)")
	checkFlags(cmd, &request)
	turns.QueueFlags(cmd, &request)
	turns.AutopilotFlag(cmd, &request.Autopilot)
	flags.BoolVar(&request.Plan, "plan", false, "have the agent plan first, and hold the plan for drover plan approve")
	flags.StringVar(&from.Template, "template", "", "begin the prompt with this template; PROMPT may then be left out")
	flags.StringVar(&from.Issue, "issue", "", "begin the prompt with this issue: a number, owner/name#number, or an address")
	agy.add(cmd)
	turn.Add(cmd)
	cli.TakesText(cmd)
	return c.JSONFlag(cmd)
}

// readRunPrompt returns the PROMPT of run, which a template or an issue may begin.
func readRunPrompt(ctx context.Context, c *cli.Invocation, from turns.PromptSources, folder, arg string) (string, error) {
	if from == (turns.PromptSources{}) {
		return c.ReadPrompt(arg)
	}
	repo, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	client, err := cli.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer client.Close()
	typed, err := c.ReadArg(arg, task.MaxPrompt)
	if err != nil {
		return "", err
	}
	prompt, err := turns.ComposePrompt(ctx, c, client, from, repo, typed)
	if err != nil {
		return "", err
	}
	return prompt, task.CheckPrompt(prompt)
}

// checkFlags are the flags of run that choose a task's checks.
func checkFlags(cmd *cobra.Command, request *api.NewTask) {
	cmd.Flags().StringArrayVar(&request.Checks, "check", nil, "a shell command that must pass after each turn; may be repeated")
	cmd.Flags().Func("check-retries", "send failed checks back to the agent up to `N` times (the project's setting)", func(text string) error {
		request.CheckRetries = new(int)
		if _, err := fmt.Sscanln(text, request.CheckRetries); err != nil {
			return fmt.Errorf("give a number from 0 to %d", task.MaxCheckRetries)
		}
		return nil
	})
}
