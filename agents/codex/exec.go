package codex

import (
	"encoding/json"
	"regexp"
	"strings"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// execLine is an event of `codex exec --json`, which only a recording has.
type execLine struct {
	Thread  string          `json:"thread_id"`
	Message string          `json:"message"`
	Error   problem         `json:"error"`
	Item    json.RawMessage `json:"item"`
	Usage   struct {
		Input  *int64 `json:"input_tokens"`
		Output *int64 `json:"output_tokens"`
		Cached *int64 `json:"cached_input_tokens"`
	} `json:"usage"`
}

// execItems gives the server's name for each type of item.
var execItems = map[string]string{
	"agent_message": "agentMessage", "command_execution": "commandExecution", "file_change": "fileChange",
	"mcp_tool_call": "mcpToolCall", "collab_tool_call": "collabAgentToolCall", "web_search": "webSearch",
}

func (d *decoder) execEvent(kind string, line []byte, out *agents.Output) {
	var event execLine
	if !out.Parse(line, &event) {
		return
	}
	switch kind {
	case "thread.started":
		d.opened(event.Thread, out)
	case "turn.started":
		d.begin("", out)
	case "item.started", "item.completed":
		d.execItem(event.Item, kind == "item.completed", out)
	case "item.updated":
	case "error":
		if strings.HasPrefix(event.Message, "Reconnecting") {
			d.retry(problem{Message: event.Message}, out)
		}
	case "turn.failed":
		d.fail(execFailure(event.Error), out)
	case "turn.completed":
		// The count covers the whole thread, and no earlier total comes with it.
		if d.turn.Resume == "" {
			out.Usage("", tokens(event.Usage).usage())
		}
		d.succeed("", out)
	default:
		out.Unknown(kind, line)
	}
}

func (d *decoder) execItem(data []byte, completed bool, out *agents.Output) {
	var it item
	var run struct {
		Output   string `json:"aggregated_output"`
		ExitCode *int   `json:"exit_code"`
	}
	if !parseItem(data, &it, completed, out) || !out.Parse(data, &run) {
		return
	}
	it.Output = run.Output
	if it.Type == "commandExecution" && it.Status == "failed" && run.ExitCode == nil {
		// It never started.
		it.Status = "declined"
	}
	d.show(it, true, completed, out)
}

// The errors of `codex exec` are only words. The provider's own come after these.
var (
	execAuth  = regexp.MustCompile(`^unexpected status 401 `)
	execQuota = lazy.Regexp(`^(exceeded retry limit, last status: 429|Quota exceeded|You.ve hit your usage limit)`)
)

func execFailure(p problem) task.Failure {
	f := p.failure()
	switch {
	case execAuth.MatchString(p.Message):
		f.Reason = task.Auth
	case execQuota().MatchString(p.Message):
		f.Reason = task.Quota
	}
	return f
}
