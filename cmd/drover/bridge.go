package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

func (c *cli) bridgeCommand() *cobra.Command {
	cmd := family("bridge", "For agents: ask the user, read the assignment, and record evidence", c.bridgeToolsCommand(), c.bridgeCallCommand(), c.bridgeAskCommand())
	cmd.AddCommand(c.bridgeToolCommands()...)
	cmd.Long = "The way back to Drover for an agent that it runs. The address and the token are read from the environment.\n" +
		"Results are JSON. A TEXT of - is read from stdin. An error begins with its code, and has exit status 2."
	return cmd
}

// withBridge runs a command's work with a client of the attempt's bridge.
func withBridge(work func(ctx context.Context, client bridge.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		var client bridge.Client
		url, token, err := os.Getenv(agents.BridgeURLVariable), os.Getenv(agents.BridgeTokenVariable), error(nil)
		if file := os.Getenv(bridge.PassFileVariable); file != "" && token == "" {
			url, token, err = bridge.PassFile(file).Read()
		}
		if err == nil {
			client, err = bridge.NewClient(url, token)
		}
		if err == nil {
			err = work(cmd.Context(), client, args)
		}
		if refusal, refused := errors.AsType[*task.Refusal](err); refused {
			return task.Refuse(task.CodeInvalid, "%s: %s", refusal.Code, refusal.Message)
		}
		return err
	}
}

func callTool[Out, In any](ctx context.Context, client bridge.Client, name string, in In) (out Out, err error) {
	data, err := json.Marshal(in)
	if err == nil {
		data, err = client.Await(ctx, name, data)
	}
	if err == nil {
		err = json.Unmarshal(data, &out)
	}
	return out, err
}

// printResult prints what a tool returned, unless it failed.
func (c *cli) printResult(result json.RawMessage, err error) error {
	if err != nil {
		return err
	}
	return c.printJSON(result)
}

func (c *cli) bridgeToolsCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: "tools", Short: "List this attempt's tools; --json adds the schema of each", Args: takes(0, 0),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, _ []string) error {
			tools, err := client.Tools(ctx)
			if err != nil {
				return err
			}
			return c.print(tools, func() {
				for _, tool := range tools {
					say(c.stdout, "%s\n    %s", tool.Signature(), tool.Description)
				}
			})
		}),
	})
}

func (c *cli) bridgeCallCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: "call NAME [JSON]", Short: "Call any tool with a JSON object, which is read from stdin unless it is given", Args: takes(1, 2),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
			arguments, err := c.readArg(argOr(args, 1, "-"), bridge.MaxRequest)
			if err != nil {
				return err
			}
			return c.printResult(client.Await(ctx, args[0], []byte(arguments)))
		}),
	})
}
