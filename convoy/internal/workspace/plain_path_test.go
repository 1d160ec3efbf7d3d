//go:build unix

package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestNewWorktreesHaveNoSpaceAndOldOnesStay(t *testing.T) {
	f := enginetest.New(t)
	obstacle := filepath.Join(f.UserHome, ".drover")
	f.Restart(func() {
		// With no other place to be had, worktrees go where earlier releases put them.
		f.Write(f.UserHome, enginetest.Files{".drover": ""})
		f.Home = api.Home(filepath.Join(f.UserHome, "Application Support"))
		require.NoError(t, os.MkdirAll(f.Home.Private(), 0o700))
	})
	f.SetDefaultMode(task.ModeDefault)
	repo := enginetest.InRepo(f.NewRepo("my shop"))
	old := f.Settled(enginetest.Files{"a.txt": "old\n"}, repo)
	before := f.Show(old).Worktree
	require.Contains(t, before, "Application Support")

	f.Restart(func() { require.NoError(t, os.Remove(obstacle)) })
	fresh := f.Show(f.Settled(nil, repo, enginetest.Checked("test -f $PWD/a.txt")))
	assert.NotContains(t, fresh.Worktree, " ")
	assert.Equal(t, task.StandingPassed, fresh.Checks)

	f.Continue(old)
	continued := f.Work(old, enginetest.Files{"b.txt": "more\n"})
	assert.Equal(t, before, continued.Worktree)
	assert.Equal(t, 2, continued.Stat.Files)
}
