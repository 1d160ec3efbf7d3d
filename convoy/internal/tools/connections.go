package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"drover/convoy/bridge"
	"drover/convoy/connection"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/connections"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

const (
	usualMatches = 8
	maxMatches   = 50
	// maxDirect keeps the whole list under what model providers accept.
	maxDirect = 80
)

// toolbox is one attempt's way to the tools of its projects' connections.
type toolbox struct {
	service *Service
	task    task.Task
	pool    *connection.Pool
}

// openToolbox returns an attempt's tools for connections, and what ends their servers.
func (s *Service) openToolbox(ctx context.Context, t task.Task) (tools []bridge.Tool, end func()) {
	b := toolbox{service: s, task: t}
	selected, err := b.selected()
	if err != nil {
		ledger.Log(t.ID).Error("its connections could not be read", "error", err)
	}
	if len(selected) == 0 {
		return nil, func() {}
	}
	// A server runs outside the sandbox, so nothing in its environment is pointed at what the agent writes.
	b.pool, end = s.Connections.OpenPool(t.Folder(), s.TaskEnv.ProgramEnv(ctx))
	call := bridge.NewTool("call_tool",
		"Call a tool that search_tools found. The user is asked first, unless they have allowed that tool.", b.callNamed)
	call.Input.Properties["arguments"] = &jsonschema.Schema{Type: "object", Description: "What the tool's input_schema asks for."}
	tools = []bridge.Tool{bridge.NewTool("search_tools",
		"Find tools of the MCP servers that the user connected to this project ("+task.OneLine(namesOf(selected), 400)+"). Finding a tool does not allow it.", b.search), call}
	if t.Last().MCP == task.ToolsDirect {
		tools = append(tools, b.direct(ctx, selected)...)
	}
	return tools, end
}

func namesOf(connections []task.Connection) string {
	var names []string
	for _, c := range connections {
		names = append(names, c.Name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// selected reads the store each time, so that a change holds for a turn under way.
func (b toolbox) selected() ([]task.Connection, error) {
	all, err := b.service.Store.Connections()
	return slices.DeleteFunc(all, func(c task.Connection) bool {
		return !slices.ContainsFunc(b.task.Workspaces, func(w task.Workspace) bool { return slices.Contains(c.Projects, w.Project) })
	}), err
}

func (b toolbox) named(name string) (task.Connection, error) {
	selected, err := b.selected()
	if at := connections.IndexOfConnection(selected, name); at >= 0 {
		return selected[at], nil
	}
	return task.Connection{}, cmp.Or(err, task.Refuse(task.CodeNotFound,
		"This project has no connection %q; it has %s. Only the user can add one.", task.OneLine(name, 60), namesOf(selected)))
}

// current returns a connection as it is now, unless it is no longer the same one.
func (b toolbox) current(c task.Connection) (task.Connection, error) {
	selected, err := b.selected()
	if at := slices.IndexFunc(selected, func(now task.Connection) bool { return now.ID == c.ID }); at >= 0 {
		return selected[at], nil
	}
	return c, cmp.Or(err, task.Refuse(task.CodeConnectionLost, "The user has changed or withdrawn the connection %s, so nothing was called; use search_tools.", c.Name))
}

type searchInput struct {
	Query      string `json:"query,omitempty" jsonschema:"Words for what you need. Without any, every tool matches."`
	Connection string `json:"connection,omitempty" jsonschema:"Search only this connection."`
	Limit      int    `json:"limit,omitempty" jsonschema:"How many tools to return: 8 when absent, 50 at most."`
}

type searchResult struct {
	Tools []task.ConnectionTool `json:"tools"`
	// More is how many further tools match.
	More     int             `json:"more,omitempty"`
	Problems []*task.Refusal `json:"problems,omitempty"`
}

func (b toolbox) search(ctx context.Context, _ bridge.Caller, in searchInput) (searchResult, error) {
	selected, err := b.selected()
	if in.Connection != "" {
		selected = make([]task.Connection, 1)
		selected[0], err = b.named(in.Connection)
	}
	if err != nil {
		return searchResult{}, err
	}
	tools, problems := b.list(ctx, selected)
	if len(selected) == 1 && len(problems) == 1 {
		return searchResult{}, problems[0]
	}
	tools = connection.Search(tools, in.Query)
	shown := min(cmp.Or(max(in.Limit, 0), usualMatches), maxMatches, len(tools))
	return searchResult{Tools: tools[:shown], More: len(tools) - shown, Problems: problems}, nil
}

// list asks servers for their tools, all at once. One that is slow to start goes on starting.
func (b toolbox) list(ctx context.Context, connections []task.Connection) (tools []task.ConnectionTool, problems []*task.Refusal) {
	ctx, cancel := context.WithTimeout(ctx, asking.ToolPatience)
	defer cancel()
	lists := make([][]task.ConnectionTool, len(connections))
	failures := make([]error, len(connections))
	var waiting sync.WaitGroup
	for i, c := range connections {
		waiting.Go(func() { lists[i], failures[i] = b.pool.Tools(ctx, c) })
	}
	waiting.Wait()
	for i, err := range failures {
		if refusal, ok := errors.AsType[*task.Refusal](err); ok {
			problems = append(problems, refusal)
		} else if err != nil {
			problems = append(problems, &task.Refusal{
				Code: task.CodeConnectionTimeout, Message: "The connection " + connections[i].Name + " has not answered yet, and may still be starting; try again.",
			})
		}
	}
	return slices.Concat(lists...), problems
}

type callInput struct {
	Connection string          `json:"connection"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments,omitempty"`
}

func (b toolbox) callNamed(ctx context.Context, caller bridge.Caller, in callInput) (connection.Result, error) {
	c, err := b.named(in.Connection)
	if err != nil {
		return connection.Result{}, err
	}
	tools, problems := b.list(ctx, []task.Connection{c})
	switch {
	case len(problems) > 0:
		return connection.Result{}, problems[0]
	case !slices.ContainsFunc(tools, func(tool task.ConnectionTool) bool { return tool.Name == in.Tool }):
		return connection.Result{}, task.Refuse(task.CodeNotFound, "The connection %s has no tool %q; find one with search_tools.", c.Name, task.OneLine(in.Tool, 60))
	}
	return b.call(ctx, caller, c, in.Tool, in.Arguments)
}

// call is the only way from an agent to a connection's tool.
func (b toolbox) call(ctx context.Context, caller bridge.Caller, c task.Connection, tool string, given json.RawMessage) (connection.Result, error) {
	arguments, err := objectIn(given)
	if err != nil {
		return connection.Result{}, err
	}
	c, err = b.current(c)
	if err != nil {
		return connection.Result{}, err
	}
	if !slices.Contains(c.Allowed, tool) {
		err = b.obtainPermission(ctx, caller, c, c.Request(tool, arguments))
		if err != nil {
			return connection.Result{}, err
		}
	}
	return b.pool.Call(ctx, c, tool, arguments)
}

func (b toolbox) obtainPermission(ctx context.Context, caller bridge.Caller, c task.Connection, r task.Request) error {
	if len(r.Permission)+len(r.Target) > task.MaxTarget {
		return task.Refuse(bridge.CodeTooLarge, "The user is shown the arguments before a call, so they may hold at most %d KiB; send less.", task.MaxTarget>>10)
	}
	switch decision, err := b.service.Asking.AskDecision(ctx, caller, r); {
	case err != nil:
		return err
	case !decision.Allow:
		return task.Refuse(task.CodeNotGranted, "%s", decision.Explain("The user did not allow this call, so it was not made. Do not seek another way to the same end."))
	}
	// The answer may have taken minutes.
	_, err := b.current(c)
	return err
}

// objectIn returns arguments in one spelling, so that the same call is the same request.
func objectIn(given json.RawMessage) (json.RawMessage, error) {
	// Some models send an object as a string.
	var quoted string
	if json.Unmarshal(given, &quoted) == nil {
		given = json.RawMessage(quoted)
	}
	object := map[string]json.RawMessage{}
	if len(given) > 0 && (json.Unmarshal(given, &object) != nil || object == nil) {
		return nil, task.Refuse(task.CodeInvalid, "The arguments must be a JSON object that fits the tool's input_schema.")
	}
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(object)
	return bytes.TrimSpace(compact.Bytes()), err
}

var notInToolName = regexp.MustCompile(`[^a-z0-9A-Z_]+`)

// direct makes each tool one of the bridge's, under a prefix that none of Drover's own has.
func (b toolbox) direct(ctx context.Context, selected []task.Connection) (direct []bridge.Tool) {
	tools, problems := b.list(ctx, selected)
	for _, tool := range tools {
		c := selected[connections.IndexOfConnection(selected, tool.Connection)]
		// CLIs add a prefix of their own, and providers allow 64 characters.
		name := task.Clip(notInToolName.ReplaceAllString("via_"+task.Clip(c.Name, 16)+"_"+tool.Name, "_"), 50)
		made := bridge.NewTool(name, tool.Description, func(ctx context.Context, caller bridge.Caller, arguments json.RawMessage) (connection.Result, error) {
			return b.call(ctx, caller, c, tool.Name, arguments)
		})
		made.Input = servable(tool.Input)
		if made.Input != nil && len(direct) < maxDirect && !slices.ContainsFunc(direct, func(other bridge.Tool) bool { return other.Name == name }) {
			direct = append(direct, made)
		}
	}
	var warnings []string
	for _, problem := range problems {
		warnings = append(warnings, problem.Message)
	}
	if left := len(tools) - len(direct); left > 0 {
		warnings = append(warnings, fmt.Sprintf("%s could not be listed directly, and can be found on demand.", task.Count(left, "MCP tool")))
	}
	if ctx.Err() == nil {
		b.service.Ledger.Warn(b.task.ID, warnings)
	}
	return direct
}

// servable returns nil for a schema over which the SDK would panic, taking the whole bridge with it.
func servable(input json.RawMessage) *jsonschema.Schema {
	var schema jsonschema.Schema
	if json.Unmarshal(input, &schema) != nil || schema.Type != "object" || bytes.Contains(input, []byte("x-mcp-header")) {
		return nil
	}
	if _, err := json.Marshal(&schema); err != nil {
		return nil
	}
	return &schema
}
