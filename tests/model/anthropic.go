package model

import (
	"cmp"
	"fmt"
	"net/http"
)

func init() {
	dialects = append(dialects, dialect{suffix: "/v1/messages", reply: anthropicReply, failure: anthropicFailure})
}

var anthropicEndings = map[string]string{TokenLimit: "max_tokens", Filtered: "refusal", Unexplained: "pause_turn"}

func anthropicReply(events eventStream, step Step, request Request, serial int) {
	events.send("message_start", `{"type":"message_start","message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":1}}}`, serial, quote(request.Model), InputTokens-CachedTokens, CachedTokens)
	index, finish := 0, "end_turn"
	block := func(start, delta string) {
		events.send("content_block_start", `{"type":"content_block_start","index":%d,"content_block":%s}`, index, start)
		events.send("content_block_delta", `{"type":"content_block_delta","index":%d,"delta":%s}`, index, delta)
		events.send("content_block_stop", `{"type":"content_block_stop","index":%d}`, index)
		index++
	}
	if step.Text != "" {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(step.Text)+`}`)
	}
	if step.Finish == BrokenOff {
		return
	}
	if step.Call != nil {
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":{}}`, serial, quote(step.Call.Name)),
			`{"type":"input_json_delta","partial_json":`+quote(step.Call.Args)+`}`)
		finish = "tool_use"
	}
	events.send("message_delta", `{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"output_tokens":%d}}`, step.finish(anthropicEndings, finish), OutputTokens)
	events.send("message_stop", `{"type":"message_stop"}`)
}

func anthropicFailure(status int) string {
	kinds := map[int]string{
		http.StatusBadRequest: "invalid_request_error", http.StatusUnauthorized: "authentication_error", http.StatusTooManyRequests: "rate_limit_error",
	}
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q}}`, cmp.Or(kinds[status], "api_error"), http.StatusText(status))
}
