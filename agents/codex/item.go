package codex

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// item is a message or a tool call.
type item struct {
	ID      string   `json:"id"`
	Type    string   `json:"type"`
	Status  string   `json:"status"`
	Text    string   `json:"text"`
	Summary []string `json:"summary"`

	Command string `json:"command"`
	Folder  string `json:"cwd"`
	Actions []struct {
		Command string `json:"command"`
	} `json:"commandActions"`
	Output  string `json:"aggregatedOutput"`
	Changes []struct {
		Path string     `json:"path"`
		Diff string     `json:"diff"`
		Kind changeKind `json:"kind"`
	} `json:"changes"`
	Server string `json:"server"`
	Tool   string `json:"tool"`
	Result struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"result"`
	Error  problem `json:"error"`
	Query  string  `json:"query"`
	Path   string  `json:"path"`
	Prompt string  `json:"prompt"`
}

// changeKind is an object from the server, and a bare word from `codex exec`.
type changeKind struct{ movedTo string }

func (k *changeKind) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, &struct {
		Path *string `json:"move_path"`
	}{&k.movedTo})
}

// operations holds the types of item that are tool calls.
var operations = map[string]task.Operation{
	"commandExecution": task.OpRun, "fileChange": task.OpEdit, "webSearch": task.OpSearch, "imageView": task.OpRead,
	"mcpToolCall": task.OpOther, "dynamicToolCall": task.OpOther, "collabAgentToolCall": task.OpOther,
}

func (d *decoder) item(params []byte, completed bool, out *agents.Output) {
	var event struct {
		Thread string          `json:"threadId"`
		Item   json.RawMessage `json:"item"`
	}
	var it item
	if !out.Parse(params, &event) {
		return
	}
	if completed && event.Thread == d.thread && len(d.unread) > 0 {
		d.echoed(event.Item, out)
	}
	if parseItem(event.Item, &it, completed, out) {
		d.show(it, event.Thread == d.thread, completed, out)
	}
}

// parseItem reports whether an item is one to show. The type is read first,
// since a type that is not known may use the same names for other things.
func parseItem(data []byte, it *item, completed bool, out *agents.Output) bool {
	var head struct {
		Type string `json:"type"`
	}
	if !out.Parse(data, &head) {
		return false
	}
	kind := cmp.Or(execItems[head.Type], head.Type)
	switch kind {
	case "userMessage", "hookPrompt", "functionCallOutput", "subAgentActivity", "sleep", "contextCompaction", "todo_list":
		return false
	case "agentMessage", "reasoning", "plan":
	default:
		if operations[kind] == "" {
			if completed {
				out.Unknown("item/"+kind, data)
			}
			return false
		}
	}
	parsed := out.Parse(data, it)
	it.Type = kind
	return parsed
}

// show takes an item, which is a sub-agent's unless own is set.
func (d *decoder) show(it item, own, completed bool, out *agents.Output) {
	d.rejected = 0
	switch {
	case operations[it.Type] != "":
		if own && !completed {
			d.answer = ""
		}
		d.toolCall(it, completed, out)
	case !own || !completed:
	case it.Type == "reasoning":
		if text := cmp.Or(it.Text, strings.Join(it.Summary, "\n\n")); text != "" {
			out.Emit(task.Event{Kind: task.EventThinking, Text: text})
		}
	default:
		d.answer = it.Text
		d.unanswered = false
		if it.Text != "" {
			out.Emit(task.Event{Kind: task.EventText, Text: it.Text})
		}
	}
}

// An MCP call that was not allowed is only a failed one, with these words from Codex.
var refusedMCP = regexp.MustCompile(`requires approval|^user (rejected|cancelled) MCP`)

func (d *decoder) toolCall(it item, completed bool, out *agents.Output) {
	tool := it.describe(d.turn)
	if tool.Operation == task.OpRun {
		d.rollout.hadShell = true
	}
	switch {
	case !completed:
		d.calls[it.ID] = tool
		d.patched[it.ID] = it.paths(d.turn)
	case it.Status == "declined" || refusedMCP.MatchString(it.Error.Message):
		tool.Status = task.ToolDenied
		d.deny(it.ID, tool, out)
	case it.Status == "failed":
		tool.Status = task.ToolFailed
	default:
		tool.Status = task.ToolDone
	}
	if completed {
		delete(d.calls, it.ID)
		delete(d.patched, it.ID)
	}
	out.Tool(it.ID, tool)
}

func (it item) paths(turn agents.Turn) string {
	var paths []string
	for _, change := range it.Changes {
		paths = append(paths, turn.Relative(change.Path))
		if change.Kind.movedTo != "" {
			paths = append(paths, turn.Relative(change.Kind.movedTo))
		}
	}
	return strings.Join(paths, ", ")
}

func (it item) describe(turn agents.Turn) task.Tool {
	var texts []string
	for _, change := range it.Changes {
		texts = append(texts, change.Diff)
	}
	for _, part := range it.Result.Content {
		texts = append(texts, part.Text)
	}
	name := cmp.Or(it.Tool, it.Type)
	command := it.Command
	if it.Server != "" {
		name = it.Server + "/" + name
	}
	if len(it.Actions) == 1 {
		// The command as the model wrote it, without the shell around it.
		command = cmp.Or(it.Actions[0].Command, command)
	}
	return task.Tool{
		Name: name, Operation: operations[it.Type], Status: task.ToolRunning, Folder: turn.Elsewhere(it.Folder),
		Target: agents.Excerpt(cmp.Or(command, it.paths(turn), it.Query, turn.Relative(it.Path), it.Prompt)),
		Output: agents.Excerpt(cmp.Or(it.Output, it.Error.Message, strings.Join(texts, "\n"))),
	}
}
