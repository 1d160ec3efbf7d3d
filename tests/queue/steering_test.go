package queue_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func (y *yard) send(id, text string) task.Receipt {
	return harness.Decode[api.Sent](y.World, y.Drover("send", "--json", id, text)).Receipt
}

func deliveries(t api.Task) (all []task.Delivery) {
	for _, r := range t.Receipts {
		all = append(all, r.Status)
	}
	return all
}

func TestEqualSteersGetTheirOwnReceiptsAndNoneIsResent(t *testing.T) {
	y := newYard(t)
	engine := y.Serve()
	id := y.start("Begin")
	turn := y.turn("Begin")
	y.Await(task.ID(id), func(t api.Task) bool { return t.Steerable })
	y.Refuses("empty", "send", id, " ")

	text := strings.Repeat("Same words. ", 30)
	var echoes []string
	for number := 1; number <= 2; number++ {
		receipt := y.send(id, text)
		assert.Equal(t, task.Receipt{Number: number, Text: text, Status: task.Pending, Attempt: 1, Steer: receipt.Steer, Sent: receipt.Sent}, receipt)
		var read struct{ UUID string }
		require.NoError(t, json.Unmarshal(turn.ReadLine(), &read))
		echoes = append(echoes, fmt.Sprintf(`{"type":"user","isReplay":true,"uuid":%q,"session_id":%q,"message":{"role":"user","content":%q}}`, read.UUID, turn.Conversation, text))
	}
	turn.Say(text) // Prose proves nothing.
	turn.Print(echoes[1])
	shown := y.Await(task.ID(id), func(t api.Task) bool { return t.Receipts[1].Status == task.Delivered })
	assert.Equal(t, []task.Delivery{task.Pending, task.Delivered}, deliveries(shown))

	y.CrashAll(engine)
	y.Serve()
	crashed := y.settled(id, task.NeedsAttention)
	assert.Equal(t, []task.Delivery{task.Uncertain, task.Delivered}, deliveries(crashed))
	assert.Equal(t, text, crashed.Receipts[0].Text)
	assert.Contains(t, y.Must("show", id), "uncertain: Same words.")
	assert.Equal(t, 2, strings.Count(y.Must("log", id), "> Same words."))

	y.Must("continue", "--detach", id, "Go on")
	y.turn("Go on").Finish("Done.")
	done := y.settled(id, task.Ready)
	assert.Equal(t, 2, done.Attempts)
	assert.Equal(t, []task.Delivery{task.Uncertain, task.Delivered}, deliveries(done))
}

func TestAMessageWithNoChannelWaitsForTheNextTurn(t *testing.T) {
	y := newYard(t)
	id := string(y.Start("agy", y.repo, "Begin").ID)
	first := y.agy.Turn()
	assert.Contains(t, y.Must("send", id, "Add tests"), "Message 1 is pending. It is queued for the next turn.")
	assert.Zero(t, y.send(id, "And docs").Attempt)
	first.Finish("Done.")

	second := y.agy.Turn()
	assert.Contains(t, second.Prompt, "Add tests")
	assert.Equal(t, []task.Delivery{task.Pending, task.Pending}, deliveries(y.show(id)))
	second.Finish("Done.")
	y.agy.Turn().Exit(1)
	assert.Equal(t, []task.Delivery{task.Delivered, task.Uncertain}, deliveries(y.settled(id, task.NeedsAttention)))
}
