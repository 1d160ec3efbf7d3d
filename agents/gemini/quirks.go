package gemini

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/agents/acp"
	"drover/convoy/task"
)

var (
	retryNote = regexp.MustCompile(`(?s)^\[Retry (\d+)/(\d+)\] (.*)\. Retrying in \d+s\.\.\.$`)
	modeNote  = regexp.MustCompile(`^\[MODE_UPDATE\] (\w+)$`)
	refusal   = regexp.MustCompile(`^Tool "[^"]*" was canceled by the user\.|^Tool execution (for ".*" )?denied by policy`)
)

func newQuirks(turn agents.Turn) acp.Quirks {
	r := &replies{live: turn.Worktree != ""}
	return acp.Quirks{
		ModelInLaunch:     true,
		ForgetsUnanswered: true,
		// The next turn would take its settings and hooks from here.
		Guarded: []string{".gemini"},
		MCPTool: mcpTool,

		ShellCall: shellCall,

		Chunk: r.chunk,
		Metered: func() {
			r.open = false
			r.metered = true
		},
		Notification: r.notification,
		Ending:       r.ending,
		Denied:       func(output string, _ json.RawMessage) bool { return refusal.MatchString(output) || isWithheld(output) },
		Failure:      func(cause *sdk.RequestError, f *task.Failure) { refine(cause, turn.Model, f) },
		Usage:        tokens,
	}
}

// mcpTool reads the CLI's own word on whose tool it is. That has its spaces
// trimmed, so the call's id, which starts with the name that was called, must agree.
func mcpTool(call sdk.ToolCallUpdate) (server, tool string) {
	var meta struct {
		MCP struct {
			Server string `json:"server_name"`
			Tool   string `json:"tool_name"`
		} `json:"mcp"`
	}
	all, _ := call.Meta.Value()
	if own, err := json.Marshal(all["gemini-cli"]); err != nil || json.Unmarshal(own, &meta) != nil {
		return "", ""
	}
	server = meta.MCP.Server
	tool = meta.MCP.Tool
	if server == agents.BridgeServer && !strings.HasPrefix(string(call.ToolCallId), "mcp_"+server+"_"+tool+"__") {
		return "another " + server, tool
	}
	return server, tool
}

func (r *replies) chunk(chunk *acp.Chunk, out *agents.Output) {
	switch retry, mode := retryNote.FindStringSubmatch(chunk.Text), modeNote.FindStringSubmatch(chunk.Text); {
	case chunk.Thought && retry != nil:
		out.Retry(fmt.Sprintf("Retrying after %s (%s of %s)", task.OneLine(retry[3], 120), retry[1], retry[2]))
		chunk.Text = ""
	case chunk.Thought && chunk.Meta["retry"] != nil:
		// The reply broke off, and will be given again from its start.
		r.retried = true
		chunk.Text = ""
		chunk.Restart = true
	case mode != nil:
		out.Notice("Gemini CLI changed to its mode " + mode[1] + ".")
		chunk.Text = ""
	case !chunk.Thought:
		r.open = true
	}
}

func refine(cause *sdk.RequestError, model string, f *task.Failure) {
	if cause.Code == http.StatusBadRequest {
		f.Reason = cmp.Or(reasonIn(cause.Message), f.Reason)
	}
	// The CLI gives the code 500 to any error that has no status of its own.
	if cause.Code == http.StatusInternalServerError {
		f.Outage = agents.SaysOutage(cause.Message)
	}
	// Google counts requests for each model. Only a spending cap, with status 400, covers them all.
	if cause.Code == http.StatusTooManyRequests {
		f.LimitScope.Model = cmp.Or(model, routedModel)
	}
}

// routedModel is the CLI's name for letting it choose the model, which it does unless one is set.
const routedModel = "auto"

// reasonIn types an error of the Gemini API, which answers both a wrong key and
// a spending cap with status 400.
func reasonIn(message string) task.Reason {
	says := func(phrase string) bool { return strings.Contains(message, phrase) }
	switch {
	case says("API_KEY_INVALID"), says("API key not valid"), says("API key expired"):
		return task.Auth
	case says("exhausted your daily quota"), says("spending cap"), says("spend cap"):
		return task.Quota
	}
	return ""
}

// tokens adds thinking, which the CLI counts in neither the output nor the
// total. It leaves out a count that is zero.
func tokens(u sdk.Usage) task.Usage {
	output := u.OutputTokens + *cmp.Or(u.ThoughtTokens, new(int64))
	return task.Usage{Input: &u.InputTokens, Output: &output, Cached: cmp.Or(u.CachedReadTokens, new(int64))}
}
