package terminals_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

// lend opens a task as a terminal would, until leave is called.
func lend(f *enginetest.Fixture, ref task.Ref) (handoff api.Handoff, leave func()) {
	ctx, cancel := context.WithCancel(f.Ctx)
	sent := make(chan api.Handoff, 1)
	ended := make(chan error, 1)
	go func() {
		ended <- f.Terminals.Lend(ctx, ref, func(h api.Handoff) error {
			sent <- h
			return nil
		})
	}()
	select {
	case handoff = <-sent:
	case err := <-ended:
		f.T.Errorf("the task was not lent: %v", err)
	}
	return handoff, func() {
		cancel()
		assert.NoError(f.T, <-ended)
	}
}

func TestATaskInATerminalTakesNoOtherCommand(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(enginetest.Files{"a.txt": "new\n"})
	ready := f.Show(ref)
	require.NoError(t, os.RemoveAll(ready.Worktree))

	handoff, leave := lend(f, ref)
	assert.Equal(t, ready.Conversation, handoff.Conversation)
	assert.Equal(t, "new\n", f.Read(handoff.Worktree, "a.txt"))
	assert.Empty(t, proc.Env(handoff.Env).Get(api.TaskVariable), "the user may run any drover command there")
	assert.True(t, f.Show(ref).InTerminal)
	assert.ErrorContains(t, f.Refusal(f.Tasks.Continue(f.Ctx, ref, api.Continuation{Prompt: "Go on"})), "open in a terminal")
	assert.ErrorContains(t, f.Refusal(f.Tasks.Discard(f.Ctx, ref)), "open in a terminal")
	assert.ErrorContains(t, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{})), "open in a terminal")
	assert.ErrorContains(t, f.Refusal(f.Terminals.OpenTerminal(f.Ctx, ref)), "open in a terminal")

	leave()
	assert.False(t, f.Show(ref).InTerminal)
	assert.True(t, f.Show(ref).History[0].HandedOff)
}

func TestOnlyASettledConversationCanBeOpened(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go")
	turn := f.Turn(ref)
	assert.ErrorContains(t, f.Refusal(f.Terminals.OpenTerminal(f.Ctx, ref)), "still running")

	turn.Conversation = ""
	turn.Fail(task.Protocol)
	assert.ErrorContains(t, f.Refusal(f.Terminals.OpenTerminal(f.Ctx, ref)), "never began a conversation")
	f.OK(f.Tasks.Discard(f.Ctx, ref))
}

func TestNothingOutsideTheWorktreeIsOpened(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go")
	worktree := f.Turn(ref).Worktree
	require.NoError(t, os.Symlink(f.Repo, filepath.Join(worktree, "out")))

	for _, path := range []string{"missing", "out/a.txt", "../../../shop/a.txt", filepath.Join(f.Repo, "a.txt")} {
		assert.ErrorContains(t, f.Refusal(f.Terminals.OpenWorktree(f.Ctx, ref, api.Open{Path: path})), "no file")
	}
	assert.ErrorContains(t, f.Refusal(f.Terminals.OpenWorktree(f.Ctx, ref, api.Open{In: "browser"})), "editor, terminal or files")

	f.Script("code", "exit 1")
	require.NoError(t, f.ChangeSettings(f.Ctx, func(s *api.Settings) error {
		s.Editor = new("code")
		return nil
	}))
	assert.ErrorContains(t, f.Refusal(f.Terminals.OpenWorktree(f.Ctx, ref, api.Open{})), "did not open")
}
