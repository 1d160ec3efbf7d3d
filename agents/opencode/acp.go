package opencode

import (
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents/acp"
	"drover/convoy/task"
)

var acpQuirks = acp.Quirks{
	Denied: func(output string, rawOutput json.RawMessage) bool {
		var raw struct{ Error string }
		// It may have any shape.
		_ = json.Unmarshal(rawOutput, &raw)
		return refusal().MatchString(output) || refusal().MatchString(raw.Error)
	},
	// Its counts are of the last model call alone.
	Usage: func(sdk.Usage) task.Usage { return task.Usage{} },
}
