package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"drover/agents"
	"drover/convoy/task"
)

type header struct {
	Type string `json:"type"`
}

type userMessage struct {
	Type    string     `json:"type"`
	UUID    string     `json:"uuid"`
	Message promptBody `json:"message"`
}

type promptBody struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type systemHeader struct {
	Subtype string `json:"subtype"`
}

type systemEvent struct {
	SessionID   string `json:"session_id"`
	ToolName    string `json:"tool_name"`
	ToolUseID   string `json:"tool_use_id"`
	Attempt     int    `json:"attempt"`
	MaxRetries  int    `json:"max_retries"`
	ErrorStatus int    `json:"error_status"`
	Error       string `json:"error"`

	KeySource string           `json:"apiKeySource"`
	Mode      string           `json:"permissionMode"`
	Servers   []mcpServer      `json:"mcp_servers"`
	Tasks     []backgroundTask `json:"tasks"`
}

type hookEvent struct {
	Name    string `json:"hook_name"`
	Outcome string `json:"outcome"`
	Stderr  string `json:"stderr"`
}

type lifecycleEvent struct {
	SessionID string `json:"session_id"`
	Command   string `json:"command_uuid"`
	State     string `json:"state"`
}

type messageEvent struct {
	Type      string `json:"type"`
	SessionID string `json:"session_id"`
	UUID      string `json:"uuid"`
	Replay    bool   `json:"isReplay"`
	// Parent is set on a subagent's messages.
	Parent  string `json:"parent_tool_use_id"`
	Error   string `json:"error"`
	Message struct {
		Model   string  `json:"model"`
		Content content `json:"content"`
	} `json:"message"`
}

// content is a list of blocks, or a string that stands for one text block.
type content []block

func (c *content) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '"' {
		*c = content{{Type: "text"}}
		return jsonv2.UnmarshalDecode(in, &(*c)[0].Text)
	}
	return jsonv2.UnmarshalDecode(in, (*[]block)(c))
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	Output    toolOutput      `json:"content"`
	IsError   bool            `json:"is_error"`
}

// toolOutput is the text of a tool's result. Its shape is the tool's own
// affair, so one that is not text is no fault.
type toolOutput string

func (o *toolOutput) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '"' {
		return jsonv2.UnmarshalDecode(in, (*string)(o))
	}
	raw, err := in.ReadValue()
	var parts []struct{ Type, Text string }
	_ = json.Unmarshal(raw, &parts)
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = cmp.Or(part.Text, "["+part.Type+"]")
	}
	*o = toolOutput(strings.Join(texts, "\n"))
	return err
}

type resultEvent struct {
	SessionID      string    `json:"session_id"`
	Subtype        string    `json:"subtype"`
	IsError        *bool     `json:"is_error"`
	TerminalReason string    `json:"terminal_reason"`
	StopReason     string    `json:"stop_reason"`
	NumTurns       *int      `json:"num_turns"`
	Result         string    `json:"result"`
	Errors         []string  `json:"errors"`
	APIErrorStatus int       `json:"api_error_status"`
	StartupFailure string    `json:"startup_failure_reason"`
	Denials        *[]denial `json:"permission_denials"`
	Usage          struct {
		Input        int64 `json:"input_tokens"`
		CacheRead    int64 `json:"cache_read_input_tokens"`
		CacheWritten int64 `json:"cache_creation_input_tokens"`
		Output       int64 `json:"output_tokens"`
	} `json:"usage"`
	Models map[string]struct {
		Provider string `json:"provider"`
	} `json:"modelUsage"`
	// TotalCost covers the whole conversation; TurnCosts only this turn, by model.
	TotalCost *float64 `json:"total_cost_usd"`
	TurnCosts map[string]struct {
		Cost *float64 `json:"costUSD"`
	} `json:"model_usage_since_last_result"`
}

type denial struct {
	ToolName  string          `json:"tool_name"`
	ToolUseID string          `json:"tool_use_id"`
	Input     json.RawMessage `json:"tool_input"`
}

var operations = map[string]task.Operation{
	"Bash": task.OpRun, "PowerShell": task.OpRun, "Read": task.OpRead,
	"Write": task.OpEdit, "Edit": task.OpEdit, "MultiEdit": task.OpEdit, "NotebookEdit": task.OpEdit,
	"Glob": task.OpSearch, "Grep": task.OpSearch, "WebSearch": task.OpSearch, "WebFetch": task.OpFetch,
}

type arguments struct {
	Command      string `json:"command"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Pattern      string `json:"pattern"`
	URL          string `json:"url"`
	Query        string `json:"query"`
	Description  string `json:"description"`
}

func readArguments(input json.RawMessage) (args arguments) {
	// The model writes the arguments, so any shape may come.
	_ = json.Unmarshal(input, &args)
	return args
}

func describeCall(turn agents.Turn, name string, input json.RawMessage) task.Tool {
	args := readArguments(input)
	target := cmp.Or(args.Command, turn.Relative(cmp.Or(args.FilePath, args.NotebookPath)), args.Pattern, args.URL, args.Query, args.Description)
	return task.Tool{Name: name, Operation: cmp.Or(operations[name], task.OpOther), Target: agents.Excerpt(target), Status: task.ToolRunning}
}
