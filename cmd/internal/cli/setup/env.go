package setup

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func envCommand(c *cli.Invocation) *cobra.Command {
	return cli.Family("env", "Show or change a task's environment, and the variables that a project gives to the window's tasks and to schedules",
		showEnvCommand(c), useEnvCommand(c), listVariablesCommand(c), setVariableCommand(c), unsetVariableCommand(c), importEnvCommand(c))
}

func showEnvCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: "show TASK", Short: "Say where a task's environment comes from, and name its variables", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			env, err := client.TaskEnvironment(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(env, func() {
				cli.Say(c.Stdout, "From       %s", describe.EnvironmentSource(env.Source))
				cli.Say(c.Stdout, "Variables  %s", strings.Join(env.Names, " "))
				if env.Differing != nil {
					cli.Say(c.Stdout, "Not as in this shell: %s", strings.Join(env.Differing, " "))
				}
				for _, note := range env.Notes {
					cli.Say(c.Stdout, "%s", note)
				}
				if env.Problem != "" {
					cli.Say(c.Stdout, "%s", env.Problem)
				}
			})
		}),
	})
}

func useEnvCommand(c *cli.Invocation) *cobra.Command {
	var project, withoutMissing bool
	cmd := &cobra.Command{
		Use: "use TASK... [flags]", Short: "Give tasks this shell's environment, or their project's", Long: "Give tasks this shell's environment, or their project's.\n" + cli.SeveralHelp,
		Args: cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			source := api.FromShell
			outcome := "has this shell's environment"
			switch {
			case project:
				source = api.FromProject
				outcome = "has its project's environment"
			case withoutMissing:
				source = api.FromWhatIsLeft
				outcome = "goes on without the variables that it lacked"
			}
			return cli.ForEachTask(ctx, c, client, args, func(id task.ID) (api.Task, error) { return client.UseEnvironment(ctx, id, source) },
				func(t api.Task) { cli.Say(c.Stdout, "Task %s now %s.", t.ID, outcome) })
		}),
	}
	cmd.Flags().BoolVar(&project, "project", false, "their project's, as a task from the window has")
	cmd.Flags().BoolVar(&withoutMissing, "without-missing", false, "their own, without the variables that they lack since the engine restarted")
	cmd.MarkFlagsMutuallyExclusive("project", "without-missing")
	return c.JSONFlag(cmd)
}

type variablesChange func(ctx context.Context, client *api.Client, project task.ProjectID, args []string) ([]task.Variable, error)

// onVariables gives cmd the work of changing a project's variables, and printing them.
func onVariables(c *cli.Invocation, cmd *cobra.Command, change variablesChange) *cobra.Command {
	repo := cmd.Flags().String("repo", ".", "the project, by its name or its folder")
	shared := cmd.Flags().Bool("shared", false, "the variables that all projects share")
	cmd.MarkFlagsMutuallyExclusive("repo", "shared")
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) (err error) {
		var project task.Project
		if !*shared {
			if project, err = cli.FindOrAddProject(ctx, client, *repo); err != nil {
				return err
			}
		}
		variables, err := change(ctx, client, project.ID, args)
		if err != nil {
			return err
		}
		return c.Print(variables, func() { printVariables(c, variables) })
	})
	return c.JSONFlag(cmd)
}

func printVariables(c *cli.Invocation, variables []task.Variable) {
	if len(variables) == 0 {
		cli.Say(c.Stderr, "No variables. `drover env set NAME=VALUE` adds one.")
	}
	for _, v := range variables {
		if v.Secret {
			cli.Say(c.Stdout, "%s (in the keychain)", v.Name)
		} else {
			cli.Say(c.Stdout, "%s=%s", v.Name, task.OneLine(v.Value, 200))
		}
	}
}

func listVariablesCommand(c *cli.Invocation) *cobra.Command {
	return onVariables(c, &cobra.Command{Use: "list [flags]", Short: "List a project's variables", Args: cli.Takes(0, 0)},
		func(ctx context.Context, client *api.Client, project task.ProjectID, _ []string) ([]task.Variable, error) {
			return client.Variables(ctx, project)
		})
}

func setVariableCommand(c *cli.Invocation) *cobra.Command {
	var v task.Variable
	cmd := &cobra.Command{
		Use: "set NAME[=VALUE] [flags]", Short: "Set a project's variable; with no VALUE, read a secret from stdin into the keychain",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				// The second is not quoted, since it is likely to be the secret.
				return task.Refuse(task.CodeInvalid, "Give one NAME=VALUE, or the NAME alone and its secret on stdin.")
			}
			return cli.Takes(1, 1)(cmd, args)
		},
		// Before connecting: an idle engine would exit while the user looks for the secret.
		PreRunE: func(cmd *cobra.Command, args []string) error {
			name, value, given := strings.Cut(args[0], "=")
			v = task.Variable{Name: name, Value: value, Secret: !given}
			if given {
				return nil
			}
			secret, err := c.ReadSecret(cmd.Context(), "Value (not shown): ")
			v.Value = strings.TrimRight(secret, "\r\n")
			return err
		},
	}
	return onVariables(c, cmd, func(ctx context.Context, client *api.Client, project task.ProjectID, _ []string) ([]task.Variable, error) {
		return client.SetVariable(ctx, project, v)
	})
}

func unsetVariableCommand(c *cli.Invocation) *cobra.Command {
	return onVariables(c, &cobra.Command{Use: "unset NAME [flags]", Short: "Remove a project's variable", Args: cli.Takes(1, 1)},
		func(ctx context.Context, client *api.Client, project task.ProjectID, args []string) ([]task.Variable, error) {
			return client.UnsetVariable(ctx, project, args[0])
		})
}

func importEnvCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: "import", Short: "Run your login shell, and share its PATH and its proxy, certificate and cloud variables with all projects", Args: cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			imported, err := client.ImportShell(ctx)
			if err != nil {
				return err
			}
			return c.Print(imported, func() { cli.Say(c.Stdout, "%s", imported) })
		}),
	})
}
