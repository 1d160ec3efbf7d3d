package model

import (
	"cmp"
	"fmt"
	"net/http"
)

func init() {
	dialects = append(dialects, dialect{suffix: "/chat/completions", reply: chatReply, failure: openAIFailure})
}

var chatEndings = map[string]string{TokenLimit: "length", Filtered: "content_filter", Unexplained: "error"}

func chatReply(events eventStream, step Step, request Request, serial int) {
	chunk := func(rest string) {
		events.send("", `{"id":"chat_%d","object":"chat.completion.chunk","created":1,"model":%s,%s}`, serial, quote(request.Model), rest)
	}
	delta := func(fields string) { chunk(`"choices":[{"index":0,"delta":{` + fields + `}}]`) }
	delta(`"role":"assistant","content":` + quote(step.Text))
	if step.Finish == BrokenOff {
		return
	}
	finish := "stop"
	for i, call := range []*Call{step.Call, step.Beside} {
		if call != nil {
			delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":"call_%d_%[1]d","type":"function","function":{"name":%[3]s,"arguments":%s}}]`,
				i, serial, quote(call.Name), quote(call.Args)))
			finish = "tool_calls"
		}
	}
	chunk(fmt.Sprintf(`"choices":[{"index":0,"delta":{},"finish_reason":%q}]`, step.finish(chatEndings, finish)))
	if !step.Unmetered {
		chunk(fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}`,
			InputTokens, OutputTokens, InputTokens+OutputTokens, CachedTokens))
	}
	events.send("", "[DONE]")
}

func openAIFailure(status int) string {
	codes := map[int]string{http.StatusUnauthorized: "invalid_api_key", http.StatusTooManyRequests: "rate_limit_exceeded"}
	return fmt.Sprintf(`{"error":{"type":"invalid_request_error","code":%q,"message":%q}}`, cmp.Or(codes[status], "bad_request"), http.StatusText(status))
}
