package copilot

import (
	"encoding/json"
	"strings"

	"drover/agents"
	"drover/agents/acp"
	"drover/convoy/task"
)

var acpQuirks = acp.Quirks{Chunk: undress, Denied: rejected, Stderr: startupFailure}

// undress picks out the notices and errors that, over ACP, come as the model's
// prose. Words cannot tell the two apart, so such an error gets no reason of its own.
func undress(chunk *acp.Chunk, out *agents.Output) {
	switch label, rest, found := strings.Cut(chunk.Text, ": "); {
	case chunk.Thought || !found:
	case label == "Error":
		out.Fail(task.Failure{Reason: task.AgentError, Message: rest, Outage: agents.SaysOutage(rest)})
		chunk.Text = ""
	case label == "Info" || label == "Warning":
		out.Notice(rest)
		chunk.Text = ""
	}
}

func rejected(_ string, rawOutput json.RawMessage) bool {
	var cause toolError
	return json.Unmarshal(rawOutput, &cause) == nil && cause.refusal()
}
