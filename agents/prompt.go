package agents

import (
	"strings"
	"unicode"
)

// The marks around what Drover adds to a prompt.
const (
	contextOpening = "\n\n<drover-context>\n"
	contextClosing = "\n</drover-context>"
)

// WithContext returns a prompt followed by Drover's own words, which are set apart from the user's.
func WithContext(prompt, context string) string {
	return prompt + contextOpening + context + contextClosing
}

// SplitContext undoes [WithContext].
func SplitContext(sent string) (prompt, context string) {
	at := strings.LastIndex(sent, contextOpening)
	if at < 0 {
		return sent, ""
	}
	context, rest, _ := strings.Cut(sent[at+len(contextOpening):], contextClosing)
	return sent[:at] + rest, context
}

// AsPlainText keeps a CLI from running a prompt that starts with / or $ as
// one of its own commands. The prompt itself is not altered.
func AsPlainText(prompt string) string {
	start := strings.TrimLeftFunc(prompt, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
	if strings.HasPrefix(start, "/") || strings.HasPrefix(start, "$") {
		return "The request follows.\n\n" + prompt
	}
	return prompt
}
