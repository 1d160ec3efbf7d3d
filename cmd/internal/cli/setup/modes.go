package setup

import (
	"cmp"
	"context"
	"strings"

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
	// Default marks the mode of a task that names none, unless its project has a default.
	Default    bool   `json:"default"`
	WhyNotFull string `json:"why_not_full,omitempty"`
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
					offered := offeredMode{Agent: agent.ID, Mode: mode, Available: reason == "", Reason: reason}
					if mode == agent.PreferredMode {
						offered.Default = true
						offered.WhyNotFull = agent.WhyNotFull
						status = strings.TrimSpace("the default. " + cmp.Or(reason, agent.WhyNotFull))
					}
					modes = append(modes, offered)
					rows = append(rows, []string{string(agent.ID), string(mode), status})
				}
			}
			return c.Print(modes, func() { cli.Table(c.Stdout, rows) })
		}),
	}
	cmd.Flags().StringVar(&id, "agent", "", "list one agent's only")
	cmd.AddCommand(defaultModeCommand(c), unconfinedCommand(c))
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

// automaticMode is typed in place of a mode, to leave the default to Drover.
const automaticMode = "auto"

func defaultModeCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "default [MODE|auto]",
		Short: "Choose the mode of tasks that name none; auto leaves that to Drover",
		Args:  cli.Takes(0, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if len(args) > 0 {
				mode := task.Mode(args[0])
				if strings.EqualFold(args[0], automaticMode) {
					mode = ""
				}
				if err := client.SetDefaultMode(ctx, mode); err != nil {
					return err
				}
			}
			settings, err := client.Settings(ctx)
			if err != nil {
				return err
			}
			mode := *cmp.Or(settings.DefaultMode, new(task.Mode))
			return c.Print(struct {
				Mode task.Mode `json:"mode"`
			}{mode}, func() {
				if mode == "" {
					cli.Say(c.Stdout, "Drover chooses the default mode of each agent, and `drover modes` shows it. A project can set its own.")
				} else {
					cli.Say(c.Stdout, "A task gets the mode %s, unless it or its project names another. `drover modes default auto` undoes this.", mode)
				}
			})
		}),
	})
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
