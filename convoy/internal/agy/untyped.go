package agy

import (
	"encoding/json"
	"slices"
	"strings"

	"drover/agents/agy"
	"drover/convoy/task"
)

// WithUntyped puts before a prompt those of the live attempts that were
// interrupted before theirs was typed. One that was typed is never sent again.
func (s *Service) WithUntyped(t task.Task, prompt string) (string, error) {
	for _, earlier := range slices.Backward(t.Attempts[:len(t.Attempts)-1]) {
		if !earlier.Live || earlier.Verdict == nil || earlier.Verdict.Reason != task.Interrupted || s.mayHaveTyped(t.ID, earlier.Number) {
			break
		}
		pending, err := s.Store.Prompt(t.ID, earlier.Number)
		if err != nil {
			return "", err
		}
		if !strings.Contains(prompt, pending) {
			prompt = pending + "\n\n" + prompt
		}
	}
	return prompt, nil
}

func (s *Service) mayHaveTyped(id task.ID, attempt int) bool {
	for record, err := range s.Store.Records(id, attempt) {
		var report agy.Report
		if err != nil || record.Stream == task.Stdout && json.Unmarshal(record.Data, &report) == nil && report.Event == agy.Typed {
			return true
		}
	}
	return false
}
