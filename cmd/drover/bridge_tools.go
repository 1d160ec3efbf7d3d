package main

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/spf13/cobra"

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

// toolForm makes cmd call a tool with in, after read has put the arguments there.
func (c *cli) toolForm(tool string, in *toolInput, read func(args []string) error, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
		if err := read(args); err != nil {
			return err
		}
		return c.printResult(callTool[json.RawMessage](ctx, client, tool, in))
	})
	return c.jsonFlag(cmd)
}

// into reads the arguments that are there into fields, in order.
func into(fields ...*string) func([]string) error {
	return func(args []string) error {
		for i, arg := range args[:min(len(args), len(fields))] {
			*fields[i] = arg
		}
		return nil
	}
}

// lastAsText is into, but the last argument is the text.
func (c *cli) lastAsText(in *toolInput, fields ...*string) func([]string) error {
	return func(args []string) error {
		text, err := c.readArg(args[len(args)-1], bridge.MaxRequest)
		if in.Text = &text; err != nil {
			return err
		}
		return into(fields...)(args)
	}
}

func messageIDs(args []string) (ids []int, err error) {
	for _, arg := range args {
		id, err := strconv.Atoi(arg)
		if err != nil {
			return nil, task.Refuse(task.CodeInvalid, "%q is not the id of a message; give its number.", task.OneLine(arg, 40))
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (c *cli) bridgeToolCommands() []*cobra.Command {
	in := &toolInput{}
	assignment := c.toolForm("assignment", in, into(), &cobra.Command{Use: "assignment", Short: "Show your task, its checks, and what the other tasks are changing", Args: takes(0, 0)})
	message := c.toolForm("send_message", in, c.lastAsText(in), &cobra.Command{Use: "message TEXT", Short: "Leave a message for the user, or with --to for another task", Args: takes(1, 1)})
	message.Flags().StringVar(&in.To, "to", "", "the id of an open task of your project")
	inbox := c.toolForm("inbox", in, into(), &cobra.Command{Use: "inbox", Short: "List the messages that you have not acknowledged", Args: takes(0, 0)})
	inbox.Flags().BoolVar(&in.All, "all", false, "also those that you acknowledged or sent")
	inbox.Flags().Float64Var(&in.Wait, "wait", 0, "wait up to this many `seconds` for one, at most 45")
	ack := c.toolForm("acknowledge", in, func(args []string) (err error) {
		in.IDs, err = messageIDs(args)
		return err
	}, &cobra.Command{Use: "ack ID...", Short: "Acknowledge messages", Args: takes(1, -1)})
	observe := c.toolForm("record_observation", in, c.lastAsText(in), &cobra.Command{Use: "observe TEXT", Short: "Record what you saw yourself, as your own claim", Args: takes(1, 1)})
	observe.Flags().StringVar(&in.Outcome, "outcome", "", "passed or failed")
	return []*cobra.Command{
		assignment, message, inbox, ack, observe,
		c.bridgeCheckCommand(in), c.bridgeBrowserCommand(in), c.bridgePlanCommand(in), c.bridgeSubtaskCommand(in), c.bridgeConnectionCommand(in),
	}
}

func (c *cli) bridgeCheckCommand(in *toolInput) *cobra.Command {
	cmd := &cobra.Command{
		Use: "check [COMMAND|NUMBER]", Short: "Have Drover run one of the project's checks; exit status 3 unless it passes", Args: takes(0, 1),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) (err error) {
			in.Check = argOr(args, 0, "")
			check := task.Check{Execution: task.Execution{Outcome: task.OutcomeRunning}}
			for err == nil && check.Outcome == task.OutcomeRunning {
				check, err = callTool[task.Check](ctx, client, "run_check", in)
			}
			if err == nil {
				err = c.printJSON(check)
			}
			if err == nil && check.Outcome != task.OutcomePassed {
				return errAttention
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&in.Project, "project", "", "the project, if the task has several")
	return c.jsonFlag(cmd)
}

func (c *cli) bridgePlanCommand(in *toolInput) *cobra.Command {
	return c.toolForm("propose_plan", in, func(args []string) (err error) {
		in.Plan, err = c.readArg(args[0], bridge.MaxRequest)
		return err
	}, &cobra.Command{Use: "plan TEXT", Short: "Propose a plan in Markdown, with a ## heading for each step; then end your turn", Args: takes(1, 1)})
}

func (c *cli) bridgeConnectionCommand(in *toolInput) *cobra.Command {
	search := c.toolForm("search_tools", in, into(&in.Query), &cobra.Command{Use: "search [WORDS]", Short: "Find tools, with their schemas", Args: takes(0, 1)})
	call := c.toolForm("call_tool", in, func(args []string) error {
		arguments, err := c.readArg(argOr(args, 2, "{}"), bridge.MaxRequest)
		if in.Connection, in.Tool, in.Arguments = args[0], args[1], json.RawMessage(arguments); err == nil && !json.Valid(in.Arguments) {
			return task.Refuse(task.CodeInvalid, "The arguments are not JSON; give an object that fits the tool's schema.")
		}
		return err
	}, &cobra.Command{Use: "call CONNECTION TOOL [JSON|-]", Short: "Call one, once the user allows it", Args: takes(2, 3)})
	return family("connection", "Use the MCP servers that the user chose for this project", search, call)
}
