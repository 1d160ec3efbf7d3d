package task

import (
	"strings"
	"unicode/utf8"
)

// CheckPrompt refuses a prompt that no agent could be given.
func CheckPrompt(prompt string) error {
	switch {
	case len(prompt) > MaxPrompt:
		return Refuse(CodeInvalid, "The prompt is larger than 1 MiB; put the bulk in a file and name the file instead.")
	case strings.TrimSpace(CleanText(prompt)) == "":
		return Refuse(CodeInvalid, "The prompt is empty; say what the agent should do.")
	case !utf8.ValidString(prompt):
		return Refuse(CodeInvalid, "The prompt is not valid UTF-8 text; save it as UTF-8.")
	}
	return nil
}
