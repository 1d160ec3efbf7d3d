package tasks

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func runCommand(c *cli.Invocation) *cobra.Command {
	var f taskFlags
	cmd := &cobra.Command{
		Use:   "run [--agent ID] [flags] PROMPT|-",
		Short: "Give an agent a task in a new worktree, and wait for the verdict",
		Long: "Give an agent a task in a new worktree, and wait for the verdict. A PROMPT of - is read from stdin.\n" +
			"Several --repo or --agent flags make a convoy: its prompt may hold {{project}}, {{base}} and {{agent}},\n" +
			"--json prints an array, and the worst verdict counts.\n" + cli.ExitHelp,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.from != (turns.PromptSources{}) {
				return cli.Takes(0, 1)(cmd, args)
			}
			return cli.Takes(1, 1)(cmd, args)
		},
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := f.read(cmd); err != nil {
				return err
			}
			f.request.Prompt, err = readRunPrompt(cmd.Context(), c, f.from, cli.ArgOr(f.to.repos, 0, "."), cli.ArgOr(args, 0, ""))
			return err
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			request := f.request
			if f.to.isConvoy() || f.to.preflight {
				return runConvoy(ctx, c, client, &f.to, request, f.turn.Detach)
			}
			request.Options = f.to.options(request.Options)[0]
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
			err = turns.Finish(ctx, c, client, t, f.turn.Detach)
			if !f.turn.Detach {
				// The base was fetched while the agent worked.
				if now, _ := client.Base(ctx, t.Project, t.Base); now.Behind > base.Behind {
					cli.Say(c.Stderr, "Note: %s `drover update %s --fetch` catches up.", now.Note, t.ID)
				}
			}
			return err
		}),
	}
	f.add(cmd)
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
