package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) agentsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "Check which agents are installed",
		Long:  "Check which agents are installed. Installed does not mean signed in: access is proven when a task starts.",
		Args:  takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			if err := client.CheckAgents(ctx); err != nil {
				return err
			}
			agents, err := client.SettledAgents(ctx)
			if err != nil {
				return err
			}
			return c.print(agents, func() { c.printAgents(agents...) })
		}),
	}
	cmd.AddCommand(
		c.setAgentCommand(), c.addAgentCommand(), c.removeAgentCommand(),
		c.installCommand("install", "Install an agent with its maker's own command, which is shown first"),
		c.installCommand("update", "Update an agent in the way that it was installed, which is shown first"),
		c.findAgentCommand(), c.foldersCommand(), c.modelsCommand(), c.quotaCommand(),
	)
	return c.jsonFlag(cmd)
}

func (c *cli) setAgentCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "set ID --path PATH",
		Short: "Choose an agent's executable; an empty path goes back to looking for it",
		Args:  takes(1, 1),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("path") {
				return task.Refuse(task.CodeInvalid, "Give the executable with --path.")
			}
			return nil
		},
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			id := task.AgentID(args[0])
			if err := client.SetAgentPath(ctx, id, api.AgentPath{Path: path}); err != nil {
				return err
			}
			return c.printSettled(ctx, client, id)
		}),
	}
	cmd.Flags().StringVar(&path, "path", "", "the executable's full path, or a bare name to look for")
	return c.jsonFlag(cmd)
}

func (c *cli) addAgentCommand() *cobra.Command {
	var request api.NewAgent
	cmd := &cobra.Command{
		Use:   "add ID --path PROGRAM [flags] [-- ARGS...]",
		Short: "Add a program that speaks the Agent Client Protocol",
		Args:  takes(1, -1),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 && cmd.ArgsLenAtDash() != 1 || request.Program == "" {
				return task.Refuse(task.CodeInvalid, "Give one id, the program with --path, and any arguments for it after --.")
			}
			request.ID, request.Args = task.AgentID(args[0]), args[1:]
			return nil
		},
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			agent, err := client.AddAgent(ctx, request)
			if err != nil {
				return err
			}
			return c.printSettled(ctx, client, agent.ID)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Program, "path", "", "the program's full path, or a bare name to look for")
	flags.StringVar(&request.Name, "name", "", "the name that lists show (the id)")
	flags.BoolVar(&request.Replace, "replace", false, "change an agent that you added before")
	return c.jsonFlag(cmd)
}

func (c *cli) removeAgentCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "remove ID",
		Short: "Forget an agent that you added, once no open task uses it",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			agent, err := client.SettledAgent(ctx, task.AgentID(args[0]))
			if err == nil {
				err = client.RemoveAgent(ctx, agent.ID)
			}
			if err != nil {
				return err
			}
			return c.print(agent, func() { say(c.stdout, "Removed %s.", agent.Name) })
		}),
	})
}

func (c *cli) printSettled(ctx context.Context, client *api.Client, id task.AgentID) error {
	agent, err := client.SettledAgent(ctx, id)
	if err != nil {
		return err
	}
	return c.print(agent, func() { c.printAgents(agent) })
}

func (c *cli) printAgents(agents ...api.Agent) {
	rows := [][]string{{"ID", "NAME", "STATUS", "VERSION", "DETAIL"}}
	for _, agent := range agents {
		detail := agent.Detail
		if !strings.Contains(detail, agent.Path) {
			detail = strings.TrimSpace(agent.Path + "  " + detail)
		}
		rows = append(rows, []string{string(agent.ID), agent.Name, string(agent.Status), agent.Version, detail})
	}
	table(c.stdout, rows)
	for _, agent := range agents {
		if agent.Caveat != "" {
			say(c.stdout, "\n%s: %s", agent.ID, agent.Caveat)
		}
	}
}
