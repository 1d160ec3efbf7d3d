package tasks

import (
	"fmt"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

// taskFlags are the flags that describe a new task. Run and batch share them.
type taskFlags struct {
	request api.NewTask
	turn    turns.Flags
	to      targetFlags
	from    turns.PromptSources
	agy     agyFlags
}

func (f *taskFlags) add(cmd *cobra.Command) {
	request := &f.request
	flags := cmd.Flags()
	f.to.add(cmd)
	flags.StringVar(&request.Folder, "folder", "", "where the agent starts, from the repository's top, which is . (the folder of --repo)")
	flags.StringVar(&request.Base, "base", "", "the branch or commit to start from (the project's default, or HEAD)")
	flags.StringVar(&request.Account, "account", "", "a named account (the CLI's own sign-in)")
	checkFlags(cmd, request)
	turns.QueueFlags(cmd, request)
	turns.AutopilotFlag(cmd, &request.Autopilot)
	flags.BoolVar(&request.Plan, "plan", false, "have the agent plan first, and hold the plan for drover plan approve")
	flags.StringVar(&f.from.Template, "template", "", "begin the prompt with this template; PROMPT may then be left out")
	flags.StringVar(&f.from.Issue, "issue", "", "begin the prompt with this issue: a number, owner/name#number, or an address")
	f.agy.add(cmd)
	f.turn.Add(cmd)
}

// read checks the flags, and completes the request but for its prompt and its agent.
func (f *taskFlags) read(cmd *cobra.Command) (err error) {
	request := &f.request
	request.Live = f.agy.live
	if request.Schema, err = readSchema(f.agy.schemaFile); err != nil {
		return err
	}
	if err := f.turn.Check(cmd); err != nil {
		return err
	}
	f.turn.Overlay(cmd, &request.Options)
	if request.Attach, err = f.turn.Attachments(); err != nil {
		return err
	}
	return f.to.apply(request)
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
