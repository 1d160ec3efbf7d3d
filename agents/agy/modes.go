package agy

import (
	"cmp"
	"strings"

	"drover/agents"
	"drover/agents/agy/hook"
	"drover/convoy/task"
)

// refusal rules out what Antigravity cannot do in combination.
func refusal(o task.Options) error {
	switch {
	case o.Mode == task.ModeMCPOnly && o.Account == "":
		return task.Refuse(task.CodeInvalid, "On its own sign-in Antigravity has no way to the bridge in the mode mcp_only: the shell is denied, "+
			"and Drover never rewrites your MCP configuration. Use a named account, or the mode hybrid.")
	case o.Live && o.Mode == task.ModeFull:
		return task.Refuse(task.CodeInvalid, "The sandbox of the mode full cannot hold a live session, whose tmux server you attach to; run headless, or choose another mode.")
	case o.Live && o.Schema != "":
		return task.Refuse(task.CodeInvalid, "Antigravity takes a JSON schema only when headless; leave out the schema or the live session.")
	}
	return nil
}

// limits tells the model of a restricted mode, since every refused call counts against the turn.
func limits(turn agents.Turn) string {
	switch turn.Mode {
	case task.ModeMCPOnly:
		return "You have MCP tools only: files, the shell and subagents are denied. "
	case task.ModeHybrid:
		return "You may read and search files and the web, and use MCP tools: writing, the shell and subagents are denied. "
	}
	return ""
}

// CheckHooks asks the CLI which hooks it loads in a workspace that has ours, and
// refuses any other answer than ours alone. A CLI that cannot say is left to
// [unguarded].
func CheckHooks(cli agents.CLI, workspace string) error {
	loaded, known := loadedHooks(cli, workspace)
	ours := !known
	for _, h := range loaded {
		switch {
		case h.Enabled != nil && !*h.Enabled:
		case h.Name == hook.Name:
			ours = true
		default:
			return task.Refuse(task.CodeInvalid, "Antigravity loads the hook %q from %s, and this mode lets no hook run but Drover's; disable it, or choose another mode.",
				task.OneLine(h.Name, 60), cmp.Or(task.OneLine(h.Source, 300), "its own settings"))
		}
	}
	if !ours {
		return task.Refuse(task.CodeInvalid, "Antigravity does not load the hook in %s, so it cannot be held to this mode; update it, or choose another mode.", hook.File)
	}
	return nil
}

type loadedHook struct {
	Name, Source string
	Enabled      *bool
}

func loadedHooks(cli agents.CLI, workspace string) (hooks []loadedHook, known bool) {
	if _, err := listModels(cli); err != nil {
		return nil, false
	}
	data, err := askReceipt[struct{ Hooks []loadedHook }](cli, "hooks", "--add-dir", workspace)
	return data.Hooks, err == nil
}

// unguarded ends a turn in which a tool that the mode forbids was not refused.
func unguarded(mode task.Mode, call task.Tool, out *agents.Output) {
	if mode.Restricted() && call.Status == task.ToolDone && !hook.Allows(mode, call.Name) {
		out.Fault("the mode %s forbids %s, but nothing shows that Drover's hook refused it", mode, task.OneLine(call.Name, 60))
		out.Abort = true
	}
}

// lastAnswer follows the assistant's messages. The CLI's own response joins them, interim ones included.
type lastAnswer struct {
	step      int
	text      strings.Builder
	completed bool
	// spoke is set once any step has had text.
	spoke bool
}

func (a *lastAnswer) take(s step) {
	switch s.Type {
	case "agent_response":
		if s.Text != "" && s.Index != a.step {
			a.step = s.Index
			a.spoke = true
			a.text.Reset()
		}
		if s.Index == a.step {
			a.text.WriteString(s.Text)
			a.completed = s.State == "DONE"
			a.spoke = a.spoke || s.Text != ""
		}
	case "tool", "subagent", "user_input":
		// A command that was left running may report after the answer.
		if s.Index > a.step && cmp.Or(s.ToolName, s.Tool.Name) != "finish" {
			a.completed = false
		}
	}
}

// answer returns the turn's result.
func (d *decoder) answer(out *agents.Output) string {
	switch structured := string(d.result.Structured); {
	case structured != "" && structured != "null":
		return structured
	case d.turn.Schema != "":
		out.Fail(task.Failure{Reason: task.EmptyResult, Message: "it gave no structured output for the JSON schema"})
		return ""
	case !d.turn.Mode.SkipsPrompts() || !d.last.spoke:
		return d.result.Response
	case d.last.completed:
		return d.last.text.String()
	}
	return ""
}
