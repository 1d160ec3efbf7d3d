package helper

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

// toolInput has the fields of every tool that has a command of its own. Each sends only those that it set.
type toolInput struct {
	Text     *string `json:"text,omitempty"`
	To       string  `json:"to,omitempty"`
	All      bool    `json:"all,omitempty"`
	Wait     float64 `json:"wait_seconds,omitempty"`
	IDs      []int   `json:"ids,omitempty"`
	Check    string  `json:"check,omitempty"`
	Project  string  `json:"project,omitempty"`
	Outcome  string  `json:"outcome,omitempty"`
	URL      string  `json:"url,omitempty"`
	Selector string  `json:"selector,omitempty"`
	Submit   bool    `json:"submit,omitempty"`
	FullPage bool    `json:"full_page,omitempty"`
	Width    int     `json:"width,omitempty"`
	Base64   bool    `json:"base64,omitempty"`

	Plan       string          `json:"plan,omitempty"`
	Subtasks   []subtaskInput  `json:"subtasks,omitempty"`
	Subtask    string          `json:"subtask,omitempty"`
	Result     bool            `json:"result,omitempty"`
	Offset     int             `json:"offset,omitempty"`
	Query      string          `json:"query,omitempty"`
	Connection string          `json:"connection,omitempty"`
	Tool       string          `json:"tool,omitempty"`
	Arguments  json.RawMessage `json:"arguments,omitempty"`
}

// callsTool makes cmd call a tool with in, after read has put the arguments there.
func callsTool(c *cli.Invocation, tool string, in *toolInput, read func(args []string) error, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
		if err := read(args); err != nil {
			return err
		}
		result, err := callTool[json.RawMessage](ctx, client, tool, in)
		if err != nil {
			return err
		}
		return c.PrintJSON(result)
	})
	return c.JSONFlag(cmd)
}

// argsInto reads the arguments that are there into fields, in order.
func argsInto(fields ...*string) func([]string) error {
	return func(args []string) error {
		for i, arg := range args[:min(len(args), len(fields))] {
			*fields[i] = arg
		}
		return nil
	}
}

// lastAsText is argsInto, but the last argument is the text.
func lastAsText(c *cli.Invocation, in *toolInput, fields ...*string) func([]string) error {
	return func(args []string) error {
		text, err := c.ReadArg(args[len(args)-1], bridge.MaxRequest)
		in.Text = &text
		if err != nil {
			return err
		}
		return argsInto(fields...)(args)
	}
}

func bridgeToolCommands(c *cli.Invocation) []*cobra.Command {
	in := &toolInput{}
	assignment := callsTool(c, "assignment", in, argsInto(), &cobra.Command{Use: "assignment", Short: "Show your task, its checks, and what the other tasks are changing", Args: cli.Takes(0, 0)})
	message := callsTool(c, "send_message", in, lastAsText(c, in), &cobra.Command{Use: "message TEXT", Short: "Leave a message for the user, or with --to for another task", Args: cli.Takes(1, 1)})
	message.Flags().StringVar(&in.To, "to", "", "the id of an open task of your project")
	inbox := callsTool(c, "inbox", in, argsInto(), &cobra.Command{Use: "inbox", Short: "List the messages that you have not acknowledged", Args: cli.Takes(0, 0)})
	inbox.Flags().BoolVar(&in.All, "all", false, "also those that you acknowledged or sent")
	inbox.Flags().Float64Var(&in.Wait, "wait", 0, "wait up to this many `seconds` for one, at most 45")
	ack := callsTool(c, "acknowledge", in, func(args []string) (err error) {
		in.IDs, err = cli.MessageIDs(args)
		return err
	}, &cobra.Command{Use: "ack ID...", Short: "Acknowledge messages", Args: cli.Takes(1, -1)})
	observe := callsTool(c, "record_observation", in, lastAsText(c, in), &cobra.Command{Use: "observe TEXT", Short: "Record what you saw yourself, as your own claim", Args: cli.Takes(1, 1)})
	observe.Flags().StringVar(&in.Outcome, "outcome", "", "passed or failed")
	return []*cobra.Command{
		assignment, message, inbox, ack, observe,
		bridgeCheckCommand(c, in), bridgeBrowserCommand(c, in), bridgePlanCommand(c, in), bridgeSubtaskCommand(c, in), bridgeConnectionCommand(c, in),
	}
}

func bridgeCheckCommand(c *cli.Invocation, in *toolInput) *cobra.Command {
	cmd := &cobra.Command{
		Use: "check [COMMAND|NUMBER]", Short: "Have Drover run one of the project's checks; exit status 3 unless it passes", Args: cli.Takes(0, 1),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) (err error) {
			in.Check = cli.ArgOr(args, 0, "")
			check := task.Check{Execution: task.Execution{Outcome: task.OutcomeRunning}}
			for check.Outcome == task.OutcomeRunning {
				check, err = callTool[task.Check](ctx, client, "run_check", in)
				if err != nil {
					return err
				}
			}
			if err := c.PrintJSON(check); err != nil {
				return err
			}
			if check.Outcome != task.OutcomePassed {
				return cli.ErrAttention
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&in.Project, "project", "", "the project, if the task has several")
	return c.JSONFlag(cmd)
}

func bridgePlanCommand(c *cli.Invocation, in *toolInput) *cobra.Command {
	return callsTool(c, "propose_plan", in, func(args []string) (err error) {
		in.Plan, err = c.ReadArg(args[0], bridge.MaxRequest)
		return err
	}, &cobra.Command{Use: "plan TEXT", Short: "Propose a plan in Markdown, with a ## heading for each step; then end your turn", Args: cli.Takes(1, 1)})
}

func bridgeConnectionCommand(c *cli.Invocation, in *toolInput) *cobra.Command {
	search := callsTool(c, "search_tools", in, argsInto(&in.Query), &cobra.Command{Use: "search [WORDS]", Short: "Find tools, with their schemas", Args: cli.Takes(0, 1)})
	call := callsTool(c, "call_tool", in, func(args []string) error {
		arguments, err := c.ReadArg(cli.ArgOr(args, 2, "{}"), bridge.MaxRequest)
		in.Connection = args[0]
		in.Tool = args[1]
		in.Arguments = json.RawMessage(arguments)
		if err == nil && !json.Valid(in.Arguments) {
			return task.Refuse(task.CodeInvalid, "The arguments are not JSON; give an object that fits the tool's schema.")
		}
		return err
	}, &cobra.Command{Use: "call CONNECTION TOOL [JSON|-]", Short: "Call one, once the user allows it", Args: cli.Takes(2, 3)})
	return cli.Family("connection", "Use the MCP servers that the user chose for this project", search, call)
}
