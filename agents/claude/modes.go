package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// permissionModes holds the CLI's name for each mode but the default, which is the user's to set.
var permissionModes = map[task.Mode]string{
	task.ModeMCPOnly: "default", task.ModeHybrid: "default", task.ModeEdit: "acceptEdits",
	task.ModeFull: unasked, task.ModeFullUnconfined: unasked,
}

const unasked = "bypassPermissions"

// nativeTools holds all of the CLI's own tools that a restricted mode has.
var nativeTools = map[task.Mode][]string{
	task.ModeMCPOnly: nil,
	task.ModeHybrid:  {"Read", "Glob", "Grep", "WebFetch", "WebSearch"},
}

func modeArgs(mode task.Mode) []string {
	args := agents.Flag("--permission-mode", permissionModes[mode])
	if tools, restricted := nativeTools[mode]; restricted {
		// A repository's settings could run commands, as hooks or as MCP servers.
		args = append(args, "--tools="+strings.Join(tools, ","), "--setting-sources=user")
	}
	if mode == task.ModeHybrid {
		args = append(args, "--allowedTools=WebFetch,WebSearch", readInstructions)
	}
	return args
}

// fullSettings returns the settings of the full modes, with any variables that must overrule
// the user's. The CLI reads only the last --settings, so each one has to hold all of them.
func fullSettings(env map[string]string) string {
	var settings struct {
		Sandbox struct {
			Enabled bool `json:"enabled"`
		} `json:"sandbox"`
		// The CLI's screen advises a sandbox for this mode. Inside one, it cannot save the answer.
		SkipWarning bool              `json:"skipDangerousModePermissionPrompt"`
		Env         map[string]string `json:"env,omitempty"`
	}
	settings.SkipWarning = true
	settings.Env = env
	text, _ := json.Marshal(settings)
	return string(text)
}

// modeEnv tells the CLI that it is in a sandbox, without which it refuses to skip permissions for root.
func modeEnv(mode task.Mode) []string {
	if mode != task.ModeFull {
		return nil
	}
	return []string{"IS_SANDBOX=1"}
}

// pinDefault names the user's own mode where the project's settings would choose a freer one.
func pinDefault(turn agents.Turn, disk agents.Disk) []string {
	modeIn := func(folder, file string) string {
		var settings struct{ Permissions struct{ DefaultMode string } }
		// The CLI too ignores a file that it cannot read.
		_ = agents.DecodeSettings(disk(folder), file, &settings)
		return settings.Permissions.DefaultMode
	}
	choosesFreer := func(folder string) bool {
		mode := cmp.Or(modeIn(folder, ".claude/settings.local.json"), modeIn(folder, ".claude/settings.json"))
		return slices.Contains([]string{"acceptEdits", "auto", unasked}, mode)
	}
	if !slices.ContainsFunc(turn.Folders(), choosesFreer) {
		return nil
	}
	home := cmp.Or(turn.Env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(turn.Env.Home(), ".claude"))
	return []string{"--permission-mode=" + cmp.Or(modeIn(home, "settings.json"), "default")}
}

// withheld reports whether the mode keeps a tool from the model. The CLI lists no denial for one.
func withheld(mode task.Mode, tool string) bool {
	tools, restricted := nativeTools[mode]
	return restricted && !strings.HasPrefix(tool, "mcp__") && !slices.Contains(tools, tool)
}

// switchedOff reports whether a call failed because the user's rules withhold its
// tool. No work is left undone for want of the tools of the CLI's own screen.
func switchedOff(tool, output string) bool {
	missing := strings.HasPrefix(output, "<tool_use_error>Error: No such tool available: "+tool)
	known := strings.HasPrefix(tool, "mcp__") || strings.Contains(output, tool+" is disabled")
	return missing && known && !slices.Contains(screenTools, tool)
}

// checkMode ends a turn that began in another mode, as the CLI does silently where a policy forbids one.
func (d *decoder) checkMode(event systemEvent, out *agents.Output) {
	if want := permissionModes[d.turn.Mode]; want != "" && event.Mode != "" && event.Mode != want {
		d.refuseMode(fmt.Sprintf("its settings made it start in %s, not %s", event.Mode, want), out)
	}
}

func (d *decoder) refuseMode(cause string, out *agents.Output) {
	d.failed = true
	out.Abort = true
	out.Fail(task.Failure{Reason: task.AgentError, Message: fmt.Sprintf("it cannot run in the mode %s: %s", d.turn.Mode, cause)})
}

func (d *decoder) complaint(line string, out *agents.Output) {
	if !d.begun && strings.HasPrefix(line, "--dangerously-skip-permissions cannot be used with root") {
		d.refuseMode("it refuses to skip permissions as root", out)
	}
}
