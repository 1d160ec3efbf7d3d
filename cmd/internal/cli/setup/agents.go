package setup

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func agentsCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "Check which agents are installed",
		Long:  "Check which agents are installed. Installed does not mean signed in: access is proven when a task starts.",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			if err := client.CheckAgents(ctx); err != nil {
				return err
			}
			agents, err := client.SettledAgents(ctx)
			if err != nil {
				return err
			}
			return c.Print(agents, func() { printAgents(c, agents...) })
		}),
	}
	cmd.AddCommand(addAgentCommand(c), foldersCommand(c))
	cmd.AddCommand(cli.CompleteNames(cli.AgentNames,
		setAgentCommand(c), removeAgentCommand(c), installAgentCommand(c), updateAgentCommand(c),
		findAgentCommand(c), modelsCommand(c), quotaCommand(c),
	)...)
	return c.JSONFlag(cmd)
}

func setAgentCommand(c *cli.Invocation) *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "set ID --path PATH",
		Short: "Choose an agent's executable; an empty path goes back to looking for it",
		Args:  cli.Takes(1, 1),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("path") {
				return task.Refuse(task.CodeInvalid, "Give the executable with --path.")
			}
			return nil
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			id := task.AgentID(args[0])
			if err := client.SetAgentPath(ctx, id, api.AgentPath{Path: path}); err != nil {
				return err
			}
			return printSettled(ctx, c, client, id)
		}),
	}
	cmd.Flags().StringVar(&path, "path", "", "the executable's full path, or a bare name to look for")
	return c.JSONFlag(cmd)
}

func addAgentCommand(c *cli.Invocation) *cobra.Command {
	var request api.NewAgent
	cmd := &cobra.Command{
		Use:   "add ID --path PROGRAM [flags] [-- ARGS...]",
		Short: "Add a program that speaks the Agent Client Protocol",
		Args:  cli.Takes(1, -1),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 && cmd.ArgsLenAtDash() != 1 || request.Program == "" {
				return task.Refuse(task.CodeInvalid, "Give one id, the program with --path, and any arguments for it after --.")
			}
			request.ID = task.AgentID(args[0])
			request.Args = args[1:]
			return nil
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			agent, err := client.AddAgent(ctx, request)
			if err != nil {
				return err
			}
			return printSettled(ctx, c, client, agent.ID)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Program, "path", "", "the program's full path, or a bare name to look for")
	flags.StringVar(&request.Name, "name", "", "the name that lists show (the id)")
	flags.BoolVar(&request.Replace, "replace", false, "change an agent that you added before")
	return c.JSONFlag(cmd)
}

func removeAgentCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "remove ID",
		Short: "Forget an agent that you added, once no open task uses it",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			agent, err := client.SettledAgent(ctx, task.AgentID(args[0]))
			if err != nil {
				return err
			}
			err = client.RemoveAgent(ctx, agent.ID)
			if err != nil {
				return err
			}
			return c.Print(agent, func() { cli.Say(c.Stdout, "Removed %s.", agent.Name) })
		}),
	})
}

func printSettled(ctx context.Context, c *cli.Invocation, client *api.Client, id task.AgentID) error {
	agent, err := client.SettledAgent(ctx, id)
	if err != nil {
		return err
	}
	return c.Print(agent, func() { printAgents(c, agent) })
}

func printAgents(c *cli.Invocation, agents ...api.Agent) {
	rows := [][]string{{"ID", "NAME", "STATUS", "VERSION", "DETAIL"}}
	for _, agent := range agents {
		detail := agent.Detail
		if !strings.Contains(detail, agent.Path) {
			detail = strings.TrimSpace(agent.Path + "  " + detail)
		}
		rows = append(rows, []string{string(agent.ID), agent.Name, string(agent.Status), agent.Version, detail})
	}
	cli.Table(c.Stdout, rows)
	for _, agent := range agents {
		if agent.Caveat != "" {
			cli.Say(c.Stdout, "\n%s: %s", agent.ID, agent.Caveat)
		}
	}
}
