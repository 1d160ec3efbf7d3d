package tasks

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/task"
)

func stopCommand(c *cli.Invocation) *cobra.Command {
	cmd := turns.StopCommand(c, "stop TASK...", "End a task's attempt and all its processes, keeping its work")
	cli.CompleteTasks(cmd, task.State.Active)
	return cmd
}
