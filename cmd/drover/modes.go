package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

type offeredMode struct {
	Agent     task.AgentID `json:"agent"`
	Mode      task.Mode    `json:"mode"`
	Available bool         `json:"available"`
	Reason    string       `json:"reason,omitempty"`
}

func (c *cli) modesCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "modes",
		Short: "List what each agent may be allowed to do, and why a mode is refused",
		Args:  takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			agents, err := client.Agents(ctx)
			if err == nil && id != "" {
				agents = make([]api.Agent, 1)
				agents[0], err = client.SettledAgent(ctx, task.AgentID(id))
			}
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
			return c.print(modes, func() { table(c.stdout, rows) })
		}),
	}
	cmd.Flags().StringVar(&id, "agent", "", "list one agent's only")
	cmd.AddCommand(c.unconfinedCommand())
	return c.jsonFlag(cmd)
}

func (c *cli) unconfinedCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "unconfined [on|off]",
		Short: "Allow the mode full_unconfined: no prompts, no sandbox, and all of your rights",
		Args:  takes(0, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			on, err := readSwitch("modes unconfined", args)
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
			return c.print(struct {
				Allowed bool `json:"allowed"`
			}{allowed}, func() {
				if allowed {
					say(c.stdout, "The mode full_unconfined is allowed. An agent in it can do all that you can, without asking.")
				} else {
					say(c.stdout, "The mode full_unconfined is off. `drover modes unconfined on` allows it.")
				}
			})
		}),
	})
}
