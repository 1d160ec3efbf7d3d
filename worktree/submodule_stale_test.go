package worktree

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestAMergeInTheWorktreeDoesNotTakeASubmoduleBack(t *testing.T) {
	f := withSubmodule(t)
	old := f.git(f.dir, "rev-parse", "main:lib é")
	f.commit(filepath.Join(f.root, "library"), "b.txt", "newer\n")
	j := f.start("t1")
	j.write("new", "x")
	f.git(filepath.Join(f.dir, "lib é"), "pull", "-q")
	f.git(f.dir, "commit", "-qam", "Move the submodule")
	j.git("merge", "-q", "main")
	j.mergeRefused(task.CodeWrongState, "git submodule update")

	require.NoError(t, f.repo.CatchUpSubmodules(f.ctx, j.Workspace))
	assert.Equal(t, "newer\n", f.read(j.Worktree, "lib é/b.txt"))
	assert.Equal(t, []string{"new"}, j.changed())

	f.git(filepath.Join(j.Worktree, "lib é"), "checkout", "-q", old)
	require.NoError(t, f.repo.CatchUpSubmodules(f.ctx, j.Workspace))
	j.merge()
	assert.Equal(t, old, f.git(f.dir, "rev-parse", "main:lib é"), "a move on purpose lands")
}
