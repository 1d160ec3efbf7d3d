package acp

import (
	"cmp"
	"encoding/json"
	"net/http"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/task"
)

const codeAuthRequired = -32000

var earlyStops = map[sdk.StopReason]task.Failure{
	sdk.StopReasonMaxTokens:       agents.CutOff,
	sdk.StopReasonMaxTurnRequests: {Reason: task.AgentError, Message: "it reached its limit of model requests for one turn"},
	sdk.StopReasonRefusal:         {Reason: task.AgentError, Message: "the model refused to go on"},
	sdk.StopReasonCancelled:       {Reason: task.AgentError, Message: "it cancelled the turn"},
}

func endsTurn(result json.RawMessage) bool {
	var response sdk.PromptResponse
	return json.Unmarshal(result, &response) == nil && response.StopReason != ""
}

func (d *decoder) ended(result json.RawMessage, out *agents.Output) {
	var response sdk.PromptResponse
	if json.Unmarshal(result, &response) != nil || response.StopReason == "" {
		d.fault("its answer to the prompt has no stop reason", out)
		return
	}
	// A turn that failed reports zeros, whatever it spent.
	if u := response.Usage; u != nil && (u.InputTokens > 0 || u.OutputTokens > 0) {
		read := tokens
		if d.quirks.Usage != nil {
			read = d.quirks.Usage
		}
		out.Usage("tokens", read(*u))
	}
	if response.StopReason != sdk.StopReasonEndTurn {
		unknown := task.Failure{Reason: task.AgentError, Message: "it stopped early (" + string(response.StopReason) + ")"}
		d.fail(cmp.Or(earlyStops[response.StopReason], unknown), out)
		return
	}
	d.keep(out)
	if d.quirks.Ending != nil {
		d.quirks.Ending(d.answer.String(), response, out)
	} else {
		out.Caveat = agents.RecordingCaveat
	}
	out.Emit(task.Event{Kind: task.EventFinal, Text: d.answer.String()})
	d.finish(out)
}

// tokens reads counts whose meaning agents disagree on. The total shows whether
// cached and thinking tokens were counted apart from input and output.
func tokens(u sdk.Usage) task.Usage {
	count := func(n *int64) int64 { return *cmp.Or(n, new(int64)) }
	cache := count(u.CachedReadTokens) + count(u.CachedWriteTokens)
	thought := count(u.ThoughtTokens)
	switch u.TotalTokens - u.InputTokens - u.OutputTokens {
	case cache + thought:
		u.InputTokens = u.InputTokens + cache
		u.OutputTokens = u.OutputTokens + thought
	case cache:
		u.InputTokens += cache
	case thought:
		u.OutputTokens += thought
	}
	return task.Usage{Input: &u.InputTokens, Output: &u.OutputTokens, Cached: u.CachedReadTokens}
}

// cost takes a running total for the whole conversation.
func (d *decoder) cost(cost *sdk.Cost, out *agents.Output) {
	if cost == nil || cost.Currency != "USD" {
		return
	}
	total := task.Usage{CostUSD: &cost.Amount}
	out.Totals(total)
	switch {
	case d.turn.Resume == "":
		out.Usage("cost", total)
	case d.turn.Spent != nil:
		out.Usage("cost", total.Minus(*d.turn.Spent))
	}
}

func (d *decoder) failure(cause *sdk.RequestError) task.Failure {
	f := task.Failure{Reason: task.AgentError, Message: describe(cause)}
	// Some agents pass on their provider's HTTP status as the code.
	switch cause.Code {
	case codeAuthRequired, http.StatusUnauthorized:
		f.Reason = task.Auth
	case http.StatusTooManyRequests:
		f.Reason = task.Quota
	default:
		f.Unresumable = d.phase == opening && d.turn.Resume != ""
		f.Outage = agents.OutageStatus(cause.Code) || cause.Code < 0 && agents.SaysOutage(f.Message)
	}
	if d.quirks.Failure != nil {
		d.quirks.Failure(cause, &f)
	}
	return f
}

// describe adds the detail that SDKs put behind a bare "Internal error".
func describe(cause *sdk.RequestError) string {
	var data struct{ Details, Error, Message string }
	var plain string
	// The data may have any shape.
	_ = json.Unmarshal(cause.Data, &data)
	_ = json.Unmarshal(cause.Data, &plain)
	text := cmp.Or(cause.Message, "no cause was given")
	if detail := cmp.Or(data.Details, data.Error, data.Message, plain); detail != "" && detail != text {
		return text + ": " + detail
	}
	return text
}
