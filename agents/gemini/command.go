package gemini

import (
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents/acp"
)

// shellCall reads a request to run a command, which has no arguments. Its title is the command,
// and its text is "[in FOLDER] (REASON)", where the reason is optional and the folder may be the CLI's own.
func shellCall(id sdk.ToolCallId, title, text string) acp.ShellCall {
	if !strings.HasPrefix(string(id), "run_shell_command") {
		return acp.ShellCall{}
	}
	text = strings.TrimSuffix(text, " [background]")
	place, reason, _ := strings.Cut(text, "] (")
	call := acp.ShellCall{Command: title, Reason: strings.TrimSuffix(reason, ")")}
	if strings.HasPrefix(text, "[current working directory ") {
		return call
	}
	folder, named := strings.CutPrefix(place, "[in ")
	// The model writes both the folder and the reason, so it could make the end of one unclear.
	if !named || strings.Contains(reason, "] (") || reason != "" && !strings.HasSuffix(reason, ")") {
		return acp.ShellCall{Folder: text}
	}
	call.Folder = folder
	if place == text {
		call.Folder = strings.TrimSuffix(folder, "]")
	}
	return call
}
