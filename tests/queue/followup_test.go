package queue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestFollowUpsAreSentOnceEachThroughCrashes(t *testing.T) {
	y := newYard(t)
	crash := y.serveApart()
	id := y.start("Begin")
	first := y.turn("Begin")
	for _, text := range []string{"Typo", "Unwanted", "- Last of all"} {
		y.Must("send", "--after-turn", id, text)
	}
	y.Must("send", id, "--replace", "1", "Add tests")
	y.Must("send", id, "--remove", "2")
	y.Refuses("empty", "send", id, "--replace", "1", " ")

	// Between the end of a turn and the start of its follow-up.
	y.Must("queue", "pause")
	first.Finish("Done.")
	y.held(id, task.HoldPaused, "paused")
	crash()
	y.Refuses("sent already", "send", id, "--replace", "1", "Too late")
	y.Must("queue", "resume")
	second := y.turn("Add tests")
	assert.Equal(t, first.Conversation, second.Flag("--resume"))

	// In the middle of one.
	crash()
	assert.Equal(t, []task.FollowUp{{Number: 3, Text: "- Last of all"}}, y.show(id).FollowUps)
	second.Finish("Done.")
	y.turn("- Last of all").Finish("Done.")
	done := y.settled(id, task.Ready)
	assert.Equal(t, 3, done.Attempts)
	assert.Empty(t, done.FollowUps)
}
