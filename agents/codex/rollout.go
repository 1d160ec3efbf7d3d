package codex

import (
	"encoding/json"
	"regexp"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// Codex's newer models call tools from scripts. A script's call to a withheld
// tool is only an error in JavaScript, which neither stdout nor the log shows.
// The thread's own file, its rollout, has each script and what it printed.

const notAFunction = " is not a function"

// withholdable matches the tools that a mode or the user's settings can take from
// a script. Any other missing name is the model's invention.
const withholdable = `\b(exec_command|write_stdin|view_image|mcp__\w+)\b`

var (
	withholdableTool = regexp.MustCompile(withholdable)
	missingTool      = regexp.MustCompile(withholdable + notAFunction)
	shellCall        = regexp.MustCompile(`\btools\.(exec_command|write_stdin)\s*\(`)
)

// rollout is what that file has shown of this turn.
type rollout struct {
	path string
	// seen is set by any line, inTurn between the turn's two ends, and whole by the second.
	seen, inTurn, whole bool
	// named holds the withholdable tools that the turn's scripts have named.
	named map[string]bool
	// hadShell says that a command of this turn was shown on stdout.
	hadShell bool
}

type rolloutLine struct {
	Payload struct {
		Type   string          `json:"type"`
		Turn   string          `json:"turn_id"`
		Script string          `json:"input"`
		Output json.RawMessage `json:"output"`
	} `json:"payload"`
}

// SideFiles implements [agents.SideReader].
func (d *decoder) SideFiles() []agents.SideFile {
	if d.turnID == "" {
		return nil
	}
	marks := []string{`"type":"task_started"`, `"type":"task_complete"`, `"type":"custom_tool_call"`, notAFunction}
	return []agents.SideFile{{Path: d.rollout.path, From: d.turnID, Holding: marks}}
}

func (d *decoder) rolloutLine(line []byte, out *agents.Output) {
	r := &d.rollout
	r.seen = true
	var entry rolloutLine
	if json.Unmarshal(line, &entry) != nil {
		return
	}
	switch payload := entry.Payload; {
	case payload.Type == "task_started":
		r.inTurn = payload.Turn == d.turnID
	case !r.inTurn:
	case payload.Type == "task_complete":
		r.inTurn = false
		r.whole = true
	case payload.Type == "custom_tool_call":
		for _, tool := range withholdableTool.FindAllString(payload.Script, -1) {
			r.named[tool] = true
		}
		// A script may catch the error, but a restricted mode is known to have no shell.
		if call := shellCall.FindStringSubmatch(payload.Script); call != nil && d.turn.Mode.Restricted() {
			denyWithheld(call[1], out)
		}
	case strings.HasSuffix(payload.Type, "_call_output"):
		r.checkOutput(string(payload.Output), out)
	}
}

// checkOutput looks for the error of a call that could not be made. A turn that ran
// a command had its shell, and only printed a file that holds the same words.
func (r *rollout) checkOutput(output string, out *agents.Output) {
	for _, match := range missingTool.FindAllStringSubmatch(output, -1) {
		tool := match[1]
		quoted := r.hadShell && tool == "exec_command"
		if r.named[tool] && !quoted {
			denyWithheld(tool, out)
		}
	}
}

// denyWithheld reports each tool once, however often it was called.
func denyWithheld(tool string, out *agents.Output) {
	out.Deny("withheld "+tool, task.Denial{Operation: task.OpOther, Permission: tool})
}

// checkRollout fails a completed turn whose rollout is missing or cut short.
func (d *decoder) checkRollout(out *agents.Output) {
	switch {
	case d.rollout.whole:
	case d.turn.Worktree == "" && !d.rollout.seen:
		out.Caveat = agents.RecordingCaveat
	default:
		out.Fault("its session file lacks this turn, so a call to a withheld tool would go unseen")
	}
}
