package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/task"
)

func (c *cli) envCommand() *cobra.Command {
	return family("env", "Show or change a task's environment, and the variables that a project gives to the window's tasks and to schedules",
		c.showEnvCommand(), c.useEnvCommand(), c.listVariablesCommand(), c.setVariableCommand(), c.unsetVariableCommand(), c.importEnvCommand())
}

func (c *cli) showEnvCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: "show TASK", Short: "Say where a task's environment comes from, and name its variables", Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			env, err := client.TaskEnvironment(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.print(env, func() {
				say(c.stdout, "From       %s", describeSource(env.Source))
				say(c.stdout, "Variables  %s", strings.Join(env.Names, " "))
				if env.Differing != nil {
					say(c.stdout, "Not as in this shell: %s", strings.Join(env.Differing, " "))
				}
				for _, note := range env.Notes {
					say(c.stdout, "%s", note)
				}
				if env.Problem != "" {
					say(c.stdout, "%s", env.Problem)
				}
			})
		}),
	})
}

func describeSource(source api.EnvironmentSource) string {
	if source == api.FromShell {
		return "the shell that started it"
	}
	return "its project"
}

// noteOtherEnvironment tells whoever continues a task that this shell's keys are not the ones in use.
func (c *cli) noteOtherEnvironment(ctx context.Context, client *api.Client, id task.ID) {
	// The turn is queued, whether or not this can be read.
	if env, err := client.TaskEnvironment(ctx, id); err == nil && env.Differing != nil {
		say(c.stderr, "The task keeps the environment of %s, which differs from this shell's in %s. `drover env use %s` changes that for later turns.",
			describeSource(env.Source), environ.NameSome(env.Differing), id)
	}
}

func (c *cli) useEnvCommand() *cobra.Command {
	var project bool
	cmd := &cobra.Command{
		Use: "use TASK... [flags]", Short: "Give tasks this shell's environment, or their project's", Long: "Give tasks this shell's environment, or their project's.\n" + severalHelp,
		Args: takes(1, -1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			source, whose := api.FromShell, "this shell's"
			if project {
				source, whose = api.FromProject, "its project's"
			}
			return forEachTask(ctx, c, client, args, func(id task.ID) (api.Task, error) { return client.UseEnvironment(ctx, id, source) },
				func(t api.Task) { say(c.stdout, "Task %s now has %s environment.", t.ID, whose) })
		}),
	}
	cmd.Flags().BoolVar(&project, "project", false, "their project's, as a task from the window has")
	return c.jsonFlag(cmd)
}

type variablesChange func(ctx context.Context, client *api.Client, project task.ProjectID, args []string) ([]task.Variable, error)

// onVariables gives cmd the work of changing a project's variables, and printing them.
func (c *cli) onVariables(cmd *cobra.Command, change variablesChange) *cobra.Command {
	repo := cmd.Flags().String("repo", ".", "the project, by its name or its folder")
	shared := cmd.Flags().Bool("shared", false, "the variables that all projects share")
	cmd.MarkFlagsMutuallyExclusive("repo", "shared")
	cmd.RunE = withEngine(func(ctx context.Context, client *api.Client, args []string) (err error) {
		var project task.Project
		if !*shared {
			if project, err = findProject(ctx, client, []string{*repo}); err != nil {
				return err
			}
		}
		variables, err := change(ctx, client, project.ID, args)
		if err != nil {
			return err
		}
		return c.print(variables, func() { c.printVariables(variables) })
	})
	return c.jsonFlag(cmd)
}

func (c *cli) printVariables(variables []task.Variable) {
	if len(variables) == 0 {
		say(c.stderr, "No variables. `drover env set NAME=VALUE` adds one.")
	}
	for _, v := range variables {
		if v.Secret {
			say(c.stdout, "%s (in the keychain)", v.Name)
		} else {
			say(c.stdout, "%s=%s", v.Name, task.OneLine(v.Value, 200))
		}
	}
}

func (c *cli) listVariablesCommand() *cobra.Command {
	return c.onVariables(&cobra.Command{Use: "list [flags]", Short: "List a project's variables", Args: takes(0, 0)},
		func(ctx context.Context, client *api.Client, project task.ProjectID, _ []string) ([]task.Variable, error) {
			return client.Variables(ctx, project)
		})
}

func (c *cli) setVariableCommand() *cobra.Command {
	var v task.Variable
	cmd := &cobra.Command{
		Use: "set NAME[=VALUE] [flags]", Short: "Set a project's variable; with no VALUE, read a secret from stdin into the keychain",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				// The second is not quoted, since it is likely to be the secret.
				return task.Refuse(task.CodeInvalid, "Give one NAME=VALUE, or the NAME alone and its secret on stdin.")
			}
			return takes(1, 1)(cmd, args)
		},
		// Before connecting: an idle engine would exit while the user looks for the secret.
		PreRunE: func(cmd *cobra.Command, args []string) error {
			name, value, given := strings.Cut(args[0], "=")
			v = task.Variable{Name: name, Value: value, Secret: !given}
			if given {
				return nil
			}
			secret, err := c.readSecret(cmd.Context(), "Value (not shown): ")
			v.Value = strings.TrimRight(secret, "\r\n")
			return err
		},
	}
	return c.onVariables(cmd, func(ctx context.Context, client *api.Client, project task.ProjectID, _ []string) ([]task.Variable, error) {
		return client.SetVariable(ctx, project, v)
	})
}

func (c *cli) unsetVariableCommand() *cobra.Command {
	return c.onVariables(&cobra.Command{Use: "unset NAME [flags]", Short: "Remove a project's variable", Args: takes(1, 1)},
		func(ctx context.Context, client *api.Client, project task.ProjectID, args []string) ([]task.Variable, error) {
			return client.UnsetVariable(ctx, project, args[0])
		})
}

func (c *cli) importEnvCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: "import", Short: "Run your login shell, and share its PATH and its proxy, certificate and cloud variables with all projects", Args: takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			imported, err := client.ImportShell(ctx)
			if err != nil {
				return err
			}
			return c.print(imported, func() { say(c.stdout, "%s", imported) })
		}),
	})
}
