package setup

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

type offeredMode struct {
	Agent     task.AgentID `json:"agent"`
	Mode      task.Mode    `json:"mode"`
	Available bool         `json:"available"`
	Reason    string       `json:"reason,omitempty"`
}

func modesCommand(c *cli.Invocation) *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "modes",
		Short: "List what each agent may be allowed to do, and why a mode is refused",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			agents, err := agentsOrOne(ctx, client, task.AgentID(id))
			if err != nil {
				return err
			}
			var modes []offeredMode
			rows := [][]string{{"AGENT", "MODE", "STATUS"}}
			for _, agent := range agents {
				for _, mode := range task.Modes() {
					reason := agent.Refuses(mode, "")
					status := cmp.Or(reason, "available")
					if reason == "" && mode == task.ModeFull && agent.SandboxCaveat != "" {
						status += ". " + agent.SandboxCaveat
					}
					modes = append(modes, offeredMode{agent.ID, mode, reason == "", reason})
					rows = append(rows, []string{string(agent.ID), string(mode), status})
				}
			}
			return c.Print(modes, func() { cli.Table(c.Stdout, rows) })
		}),
	}
	cmd.Flags().StringVar(&id, "agent", "", "list one agent's only")
	cmd.AddCommand(unconfinedCommand(c))
	return c.JSONFlag(cmd)
}

// agentsOrOne returns the agent with an id, or every agent if id is empty.
func agentsOrOne(ctx context.Context, client *api.Client, id task.AgentID) ([]api.Agent, error) {
	if id == "" {
		return client.Agents(ctx)
	}
	agent, err := client.SettledAgent(ctx, id)
	return []api.Agent{agent}, err
}

func unconfinedCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "unconfined [on|off]",
		Short: "Allow the mode full_unconfined: no prompts, no sandbox, and all of your rights",
		Args:  cli.Takes(0, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			on, err := cli.ReadSwitch("modes unconfined", args)
			if on != nil {
				err = client.AllowUnconfined(ctx, *on)
			}
			if err != nil {
				return err
			}
			settings, err := client.Settings(ctx)
			if err != nil {
				return err
			}
			allowed := settings.AllowUnconfined != nil && *settings.AllowUnconfined
			return c.Print(struct {
				Allowed bool `json:"allowed"`
			}{allowed}, func() {
				if allowed {
					cli.Say(c.Stdout, "The mode full_unconfined is allowed. An agent in it can do all that you can, without asking.")
				} else {
					cli.Say(c.Stdout, "The mode full_unconfined is off. `drover modes unconfined on` allows it.")
				}
			})
		}),
	})
}
