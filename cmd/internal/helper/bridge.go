package helper

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"drover/agents"
	"drover/cmd/internal/cli"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

func bridgeCommand(c *cli.Invocation) *cobra.Command {
	cmd := cli.Family("bridge", "For agents: ask the user, read the assignment, and record evidence", bridgeToolsCommand(c), bridgeCallCommand(c), bridgeAskCommand(c))
	cmd.AddCommand(bridgeToolCommands(c)...)
	cmd.Long = "The way back to Drover for an agent that it runs. The address and the token are read from the environment.\n" +
		"Results are JSON. A TEXT of - is read from stdin. An error begins with its code, and has exit status 2."
	return cmd
}

// withBridge runs a command's work with a client of the attempt's bridge.
func withBridge(work func(ctx context.Context, client bridge.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		client, err := bridgeClient()
		if err == nil {
			err = work(cmd.Context(), client, args)
		}
		if refusal, refused := errors.AsType[*task.Refusal](err); refused {
			return task.Refuse(task.CodeInvalid, "%s: %s", refusal.Code, refusal.Message)
		}
		return err
	}
}

// bridgeClient finds the bridge of this attempt in the environment, or in the file that it names.
func bridgeClient() (bridge.Client, error) {
	token := os.Getenv(agents.BridgeTokenVariable)
	file := os.Getenv(bridge.PassFileVariable)
	if token != "" || file == "" {
		return bridge.NewClient(os.Getenv(agents.BridgeURLVariable), token)
	}
	url, token, err := bridge.PassFile(file).Read()
	if err != nil {
		return bridge.Client{}, err
	}
	return bridge.NewClient(url, token)
}

func callTool[Out, In any](ctx context.Context, client bridge.Client, name string, in In) (out Out, err error) {
	data, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	data, err = client.Await(ctx, name, data)
	if err != nil {
		return out, err
	}
	err = json.Unmarshal(data, &out)
	return out, err
}

func bridgeToolsCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: "tools", Short: "List this attempt's tools; --json adds the schema of each", Args: cli.Takes(0, 0),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, _ []string) error {
			tools, err := client.Tools(ctx)
			if err != nil {
				return err
			}
			return c.Print(tools, func() {
				for _, tool := range tools {
					cli.Say(c.Stdout, "%s\n    %s", tool.Signature(), tool.Description)
				}
			})
		}),
	})
}

func bridgeCallCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: "call NAME [JSON]", Short: "Call any tool with a JSON object, which is read from stdin unless it is given", Args: cli.Takes(1, 2),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
			arguments, err := c.ReadArg(cli.ArgOr(args, 1, "-"), bridge.MaxRequest)
			if err != nil {
				return err
			}
			result, err := client.Await(ctx, args[0], []byte(arguments))
			if err != nil {
				return err
			}
			return c.PrintJSON(result)
		}),
	})
}
