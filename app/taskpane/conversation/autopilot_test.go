package conversation

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestEachStepStandsOnceAfterTheTurnThatItFollowed(t *testing.T) {
	p := page{steps: []task.AutopilotStep{{Attempt: 1, Why: "again"}, {Attempt: 1, Why: "fix"}, {Attempt: 2, Why: "resolve"}, {Attempt: 3, Why: "wait"}}}
	items := fold(0, []task.Event{
		{Kind: task.EventPrompt, Attempt: 1, Text: "prompt 1"}, {Kind: task.EventVerdict, Attempt: 1, Text: "end 1"},
		{Kind: task.EventPrompt, Attempt: 2, Text: "prompt 2"}, {Kind: task.EventVerdict, Attempt: 2, Text: "end 2"},
	})
	var order []string
	for i, it := range items {
		order = append(order, it.Text)
		for _, step := range p.stepsAfter(items, i) {
			order = append(order, step.Why)
		}
	}
	assert.Equal(t, []string{"prompt 1", "end 1", "again", "fix", "prompt 2", "end 2", "resolve", "wait"}, order)
}

func TestOnlyTheUsersOwnTurnsAreMarkedAsTheirs(t *testing.T) {
	p := page{history: []task.Attempt{{}, {Cause: task.CauseAutopilot, CheckRetry: 1}, {CheckRetry: 1}, {Cause: task.CauseQuotaReset}, {Cause: task.CauseFollowUp}}}
	for i, want := range []string{"You", "Autopilot", "Drover", "Drover", "You", "Next turn"} {
		assert.Equal(t, want, p.author(&item{Event: task.Event{Kind: task.EventPrompt, Attempt: i + 1}}))
	}
}
