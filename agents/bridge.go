package agents

import (
	"cmp"
	"strings"
	"time"

	"drover/agents/proc"
	"drover/convoy/task"
)

// The names under which an agent finds the bridge.
const (
	BridgeServer        = "drover"
	BridgeURLVariable   = "DROVER_BRIDGE_URL"
	BridgeTokenVariable = "DROVER_BRIDGE_TOKEN"
)

// Bridge is a turn's way back to Drover. The turn's environment has both variables.
type Bridge struct {
	URL string `json:"url"`
	// Token never goes in argv. Replays lack it.
	Token string   `json:"-"`
	Tools []string `json:"tools"`
}

// MCP returns the address of the bridge's MCP endpoint.
func (b Bridge) MCP() string { return b.URL + "/mcp" }

// PrefixedTools returns the tools' names for a CLI that joins them to their server's with an underscore.
func (b Bridge) PrefixedTools() []string {
	names := make([]string, len(b.Tools))
	for i, tool := range b.Tools {
		names[i] = BridgeServer + "_" + tool
	}
	return names
}

// BridgePatience is how long a CLI should wait for a bridge tool, which may wait for a person.
const BridgePatience = 24 * time.Hour

// AskTool puts a question to the user. Repeating one never asks it twice.
const AskTool = "ask"

// CheckTool has Drover run one of the project's checks, or its set-up.
const CheckTool = "run_check"

// LeaveTool takes a [task.Request], and returns whether it is allowed. No model is told of it.
const LeaveTool = "leave"

// BridgeMissing reports that the CLI runs without the bridge's tools. The cause is a clause.
func (o *Output) BridgeMissing(cause string) {
	o.Notice(sentence("The agent lacks Drover's tools in this turn, because %s", task.OneLine(cause, maxMessage)))
}

// BypassProxy keeps a CLI from sending the bridge's calls, and so its token, to the user's proxy.
func BypassProxy(env proc.Env) proc.Env {
	get := func(name string) string { return cmp.Or(env.Get(name), env.Get(strings.ToUpper(name))) }
	direct := get("no_proxy")
	if get("http_proxy")+get("https_proxy")+get("all_proxy") == "" || direct == "*" {
		return env
	}
	direct = strings.TrimPrefix(direct+",127.0.0.1", ",")
	return env.With("no_proxy=" + direct).With("NO_PROXY=" + direct)
}
