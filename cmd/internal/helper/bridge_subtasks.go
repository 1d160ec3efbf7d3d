package helper

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/bridge"
)

// subtaskInput is one subtask of the tool delegate.
type subtaskInput struct {
	Prompt string `json:"prompt"`
	Agent  string `json:"agent,omitempty"`
	Mode   string `json:"mode,omitempty"`
}

func bridgeSubtaskCommand(c *cli.Invocation, in *toolInput) *cobra.Command {
	var each subtaskInput
	add := callsTool(c, "delegate", in, func(args []string) (err error) {
		for i := 0; err == nil && i < len(args); i++ {
			each.Prompt, err = c.ReadArg(args[i], bridge.MaxRequest)
			in.Subtasks = append(in.Subtasks, each)
		}
		return err
	}, &cobra.Command{Use: "add TEXT...", Short: "Propose a subtask for each TEXT; the user decides whether they start", Args: cli.Takes(1, -1)})
	add.Flags().StringVar(&each.Agent, "agent", "", "the agent to do them (your own)")
	add.Flags().StringVar(&each.Mode, "mode", "", "their mode (the most that you can give)")
	wait := callsTool(c, "wait_subtasks", in, argsInto(), &cobra.Command{Use: "wait", Short: "Wait up to 45 seconds for your subtasks, and show how they stand", Args: cli.Takes(0, 0)})
	read := callsTool(c, "read_subtask", in, argsInto(&in.Subtask), &cobra.Command{Use: "read ID", Short: "Read a subtask's patch", Args: cli.Takes(1, 1)})
	read.Flags().BoolVar(&in.Result, "result", false, "its answer instead")
	read.Flags().IntVar(&in.Offset, "offset", 0, "the next_offset of the page before")
	take := callsTool(c, "take_subtask", in, argsInto(&in.Subtask), &cobra.Command{Use: "take ID", Short: "Make a subtask's changes in your worktree", Args: cli.Takes(1, 1)})
	return cli.Family("subtask", "Hand work to other agents, and collect it", add, wait, read, take)
}
