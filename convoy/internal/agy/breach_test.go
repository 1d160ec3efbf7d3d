package agy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/agy/hook"
	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAChangedHookIsFoundByTheEngineAfterACrash(t *testing.T) {
	home := api.Home(t.TempDir())
	worktree := t.TempDir()
	turn := Turn{Key: task.Key{Task: "aaaa0001"}, Journal: filepath.Join(t.TempDir(), "1.journal")}
	ready := func() task.Verdict { return task.Verdict{State: task.Ready} }
	next := &Service{Home: home}
	require.Equal(t, task.Ready, next.AdoptTurn(turn, nil, ready).State)

	hold, err := hookLedger(home).Install(worktree, []byte(`{"`+hook.Name+`": {}}`))
	require.NoError(t, err)
	run := &runHome{folder: t.TempDir(), hold: hold}
	require.NoError(t, os.WriteFile(filepath.Join(worktree, hook.File), []byte("{}"), 0o600))
	require.Error(t, turn.checkHook(run))
	_ = run.tearDown() // It may report the change too.

	verdict := next.AdoptTurn(turn, nil, ready)
	assert.Equal(t, task.NeedsAttention, verdict.State)
	assert.Equal(t, task.SetupFailed, verdict.Reason)
}
