package agy

import (
	"cmp"
	"encoding/json"

	"drover/agents"
	"drover/convoy/task"
)

type userMessage struct {
	Event   string     `json:"event"`
	Message promptBody `json:"message"`
}

type promptBody struct {
	Content string `json:"content"`
}

type header struct {
	Event string `json:"event"`
}

type envelope struct {
	// Conversation is set on init only; other events have it in their payload.
	Conversation string  `json:"conversation_id"`
	Step         *step   `json:"step_update"`
	Result       *result `json:"result"`
}

type step struct {
	Conversation string `json:"conversation_id"`
	Index        int    `json:"step_index"`
	State        string `json:"state"`
	Type         string `json:"step_type"`
	Text         string `json:"text_delta"`
	Usage        Tokens `json:"usage"`
	ToolName     string `json:"tool_name"`
	Tool         struct {
		Name       string          `json:"name"`
		Parameters json.RawMessage `json:"parameters"`
		Output     string          `json:"output"`
		Error      struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"tool_info"`
}

type result struct {
	Conversation   string          `json:"conversation_id"`
	Status         string          `json:"status"`
	Response       string          `json:"response"`
	Error          string          `json:"error"`
	FinishedReason string          `json:"finished_reason"`
	Structured     json.RawMessage `json:"structured_output"`
	// Turns and Usage cover the whole conversation.
	Turns  int    `json:"num_turns"`
	Usage  Tokens `json:"usage"`
	Denied []struct {
		Action string `json:"action"`
	} `json:"denied_actions"`
}

// Tokens is what a step or a conversation spent.
type Tokens struct {
	// Input leaves out cache reads; Output already includes thinking.
	Input     int64 `json:"input_tokens"`
	Output    int64 `json:"output_tokens"`
	CacheRead int64 `json:"cache_read_tokens"`
}

// reported is false for all zeros, which failed runs print whatever they spent.
func (u Tokens) reported() bool { return u != Tokens{} }

func (u Tokens) shared() task.Usage {
	return task.Usage{Input: new(u.Input + u.CacheRead), Output: &u.Output, Cached: &u.CacheRead}
}

var toolOperations = map[string]task.Operation{
	"run_command": task.OpRun, "view_file": task.OpRead, "list_dir": task.OpRead,
	"write_to_file": task.OpEdit, "replace_file_content": task.OpEdit, "multi_replace_file_content": task.OpEdit,
	"find_by_name": task.OpSearch, "grep_search": task.OpSearch, "search_web": task.OpSearch, "read_url_content": task.OpFetch,
}

func (s step) call(turn agents.Turn) task.Tool {
	var args struct {
		CommandLine, Cwd, AbsolutePath, TargetFile, DirectoryPath, Pattern, Query, URL, ServerName, ToolName string
	}
	// The model writes the arguments, so any shape may come.
	_ = json.Unmarshal(s.Tool.Parameters, &args)
	if args.ServerName != "" {
		args.ToolName = args.ServerName + "/" + args.ToolName
	}
	name := cmp.Or(s.ToolName, s.Tool.Name, s.Type)
	call := task.Tool{
		Name: name, Operation: cmp.Or(toolOperations[name], task.OpOther), Status: task.ToolRunning, Folder: turn.Elsewhere(args.Cwd),
		Target: cmp.Or(args.CommandLine, turn.Relative(cmp.Or(args.AbsolutePath, args.TargetFile, args.DirectoryPath)),
			args.Pattern, args.Query, args.URL, args.ToolName),
		Output: cmp.Or(s.Tool.Error.Message, s.Tool.Output),
	}
	switch {
	case refusedStep().MatchString(s.Tool.Error.Message):
		call.Status = task.ToolDenied
	case s.State == "ERROR":
		call.Status = task.ToolFailed
	case s.State == "DONE":
		call.Status = task.ToolDone
	}
	return call
}
