package model

import (
	"encoding/json"
	"fmt"
	"strings"
)

func init() {
	dialects = append(dialects, dialect{suffix: "/responses", reply: responsesReply, failure: openAIFailure})
}

var responsesEndings = map[string]string{TokenLimit: "max_output_tokens", Filtered: "content_filter", Unexplained: "unknown"}

// responsesReply speaks OpenAI's Responses API. A call's name may be
// "namespace.name", and arguments that are not JSON go to a plain-text tool.
func responsesReply(events eventStream, step Step, _ Request, serial int) {
	send := func(kind, fields string) { events.send(kind, `{"type":%q,%s}`, kind, fields) }
	var items []string
	item := func(format string, args ...any) {
		done := fmt.Sprintf(format, args...)
		items = append(items, done)
		send("response.output_item.done", `"item":`+done)
	}
	send("response.created", fmt.Sprintf(`"response":{"id":"resp_%d"}`, serial))
	if step.Text != "" {
		item(`{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`, serial, quote(step.Text))
	}
	if step.Finish == BrokenOff {
		return
	}
	if call := step.Call; call != nil {
		naming := `"name":` + quote(call.Name)
		if namespace, name, found := strings.Cut(call.Name, "."); found {
			naming = `"namespace":` + quote(namespace) + `,"name":` + quote(name)
		}
		if json.Valid([]byte(call.Args)) {
			item(`{"type":"function_call","call_id":"call_%d",%s,"arguments":%s}`, serial, naming, quote(call.Args))
		} else {
			item(`{"type":"custom_tool_call","call_id":"call_%d",%s,"input":%s}`, serial, naming, quote(call.Args))
		}
	}
	status, cause := "completed", ""
	if step.Finish != "" {
		status = "incomplete"
		cause = fmt.Sprintf(`"incomplete_details":{"reason":%q},`, step.finish(responsesEndings, ""))
	}
	send("response."+status, fmt.Sprintf(`"response":{"id":"resp_%d","status":%q,"output":[%s],%s`+
		`"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"total_tokens":%d}}`,
		serial, status, strings.Join(items, ","), cause, InputTokens, CachedTokens, OutputTokens, InputTokens+OutputTokens))
}
