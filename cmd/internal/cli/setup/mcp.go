package setup

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/availability"
	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func mcpCommand(c *cli.Invocation) *cobra.Command {
	cmd := cli.Family("mcp", "Connect MCP servers, whose tools agents find on demand and call with your leave",
		mcpListCommand(c), mcpImportCommand(c), mcpAddCommand(c))
	cmd.AddCommand(cli.CompleteNames(cli.ConnectionNames,
		mcpShowCommand(c), mcpEditCommand(c), mcpSecretCommand(c),
		mcpTestCommand(c), mcpRemoveCommand(c),
		mcpSelectCommand(c, "select", "Let a project's tasks find a connection's tools", true),
		mcpSelectCommand(c, "deselect", "Keep a connection from a project's tasks", false),
		mcpGrantCommand(c, "allow", "Let tools of a connection be called without asking", true),
		mcpGrantCommand(c, "revoke", "Ask again before these tools are called", false),
	)...)
	return cmd
}

func mcpListCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: "list", Short: "List the connections", Args: cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			all, err := client.Connections(ctx)
			if err != nil {
				return err
			}
			if len(all) == 0 && !c.AsJSON {
				cli.Say(c.Stderr, "There is no connection yet. `drover mcp import FILE` adds those of an mcpServers JSON.")
				return nil
			}
			return printConnections(ctx, c, client, all, all...)
		}),
	})
}

// printConnections prints value with --json, and otherwise a table.
func printConnections(ctx context.Context, c *cli.Invocation, client *api.Client, value any, all ...task.Connection) error {
	projects, err := client.Projects(ctx)
	if err != nil {
		return err
	}
	listed := func(words []string) string {
		if len(words) == 0 {
			return "none"
		}
		return strings.Join(words, ", ")
	}
	return c.Print(value, func() {
		rows := [][]string{{"NAME", "PROJECTS", "ALLOWED WITHOUT ASKING", "SERVER"}}
		for _, connection := range all {
			var names []string
			for _, project := range projects {
				if slices.Contains(connection.Projects, project.ID) {
					names = append(names, project.Name)
				}
			}
			rows = append(rows, []string{connection.Name, listed(names), listed(connection.Allowed), connection.Summary()})
		}
		cli.Table(c.Stdout, rows)
	})
}

func printSaved(ctx context.Context, c *cli.Invocation, client *api.Client, saved api.SavedConnections, err error) error {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Confirm != "" {
		refusal.Message = strings.TrimSuffix(refusal.Message, ".") + " with --replace."
	}
	if err != nil {
		return err
	}
	for _, note := range saved.Notes {
		cli.Say(c.Stderr, "Note: %s", note)
	}
	if slices.ContainsFunc(saved.Connections, func(c task.Connection) bool { return len(c.Projects) == 0 }) {
		defer cli.Say(c.Stderr, "Next: drover mcp test NAME, then drover mcp select NAME [PROJECT]")
	}
	return printConnections(ctx, c, client, saved, saved.Connections...)
}

// readConfig reads the file that args names, or stdin.
func readConfig(c *cli.Invocation, args []string) (string, error) {
	source := c.Stdin
	if len(args) > 0 && args[0] != "-" {
		file, err := os.Open(availability.ReadPath(args[0], os.Environ()))
		if err != nil {
			// Not quoted: it may be the configuration itself.
			return "", task.Refuse(task.CodeInvalid, "The file cannot be opened (%v); give its path, or - to read stdin.", errors.Unwrap(err))
		}
		defer file.Close()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(cli.DecodeText(source), task.MaxConfig+1))
	if err != nil {
		return "", task.Refuse(task.CodeInvalid, "The configuration cannot be read (%v); give a file of JSON.", err)
	}
	return string(text), nil
}

func addsConnections(c *cli.Invocation, cmd *cobra.Command, request *api.NewConnections) *cobra.Command {
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		saved, err := client.AddConnections(ctx, *request)
		return printSaved(ctx, c, client, saved, err)
	})
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "change a connection of the same name, which then loses its grants")
	return c.JSONFlag(cmd)
}

func mcpImportCommand(c *cli.Invocation) *cobra.Command {
	var request api.NewConnections
	cmd := &cobra.Command{
		Use: "import FILE|-", Short: "Add the servers of an mcpServers JSON; its secrets go to the keychain", Args: cli.Takes(1, 1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			request.Config, err = readConfig(c, args)
			return err
		},
	}
	cmd.Flags().StringVar(&request.Name, "name", "", "the name, for a configuration with one server")
	return addsConnections(c, cmd, &request)
}

func mcpAddCommand(c *cli.Invocation) *cobra.Command {
	var request api.NewConnections
	var server task.Server
	cmd := &cobra.Command{
		Use: "add NAME (--url URL | -- COMMAND [ARG...])", Short: "Add one server; give it secrets with set-secret", Args: cli.Takes(1, -1),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if isProgram := len(args) > 1; isProgram == (server.URL != "") || isProgram && cmd.ArgsLenAtDash() != 1 {
				return task.Refuse(task.CodeInvalid, "Give one name, and either --url or a command after --.")
			}
			if len(args) > 1 {
				server.Command = args[1]
				server.Args = args[2:]
			}
			request.Name = args[0]
			request.Config = server.Config(nil)
			return nil
		},
	}
	cmd.Flags().StringVar(&server.URL, "url", "", "the address of an HTTP server")
	return addsConnections(c, cmd, &request)
}

// onConnection gives cmd work on the connection that its first argument names.
func onConnection(c *cli.Invocation, cmd *cobra.Command, work func(context.Context, *api.Client, task.Connection, []string) error) *cobra.Command {
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		connection, err := client.Connection(ctx, args[0])
		if err != nil {
			return err
		}
		return work(ctx, client, connection, args[1:])
	})
	return c.JSONFlag(cmd)
}

func mcpShowCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "show NAME", Short: "Print a connection's configuration, less its secrets, to edit", Args: cli.Takes(1, 1)}
	return onConnection(c, cmd, func(_ context.Context, _ *api.Client, connection task.Connection, _ []string) error {
		return c.Print(connection, func() { cli.Say(c.Stdout, "%s", connection.Config(nil)) })
	})
}

func mcpEditCommand(c *cli.Invocation) *cobra.Command {
	var edit api.ConnectionEdit
	cmd := &cobra.Command{
		Use: "edit NAME [FILE|-] [--name NEW]", Short: "Give a connection another configuration or name", Args: cli.Takes(1, 2),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if len(args) > 1 {
				edit.Config, err = readConfig(c, args[1:])
			} else if edit.Name == "" {
				err = task.Refuse(task.CodeInvalid, "Give a file with the new configuration, or --name; `drover mcp show` prints the present one.")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&edit.Name, "name", "", "the new name")
	return onConnection(c, cmd, func(ctx context.Context, client *api.Client, connection task.Connection, file []string) error {
		if len(file) == 0 {
			edit.Config = connection.Config(nil)
		}
		saved, err := client.EditConnection(ctx, connection.Name, edit)
		return printSaved(ctx, c, client, saved, err)
	})
}

func mcpSecretCommand(c *cli.Invocation) *cobra.Command {
	var value string
	cmd := &cobra.Command{
		Use: "set-secret NAME VARIABLE|HEADER", Short: "Set a variable of a program, or a header of an HTTP server, from stdin", Args: cli.Takes(2, 2),
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			if strings.ContainsAny(args[1], "=: ") {
				return task.Refuse(task.CodeInvalid, "The value is read from stdin, never from an argument; give only its name.")
			}
			value, err = c.ReadKey(cmd.Context())
			value = strings.TrimSpace(value)
			if err == nil && (value == "" || len(value) > task.MaxSecret) {
				err = task.Refuse(task.CodeInvalid, "Give a value of at most 8 KiB on stdin.")
			}
			return err
		},
	}
	return onConnection(c, cmd, func(ctx context.Context, client *api.Client, connection task.Connection, args []string) error {
		names := &connection.Env
		secret := task.SecretEnv
		if connection.URL != "" {
			names = &connection.Headers
			secret = task.SecretHeader
		}
		if !slices.Contains(connection.SecretNames(), secret(args[0])) {
			*names = append(*names, args[0])
		}
		config := connection.Config(map[task.SecretName]string{secret(args[0]): value})
		saved, err := client.EditConnection(ctx, connection.Name, api.ConnectionEdit{Config: config})
		return printSaved(ctx, c, client, saved, err)
	})
}

func mcpTestCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "test NAME", Short: "Start or reach a server, and list its tools; none is called", Args: cli.Takes(1, 1)}
	return onConnection(c, cmd, func(ctx context.Context, client *api.Client, connection task.Connection, _ []string) error {
		test, err := client.TestConnection(ctx, connection.Name)
		if err != nil {
			return err
		}
		return c.Print(test, func() {
			cli.Say(c.Stderr, "%s works, and offers %s.", test.Name, task.Count(len(test.Tools), "tool"))
			rows := [][]string{{"TOOL", "A CALL", "DESCRIPTION"}}
			for _, tool := range test.Tools {
				permission := "asks you"
				if slices.Contains(test.Allowed, tool.Name) {
					permission = "is allowed"
				}
				rows = append(rows, []string{tool.Name, permission, task.OneLine(tool.Description, 100)})
			}
			cli.Table(c.Stdout, rows)
		})
	})
}

func mcpRemoveCommand(c *cli.Invocation) *cobra.Command {
	var removal api.ConnectionRemoval
	cmd := &cobra.Command{Use: "remove NAME", Short: "Forget a connection, with its secrets and grants", Args: cli.Takes(1, 1)}
	cmd.Flags().BoolVar(&removal.LeaveSecrets, "leave-secrets", false, "do not ask the keychain, for when it is gone")
	return onConnection(c, cmd, func(ctx context.Context, client *api.Client, connection task.Connection, _ []string) error {
		_, err := client.RemoveConnection(ctx, connection.Name, removal)
		if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Confirm != "" {
			refusal.Message += " To remove the connection without deleting its secrets, add --leave-secrets."
		}
		if err != nil {
			return err
		}
		return c.Print(connection, func() { cli.Say(c.Stdout, "Removed %s.", connection.Name) })
	})
}

func mcpSelectCommand(c *cli.Invocation, verb, short string, selected bool) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME [PROJECT]", Short: short, Args: cli.Takes(1, 2)}
	return onConnection(c, cmd, func(ctx context.Context, client *api.Client, connection task.Connection, args []string) error {
		project, err := cli.FindOrAddProject(ctx, client, cli.ArgOr(args, 0, "."))
		if err != nil {
			return err
		}
		connection, err = client.SelectConnection(ctx, connection.Name, api.ConnectionChoice{Project: project.ID, Selected: selected})
		if err != nil {
			return err
		}
		return printConnections(ctx, c, client, connection, connection)
	})
}

func mcpGrantCommand(c *cli.Invocation, verb, short string, allowed bool) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME TOOL...", Short: short, Args: cli.Takes(2, -1)}
	return onConnection(c, cmd, func(ctx context.Context, client *api.Client, connection task.Connection, tools []string) error {
		// A misspelt name would otherwise pass for a grant given or taken back.
		known := connection.Allowed
		kind := "allowed tool"
		if allowed {
			test, err := client.TestConnection(ctx, connection.Name)
			if err != nil {
				return err
			}
			known = nil
			kind = "tool"
			for _, tool := range test.Tools {
				known = append(known, tool.Name)
			}
		}
		for _, tool := range tools {
			if !slices.Contains(known, tool) {
				return task.Refuse(task.CodeNotFound, "%s has no %s %q; `drover mcp test` lists its tools.", connection.Name, kind, task.OneLine(tool, 60))
			}
		}
		connection, err := client.GrantTools(ctx, connection.Name, api.ToolGrant{ID: connection.ID, Tools: tools, Allowed: allowed})
		if err != nil {
			return err
		}
		return printConnections(ctx, c, client, connection, connection)
	})
}
