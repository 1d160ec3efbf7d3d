package tools

import (
	"fmt"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// bridgeContext tells an agent how to reach Drover. Every turn gets it, because
// a CLI may have compacted the last one away and the tools may have changed.
func bridgeContext(t task.Task, job *agents.Job) string {
	tools := job.Turn.Bridge.Tools
	mounts := job.Adapter.Info().MCP
	// A refused command fails the turn, so the shell is not suggested where it is denied, nor for what can wait.
	way := "When you need one, use it in the shell with `drover bridge`; `drover bridge --help` shows how."
	if job.Turn.Mode.Restricted() {
		way = fmt.Sprintf("They are on the MCP server %q; if you lack it, do without them.", agents.BridgeServer)
	} else if mounts {
		way = fmt.Sprintf("They are on the MCP server %q; if you lack it and need one, see `drover bridge --help` in the shell.", agents.BridgeServer)
	}
	lines := []string{
		fmt.Sprintf("Drover runs you as task %s, in a Git worktree of your own. Other tasks may run beside you.", t.ID),
		fmt.Sprintf("Drover's tools are: %s. %s If your own policy blocks them, say so and do not work around it.", strings.Join(tools, ", "), way),
		"When only the user can decide something, use the tool ask.",
	}
	switch {
	case t.Planning:
	case slices.Contains(tools, "propose_plan"):
		lines = append(lines, "Carry out a bounded request, or an approved plan, at once. For an open-ended request, propose a plan with propose_plan before you change anything.")
	default:
		lines = append(lines, "Carry out the request at once.")
	}
	// Not every CLI can tell its model why a command was refused.
	confined := slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return w.Confined })
	if confined && !t.Planning && !job.Turn.Mode.Restricted() && !job.Turn.Mode.SkipsPrompts() {
		lines = append(lines, "Run the project's checks and its set-up with run_check, which needs no permission. Your shell may be refused them.")
	}
	if unread := t.Mail.ForTask; unread > 0 {
		lines = append(lines, fmt.Sprintf("Your inbox has %s. Read it first, and acknowledge what you have read.", task.Count(unread, "message")))
	} else if mounts {
		lines = append(lines, "In a long turn, look at your inbox before you finish.")
	}
	return strings.Join(lines, "\n")
}
