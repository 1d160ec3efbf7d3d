package acp

import (
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/task"
)

// Quirks is where one CLI departs from the protocol, or says more than it can
// carry. The zero value takes an agent at its word.
type Quirks struct {
	// Authenticates answers an agent that asks to be signed in. It is off for a CLI that
	// signs in by its own settings: Gemini CLI would rewrite those to suit the method.
	Authenticates bool
	// ModelInLaunch says that the model was chosen on the command line.
	ModelInLaunch bool
	// ForgetsUnanswered says that a new session cannot be loaded again until
	// the model has answered in it. Until then it is no conversation.
	ForgetsUnanswered bool
	// Guarded names files and folders that the edit mode does not cover,
	// because the CLI takes its permissions from them.
	Guarded []string
	// MCPTool names the server and the tool behind a request for permission, from
	// the CLI's own registry, or returns nothing. Only it can vouch for the bridge.
	MCPTool func(call sdk.ToolCallUpdate) (server, tool string)
	// ShellCall reads a request to run a command that came with no arguments, from its title and its text.
	ShellCall func(id sdk.ToolCallId, title, text string) ShellCall
	// Chunk sees each piece of this turn's text first, and may change it. A
	// piece left with no text is dropped, as for a notice dressed as prose.
	Chunk func(chunk *Chunk, out *agents.Output)
	// Denied reports whether a call failed because it was not allowed. Without
	// it, a recorded call that asked for permission and then failed was denied.
	Denied func(output string, rawOutput json.RawMessage) bool
	// Failure may refine what was made of an error response.
	Failure func(cause *sdk.RequestError, failure *task.Failure)
	// Usage replaces the reading of a turn's token counts.
	Usage func(sdk.Usage) task.Usage
	// Metered is called for each usage_update.
	Metered func()
	// Notification sees one that is no part of the protocol, and reports whether it knows it.
	Notification func(method string, params json.RawMessage, out *agents.Output) bool
	// Ending sees a turn that the agent calls complete, and may fail it. Without
	// it, the verdict has a caveat.
	Ending func(answer string, response sdk.PromptResponse, out *agents.Output)
	// Stderr sees the lines of stderr.
	Stderr func(line string, out *agents.Output)
}

// ShellCall is what a request to run a command says. Command is empty unless it is the whole command line.
type ShellCall struct{ Command, Folder, Reason string }

// Chunk is a piece of the agent's prose or reasoning.
type Chunk struct {
	Text    string
	Thought bool
	Meta    sdk.Meta
	// Restart makes this the first piece of a new message.
	Restart bool
}
