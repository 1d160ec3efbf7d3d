package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) execute(ctx context.Context, args []string) error {
	// Or starting drover from Windows Explorer would only print a lecture.
	cobra.MousetrapHelpText = ""
	root := c.rootCommand()
	if isCompleting(args) {
		addCompletions(root)
	}
	args = promptsLast(args)
	root.SetArgs(args)
	groupByTopic(root)
	helpInside(root)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	if err := refuseRepeatedFlags(root, args); err != nil {
		return err
	}
	return root.ExecuteContext(ctx)
}

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "drover",
		Short: "Run coding agents in Git worktrees, and review what they did",
		Long: "Drover runs the coding-agent CLIs that you already have, each task in its own Git worktree.\n" +
			"With no command it opens the window. A TASK is an id or a unique prefix of one.",
		Version:           api.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: c.begin,
		RunE:              func(cmd *cobra.Command, _ []string) error { return c.openWindow(cmd.Context()) },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.Contains(cmd.Use, "PROMPT") && strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%w; see `%s --help`, and put -- before a prompt that starts with a dash", err, cmd.CommandPath())
		}
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		c.withPromptSources(c.runCommand()), c.planCommand(), c.continueCommand(), c.sendCommand(), c.messageCommand(), c.waitCommand(), c.stopCommand(),
		c.listCommand(), c.showCommand(), c.logCommand(), c.demoCommand(), c.terminalCommand(), c.sessionCommand(), c.openCommand(),
		c.diffCommand(), c.reviewCommand(), c.viewedCommand(), c.commentCommand(), c.revertCommand(), c.checkpointsCommand(), c.rewindCommand(), c.undoCommand(),
		c.checksCommand(), c.evidenceCommand(), c.opinionCommand(), c.verifyCommand(),
		c.answerCommand(), c.allowCommand(), c.denyCommand(), c.permissionsCommand(),
		c.mergeCommand(), c.unmergeCommand(), c.updateCommand(), c.resolveCommand(), c.mergeQueueCommand(), c.pushCommand(), c.pullCommand(), c.discardCommand(), c.restoreCommand(),
		c.queueCommand(), c.convoyCommand(), c.groupCommand(), c.scheduleCommand(), c.templateCommand(), c.issueCommand(), c.autostartCommand(),
		c.projectCommand(), c.envCommand(), c.serviceCommand(), c.agentsCommand(), c.modesCommand(), c.accountCommand(), c.mcpCommand(), c.usageCommand(), c.editorCommand(), c.diskCommand(),
		c.bridgeCommand(), c.doctorCommand(), c.serveCommand(), c.quitCommand(), c.recoverCommand(), c.versionCommand(),
	)
	root.AddCommand(c.hiddenCommands()...)
	root.AddCommand(installerCommands()...)
	addProjectFlags(root)
	return root
}

func (c *cli) begin(cmd *cobra.Command, _ []string) error {
	// Hidden commands are Drover's own helpers.
	if insideAttempt() && !cmd.Hidden && !offeredInside(cmd) {
		return task.Refuse(task.CodeInvalid, "`%s` is not offered inside an attempt; use `drover bridge`, or ask the user to run it.", cmd.CommandPath())
	}
	c.parsed = true
	return nil
}

// family returns a command that only holds others.
func family(use, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(members...)
	return cmd
}

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print Drover's version",
		Args:  takes(0, 0),
		Run:   func(*cobra.Command, []string) { say(c.stdout, "drover %s", api.Version) },
	}
}
