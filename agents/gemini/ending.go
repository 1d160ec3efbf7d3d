package gemini

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/lazy"
)

// replies follows the model's replies, since the CLI ends a turn as if all were
// well however the last one ended.
type replies struct {
	// live is false for a recording, which another client may have made without preload.cjs.
	live bool
	// finishReason is that of the last reply, or nil if preload.cjs has told of none.
	finishReason *string

	// open is true from any prose until the next usage, which follows only a whole reply.
	open bool
	// Some gateways report no usage, so its absence is a sign only after one of these.
	metered, retried bool
}

// filterReasons are the finish reasons of the Gemini API that mean a filter.
var filterReasons = []string{"SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY"}

// notification takes what preload.cjs says after each reply of the main model.
func (r *replies) notification(method string, params json.RawMessage, out *agents.Output) bool {
	if method != "_drover/reply" {
		return false
	}
	var reply struct {
		FinishReason string `json:"finishReason"`
		AuthType     string `json:"authType"`
		ExportedKey  bool   `json:"exportedKey"`
	}
	if out.Parse(params, &reply) {
		r.finishReason = &reply.FinishReason
	}
	if reply.AuthType != "" {
		out.PaidBy(payerOf(reply.AuthType, reply.ExportedKey))
	}
	return true
}

func (r *replies) ending(_ string, _ sdk.PromptResponse, out *agents.Output) {
	switch reason := r.finishReason; {
	case reason != nil && *reason == "MAX_TOKENS":
		out.Fail(agents.CutOff)
	case reason != nil && slices.Contains(filterReasons, *reason):
		out.Fail(agents.Filtered)
	case reason != nil && *reason == "", r.open && (r.metered || r.retried):
		out.Fail(agents.BrokeOff)
	case reason != nil && *reason != "STOP":
		out.Fail(agents.StoppedEarly(*reason))
	case reason == nil && r.live:
		out.Fault("it does not show how the model's reply ended, so a hook kept the prompt from the model, or this release does not work with Drover")
	case reason == nil:
		out.Caveat = agents.RecordingCaveat
	}
}

var missingTool = lazy.Regexp(`^Tool "([^"]*)" not found in registry\.$`)

// isWithheld reports whether a call failed because Drover's policy or the user's
// settings keep that tool from the model. Any other name is the model's invention,
// or that of plan mode, without which no work is left undone.
func isWithheld(output string) bool {
	match := missingTool().FindStringSubmatch(output)
	if match == nil {
		return false
	}
	name := match[1]
	return strings.HasPrefix(name, "mcp_") || slices.Contains(slices.Concat(delegating, acting, reading), name)
}
