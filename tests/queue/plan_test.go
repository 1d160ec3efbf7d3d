package queue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPlanIsHeldEditedAndApproved(t *testing.T) {
	y := newYard(t)
	y.serve()
	id := y.start("Improve it", "--plan", "--mode", "edit")
	const reading = "--tools=Read,Glob,Grep,WebFetch,WebSearch"
	first := y.next(y.claude, "Plan first")
	assert.Contains(t, first.Args, reading)
	first.Finish("Just do it.")
	waited := y.Drover("wait", id)
	assert.Equal(t, 3, waited.Code)
	assert.Contains(t, waited.Stdout, "Needs attention (plan)")
	y.Refuses("no steps", "plan", "approve", id, "--split")

	require.Zero(t, y.Pipe("\ufeffDo it\r\nwell.\r\n", "plan", "edit", id, "-").Code)
	assert.Equal(t, "Do it\nwell.\n", y.Must("plan", "show", id))
	y.Must("plan", "approve", id, "--detach")
	assert.NotContains(t, y.next(y.claude, "edited:\n\nDo it\nwell.").Args, reading)
}
