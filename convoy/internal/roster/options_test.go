package roster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestOptionsAreSpelledOneWayOrRefused(t *testing.T) {
	f := enginetest.New(t)
	spelled, err := f.Roster.CheckOptions(task.Options{Agent: "Claude", Mode: " EDIT", Model: " opus ", Effort: "High", MCP: "On-Demand"})
	require.NoError(t, err)
	assert.Equal(t, task.Options{Agent: "claude", Mode: task.ModeEdit, Model: "opus", Effort: "high"}, spelled)

	for cause, options := range map[string]task.Options{
		`no agent "nobody"`:          {Agent: "nobody"},
		`no mode "wild"`:             {Agent: "claude", Mode: "wild"},
		"not a model id":             {Agent: "claude", Model: "--dangerously-skip-permissions"},
		"time limit":                 {Agent: "claude", TimeoutSeconds: -1},
		"at most 30 days":            {Agent: "claude", TimeoutSeconds: 31 * 24 * 3600},
		`no account "work"`:          {Agent: "claude", Account: "work"},
		"full_unconfined is off":     {Agent: "claude", Mode: "Full_Unconfined"},
		"on_demand or direct":        {Agent: "claude", MCP: "always"},
		"Use on-demand discovery":    {Agent: "agy", MCP: task.ToolsDirect},
		"not valid JSON":             {Agent: "agy", Schema: "[1,"},
		"takes no JSON schema":       {Agent: "practice", Schema: `{"type":"object"}`},
		"cannot hold a live session": {Agent: "agy", Mode: task.ModeFull, Live: true},
	} {
		assert.ErrorContains(t, f.Refusal(f.Roster.CheckOptions(options)), cause)
	}
}

func TestModelAndEffortStayInStepAcrossAttempts(t *testing.T) {
	f := enginetest.New(t)
	options, err := f.Roster.CheckOptions(task.Options{Agent: "agy", Model: "flash-low", Effort: "HIGH"})
	require.NoError(t, err)
	assert.Equal(t, "flash-high", options.Model)

	for _, step := range []struct {
		next api.Continuation
		want api.Choice
	}{
		{api.Continuation{Model: "pro-low"}, api.Choice{Model: "pro-low", Effort: "low"}},
		{api.Continuation{Effort: "medium"}, api.Choice{Model: "pro-medium", Effort: "medium"}},
		{api.Continuation{Model: "sonnet"}, api.Choice{Model: "sonnet"}},
		{api.Continuation{Effort: "high"}, api.Choice{Model: "sonnet", Effort: "high"}},
		{api.Continuation{DefaultModel: true}, api.Choice{Effort: "high"}},
		{api.Continuation{DefaultEffort: true}, api.Choice{}},
	} {
		options, err = f.Roster.Inherit(options, step.next)
		require.NoError(t, err)
		options, err = f.Roster.CheckOptions(options)
		require.NoError(t, err)
		assert.Equal(t, step.want, api.Choice{Model: options.Model, Effort: options.Effort})
	}
	assert.ErrorContains(t, f.Refusal(f.Roster.Inherit(options, api.Continuation{Model: "pro", DefaultModel: true})), "not both")
}

func TestAHandOverKeepsOnlyTheModeAndTheTimeLimit(t *testing.T) {
	f := enginetest.New(t)
	f.OK(f.Roster.AddAgent(f.Ctx, api.NewAgent{CustomAgent: task.CustomAgent{ID: "mine", Program: "claude"}}))
	before := task.Options{Agent: "claude", Mode: task.ModeHybrid, Model: "opus", Effort: "high", TimeoutSeconds: 60}

	same, changed, err := f.Roster.HandedOver(before, api.Continuation{Agent: "CLAUDE"})
	require.NoError(t, err)
	assert.False(t, changed)
	assert.Equal(t, before, same)

	after, changed, err := f.Roster.HandedOver(before, api.Continuation{Agent: "mine"})
	require.NoError(t, err)
	assert.True(t, changed)
	assert.Equal(t, task.Options{Agent: "mine", Mode: task.ModeHybrid, TimeoutSeconds: 60}, after)
	assert.ErrorContains(t, f.Refusal(f.Roster.CheckOptions(after)), "cannot enforce the mode hybrid")
}
