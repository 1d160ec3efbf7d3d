package codex

import (
	"fmt"
	"strings"

	"drover/agents"
)

// mount adds the bridge to a thread's settings. The leave to run unasked is
// part of the same entry as the address, so no other server can come by it.
func (d *decoder) mount(settings map[string]setting) {
	if d.turn.Bridge == nil {
		return
	}
	// A snapshot would put the environment, and so the token, in a file of Codex's.
	settings["features.shell_snapshot"] = setting("false")
	if d.server != "" {
		// Codex waits only for a server that is required.
		settings["mcp_servers."+d.server] = fmt.Appendf(nil,
			`{"url":%q,"bearer_token_env_var":%q,"default_tools_approval_mode":"approve","required":true,"startup_timeout_sec":60,"tool_timeout_sec":%.0f}`,
			d.turn.Bridge.MCP(), agents.BridgeTokenVariable, agents.BridgePatience.Seconds())
	}
}

// remount opens the thread again if the bridge is why it failed, and reports whether it did.
func (d *decoder) remount(m message, out *agents.Output) bool {
	switch cause := m.Error.Message; {
	case d.server == "" || !m.answers(methodStart) && !m.answers(methodResume):
		return false
	case d.server == agents.BridgeServer && strings.Contains(cause, "`mcp_servers."+d.server+"`"):
		// Codex merges entries of one name, and cannot if the other is a program.
		d.server += "_bridge"
		out.Notice("Codex has another MCP server named " + agents.BridgeServer + ", so Drover's tools are under " + d.server + ".")
	case strings.Contains(cause, "required MCP servers failed") && strings.Contains(cause, " "+d.server+": "):
		d.server = ""
		out.BridgeMissing("Codex could not connect to their server; Raw output has its error")
	default:
		return false
	}
	d.open(out)
	return true
}
