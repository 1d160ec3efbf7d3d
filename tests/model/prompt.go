package model

import (
	"encoding/json"
	"slices"
)

// Prompts returns what the user wrote in each turn of the conversation, with whatever the CLI added.
// inTurn says that the model has already called a tool for the last of them.
// It reads the dialects of Anthropic and OpenAI.
func (r Request) Prompts() (prompts []string, inTurn bool) {
	c := r.conversation()
	answered := true
	for _, e := range slices.Concat(c.Messages, c.Input) {
		switch {
		case e.holdsResult():
			inTurn = true
		case e.Role == "assistant":
			answered = true
		case e.Role == "user" && answered:
			prompts = append(prompts, textOf(e.Content))
			answered = false
			inTurn = false
		case e.Role == "user":
			prompts[len(prompts)-1] += "\n" + textOf(e.Content)
		}
	}
	return prompts, inTurn
}

func (e entry) holdsResult() bool {
	var blocks []entry
	_ = json.Unmarshal(e.Content, &blocks) // Plain text has no blocks.
	return e.isResult() || slices.ContainsFunc(blocks, entry.isResult)
}

func (e entry) isResult() bool { return e.Role == "tool" || e.Type == "tool_result" || e.Output != nil }
