package handover_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAnotherAgentGetsTheWorktreeAndADigest(t *testing.T) {
	d := newDesk(t)
	id, first := d.ready("--mode", "edit", "--model", "opus", "--effort", "high", "--timeout", "1h", "--attach", d.file("spec.txt", "spec\n"))
	d.Refuses("nobody", "continue", id, "--agent", "nobody")
	d.Refuses("work", "continue", id, "--agent", "agy", "--account", "work")
	d.Refuses("empty", "continue", id, "--agent", "claude")

	d.Must("continue", "--detach", id, "--agent", "AGY")
	turn := d.agy.Turn()
	assert.Equal(t, first.Worktree, turn.Dir)
	assert.NotEqual(t, first.Conversation, turn.Conversation)
	assert.Regexp(t, `(?s)Change a\.txt.*claude.*I changed a\.txt\..*- a\.txt.*Carry on.*spec\.txt`, turn.Prompt)
	turn.Finish("Carried on.")
	require.Equal(t, task.Ready, d.Wait(first.ID).State)
	history := d.detail(id).History
	assert.Equal(t, task.AgentID("claude"), history[0].Agent)
	assert.Equal(t, task.Options{Agent: "agy", Mode: task.ModeEdit, TimeoutSeconds: 3600}, history[1].Options)
	assert.Regexp(t, `(?s)Attempt 1: .* claude.*Attempt 2: .* agy`, d.Must("log", id))

	for _, agent := range []string{"claude", "agy"} {
		found, err := d.Client().Tasks(d.Ctx, api.TaskQuery{Search: agent})
		require.NoError(t, err)
		assert.Len(t, found.Tasks, 1, agent)
	}
	assert.Equal(t, map[task.AgentID]int{"claude": 1, "agy": 1}, d.turnsByAgent())

	d.Must("continue", "--detach", id, "--agent", "agy", "More")
	again := d.agy.Turn()
	assert.Equal(t, turn.Conversation, again.Conversation, "naming the same agent hands nothing over")
	assert.NotContains(t, again.Prompt, "I changed a.txt.")
}

func TestAnotherAccountStartsANewConversation(t *testing.T) {
	d := newDesk(t)
	d.Keyring()
	const key = "sk-work-0123456789abcdefghij"
	require.Zero(t, d.Pipe(key, "account", "add", "work", "--agent", "claude").Code)
	id, first := d.ready("--model", "opus")
	for _, account := range []string{"WORK", ""} {
		d.Must("continue", "--detach", id, "--account", account)
		turn := d.claude.Turn()
		assert.Empty(t, turn.Flag("--resume"))
		assert.Equal(t, "opus", turn.Flag("--model"))
		assert.Equal(t, account != "", turn.Getenv("ANTHROPIC_API_KEY") == key)
		turn.Finish("Done.")
		d.Wait(first.ID)
	}
}
