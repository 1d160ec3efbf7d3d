package app

import (
	"runtime"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWithNoTerminalItsCommandCanBeCopied(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does the lack of a display keep a terminal from opening")
	}
	b, repo := withProject(t)
	id := b.ready(repo, "Fix it")
	b.command("Next task")
	b.takeStep("Continue in my terminal")
	b.Await("No terminal opened")
	b.Tap("Copy command")
	assert.Regexp(t, `drover'? terminal '?`+string(id), fyne.CurrentApp().Clipboard().Content())

	loan, err := b.world.Client().Borrow(b.world.Ctx, id)
	require.NoError(t, err)
	b.Await("Open in your terminal")
	assert.NotContains(t, b.Text(), "Merge into")
	require.NoError(t, loan.Return(b.world.Ctx))
	b.Await("Not checked")
}

func TestARetryShowsUntilTheAgentGoesOn(t *testing.T) {
	b, repo := withProject(t)
	_, turn := b.working(repo, "Fix it")
	b.command("Next task")
	turn.Print(`{"type":"system","subtype":"api_retry","session_id":"` + turn.Conversation + `","attempt":2,"max_retries":10,"error_status":529}`)
	b.Await("Retrying its provider")
	b.Await("Retrying after HTTP 529 (2 of 10)")
	turn.Say("Back again.")
	b.Await("Writing")
	assert.NotContains(t, b.Text(), "Retrying its provider")
}

func TestALostConversationOffersANewOne(t *testing.T) {
	b, repo := withProject(t)
	id := b.ready(repo, "Fix the cart")
	b.command("Next task")
	b.world.Must("continue", "--detach", string(id), "And the tax")
	lost := b.claude.Next()
	lost.Print(`{"type":"result","subtype":"error_during_execution","is_error":true,"num_turns":0,"session_id":"` + lost.Flag("--resume") +
		`","errors":["No conversation found with session ID"],"startup_failure_reason":"resume_target_not_found"}`)
	lost.Exit(1)

	b.Tap("Continue in a new conversation")
	turn := b.claude.Turn()
	assert.NotContains(t, turn.Args, "--resume")
	assert.Equal(t, lost.Dir, turn.Dir)
	assert.Contains(t, turn.Prompt, "Fix the cart")
	assert.Contains(t, turn.Prompt, "And the tax")
	turn.Finish("Done.")
	b.Await("Not checked")
}
