package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAnswersWaitForASlotEvenThroughARestart(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	d.Must("queue", "set", "--limit", "1")
	d.Must("permissions", "--unattended-wait", "1h")
	first, firstTurn := d.begin()
	request(firstTurn, "r1", "make")
	second, secondTurn := d.begin()
	d.mustAsk(secondTurn, "Which port?")
	third, thirdTurn := d.begin()
	request(thirdTurn, "r1", "make")
	_, working := d.begin()

	d.Must("allow", first)
	assert.Equal(t, "r1 allow", d.verdictOn(firstTurn))
	assert.Equal(t, task.HoldSlots, d.Task("answer", second, "8080").Hold)
	assert.Equal(t, task.HoldSlots, d.Task("allow", third).Hold)

	d.Crash(engine)
	for _, id := range []string{second, third} {
		d.Await(task.ID(id), func(t api.Task) bool { return t.Hold == task.HoldSlots })
	}
	assert.Equal(t, "pending", d.mustAsk(secondTurn, "Which port?").Status)
	working.Finish("Done.")
	answer, err := secondTurn.DroverCommand("bridge", "ask", "Which port?").Output()
	require.NoError(t, err)
	assert.Equal(t, "8080\n", string(answer))
	firstTurn.Finish("Done.")
	assert.Equal(t, "r1 allow", d.verdictOn(thirdTurn))
}

func TestAskingEndsWhenTheUserIsAway(t *testing.T) {
	d := newDesk(t, "claude")
	d.Must("permissions", "--wait", "50ms", "--unattended-wait", "0s")
	id, turn := d.begin()
	shell := turn.DroverCommand("bridge", "ask", "Which port?")
	said, _ := shell.CombinedOutput()
	assert.Equal(t, 3, shell.ProcessState.ExitCode())
	assert.Contains(t, string(said), "End your turn now")

	for range 2 {
		assert.Equal(t, "away", d.mustAsk(turn, "Which port?").Status)
	}
	// Drover ends the turn during this call.
	_, _ = d.ask(turn, "Which port?")
	assert.Equal(t, task.ActionAnswer, d.settled(id, task.NeedsAttention, task.Unanswered).Action)

	d.Must("answer", id, "8080")
	next := d.cli.Turn()
	assert.Contains(t, next.Prompt, "My answer: 8080")
	assert.Equal(t, turn.Conversation, next.Conversation)
}
