package codex

import (
	"encoding/json"
	"fmt"
	"slices"

	"drover/agents"
	"drover/convoy/task"
)

// policy is how a mode is put to Codex. What is empty is left to the user's settings.
type policy struct {
	sandbox, approvals string
	// reported is the sandbox as Codex names it back.
	reported string
}

var (
	// The patch tool cannot be withheld. In this sandbox it has to ask, and is refused.
	readOnly = policy{"read-only", "on-request", "readOnly"}
	unasked  = policy{"danger-full-access", "never", "dangerFullAccess"}
	policies = map[task.Mode]policy{
		task.ModeMCPOnly: readOnly, task.ModeHybrid: readOnly, task.ModeEdit: {sandbox: "workspace-write"},
		task.ModeFull: unasked, task.ModeFullUnconfined: unasked,
	}
)

// withheld holds the switches of all that could run a command, write a file or start a sub-agent.
var withheld = []string{
	"agents.enabled", "features.multi_agent", "features.multi_agent_v2", "features.shell_tool", "features.hooks",
	"features.js_repl", "features.browser_use", "features.computer_use", "features.image_generation",
	"features.config_tools", "features.request_permissions_tool", "features.skill_mcp_dependency_install",
}

// overrides returns the settings that a mode changes.
func overrides(mode task.Mode) map[string]setting {
	settings := map[string]setting{}
	if !mode.Restricted() {
		return settings
	}
	for _, name := range withheld {
		settings[name] = setting("false")
	}
	// Codex's own reviewer could approve a patch.
	settings["approvals_reviewer"] = setting(`"user"`)
	if mode == task.ModeMCPOnly {
		settings["features.view_image"], settings["web_search"] = setting("false"), setting(`"disabled"`)
	}
	return settings
}

// distrust keeps out a project's own settings, which could start programs as MCP servers.
func distrust(folders []string) setting {
	projects := map[string]json.RawMessage{}
	for _, folder := range folders {
		projects[folder] = json.RawMessage(`{"trust_level":"untrusted"}`)
	}
	encoded, _ := json.Marshal(projects)
	return encoded
}

// stale reports whether the thread may remember the sandbox or the approvals of
// an earlier mode, which Codex would keep wherever this one names none.
func stale(turn agents.Turn) bool {
	return turn.Resume != "" && policies[turn.Mode].approvals == "" &&
		slices.ContainsFunc(turn.Earlier, func(mode task.Mode) bool { return policies[mode].approvals != "" })
}

// askUsual learns what the user's settings give, from a thread that is never saved.
func (d *decoder) askUsual(out *agents.Output) {
	request := call(methodStart, threadParams{Sandbox: policies[d.turn.Mode].sandbox, Ephemeral: true})
	request.ID = usualID
	out.Send(request)
}

const usualID = "usual"

// sandboxType returns Codex's name for a thread's sandbox, or "" if it gave none.
func sandboxType(thread threadResult) string {
	var sandbox struct{ Type string }
	_ = json.Unmarshal(thread.Sandbox, &sandbox)
	return sandbox.Type
}

// checkMode reports whether the thread has the sandbox that was asked for.
// Where a policy forbids one, Codex falls back on another.
func (d *decoder) checkMode(opened threadResult, out *agents.Output) bool {
	sandbox := sandboxType(opened)
	want := policies[d.turn.Mode]
	if want.reported == "" || sandbox == want.reported {
		return true
	}
	d.fail(task.Failure{
		Reason:  task.AgentError,
		Message: fmt.Sprintf("it cannot run in the mode %s: its settings chose the sandbox %s, not %s", d.turn.Mode, sandbox, want.reported),
	}, out)
	return false
}
