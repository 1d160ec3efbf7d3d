package model

import (
	"fmt"
	"net/http"
	"strings"
)

// geminiThinking is the part of OutputTokens that Gemini counts apart.
const geminiThinking = 2

func init() {
	dialects = append(dialects, dialect{suffix: ":streamGenerateContent", reply: geminiReply, failure: geminiFailure})
}

var geminiEndings = map[string]string{TokenLimit: "MAX_TOKENS", Filtered: "SAFETY", Unexplained: "OTHER"}

func geminiReply(events eventStream, step Step, _ Request, _ int) {
	var parts []string
	if step.Text != "" {
		parts = append(parts, `{"text":`+quote(step.Text)+`}`)
	}
	if step.Call != nil {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%s,"args":%s}}`, quote(step.Call.Name), step.Call.Args))
	}
	content := `"content":{"role":"model","parts":[` + strings.Join(parts, ",") + `]}`
	if step.Finish == BrokenOff {
		events.send("", `{"candidates":[{%s}]}`, content)
		return
	}
	events.send("", `{"candidates":[{%s,"finishReason":%q}],"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,`+
		`"candidatesTokenCount":%d,"thoughtsTokenCount":%d,"totalTokenCount":%d}}`,
		content, step.finish(geminiEndings, "STOP"), InputTokens, CachedTokens, OutputTokens-geminiThinking, geminiThinking, InputTokens+OutputTokens)
}

func geminiFailure(status int) string {
	details := ""
	if status == http.StatusTooManyRequests {
		details = `{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]}`
	}
	return fmt.Sprintf(`{"error":{"code":%d,"message":%q,"details":[%s]}}`, status, http.StatusText(status), details)
}
