package hook

import (
	"encoding/json"
	"runtime"

	"drover/agents/proc"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

const (
	folder = ".agents"
	// File is the hook file of a workspace, and Staged where it is written first.
	File   = folder + "/hooks.json"
	Staged = File + ".drover-new"
	// Name is our hook's name in that file.
	Name = "drover-tool-mode-guard"
)

// The CLI can skip a Windows hook whose command has quotes in it.
var needsNoQuotes = lazy.Regexp(`^[\pL\pN:\\/._~-]+$`)

// Content returns the hook file for a mode. It does not depend on the workspace,
// so that a run inside another's workspace can recognise it.
func Content(drover string, mode task.Mode) ([]byte, error) {
	arguments := " " + Command + " " + string(mode)
	command := proc.QuoteForSh(drover) + arguments +
		` || echo '{"decision":"deny","reason":"The hook of Drover failed."}'`
	if runtime.GOOS == "windows" {
		command = drover + arguments
		if !needsNoQuotes().MatchString(drover) {
			return nil, task.Refuse(task.CodeInvalid, "Antigravity may skip a hook at %s; move Drover to a folder whose path has only letters and digits.", drover)
		}
	}
	type action struct {
		Type    string  `json:"type"`
		Command string  `json:"command"`
		Timeout float64 `json:"timeout"`
	}
	type group struct {
		Matcher string   `json:"matcher"`
		Hooks   []action `json:"hooks"`
	}
	type hook struct {
		Enabled    bool `json:"enabled"`
		PreToolUse []group
	}
	return json.MarshalIndent(map[string]hook{Name: {true, []group{{"*", []action{{"command", command, 2 * Patience.Seconds()}}}}}}, "", "  ")
}
