package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func (j *job) ignored() []string {
	paths, err := j.f.repo.Ignored(j.f.ctx, j.Workspace)
	require.NoError(j.f.t, err)
	return paths
}

func TestRemove(t *testing.T) {
	f := newFixture(t)
	before := f.state()
	j := f.start("t1")
	j.write(".gitignore", ".env\ncache/\n")
	j.write("new/.env", "secret")
	j.write("cache/a/b", "x")
	j.write("cache/.git", "")
	require.NoError(t, os.Chmod(filepath.Join(j.Worktree, "cache", "a"), 0o555))
	require.NoError(t, os.Symlink(f.dir, filepath.Join(j.Worktree, "link")))
	assert.Equal(t, []string{"cache/", "new/.env"}, j.ignored())
	j.checkpoint()
	j.write("late", "after the checkpoint")

	require.NoError(t, j.remove())
	require.NoError(t, j.remove())
	assert.NoDirExists(t, j.Worktree)
	assert.Empty(t, f.repo.entries())
	assert.Empty(t, j.ignored())
	assert.Equal(t, before, f.state())
	assert.Equal(t, "after the checkpoint", f.git(f.dir, "show", "refs/drover/t1/removed:late"))
}

func TestRemoveKeepsABranchThatTheUserHasCheckedOut(t *testing.T) {
	f, j := edited(t)
	j.checkpoint()
	f.git(f.dir, "switch", "-q", "--ignore-other-worktrees", j.Branch)
	before := f.state()
	require.NoError(t, j.remove())
	assert.Equal(t, before, f.state())
	assert.Contains(t, j.ensure(), "detached")
	assert.Equal(t, []string{"a.txt"}, j.changed())
}

func TestNestedRepositories(t *testing.T) {
	f, j := edited(t)
	j.git("init", "-q", "no commit")
	j.git("clone", "-q", f.makeRepo("library"), "vendor/library")
	assert.Contains(t, strings.Join(j.checkpoint().Warnings, ""), "no commit/, vendor/library/")
	assert.Equal(t, []string{"a.txt"}, j.changed())
	assert.Equal(t, []string{"no commit/", "vendor/library/"}, j.ignored())

	library := filepath.Join(j.Worktree, "vendor", "library")
	f.commit(library, "fix", "x")
	j.write("no commit/file", "x")
	assert.Equal(t, []string{"no commit", "vendor/library"}, refused(t, j.remove(), task.CodeWrongState, "nowhere else"))
	f.delete(j.Worktree, "no commit", "file")
	f.git(library, "push", "-q", "origin", "HEAD:fix")
	require.NoError(t, j.remove())
}

func withSubmodule(t *testing.T) *fixture {
	f := newFixture(t)
	f.git(f.dir, "submodule", "-q", "add", f.makeRepo("library"), "lib é")
	f.git(f.dir, "commit", "-qm", "Add a submodule")
	return f
}

func TestSubmoduleWorkIsNeverLost(t *testing.T) {
	f := withSubmodule(t)
	j := f.start("t1")
	sub := filepath.Join(j.Worktree, "lib é")
	assert.Equal(t, "b\n", f.read(sub, "b.txt"))

	f.write(sub, "b.txt", "edited\n")
	assert.Contains(t, strings.Join(j.checkpoint().Warnings, ""), "lib é")
	assert.Empty(t, j.ignored())
	j.mergeRefused(task.CodeWrongState, "lib é")

	commit := f.commit(sub, "b.txt", "committed\n")
	assert.Contains(t, marked(j.fileDiff("lib é", "")), "+Subproject commit "+commit)
	j.mergeRefused(task.CodeWrongState, "push")
	require.NoError(t, j.remove())
	assert.Empty(t, j.ensure())
	assert.Equal(t, "committed\n", f.read(sub, "b.txt"))
	f.delete(j.Worktree)
	assert.Empty(t, j.ensure())
	assert.Equal(t, "committed\n", f.read(sub, "b.txt"))

	f.git(sub, "push", "-q", "origin", "HEAD:refs/heads/fix")
	j.merge()
	assert.Equal(t, commit, f.git(f.dir, "rev-parse", "main:lib é"))
	require.NoError(t, j.remove())
	assert.NoDirExists(t, f.repo.keptSubmodulesFolder(j.id))
	assert.Equal(t, "b\n", f.read(f.dir, "lib é/b.txt"))
}

func TestSubmoduleThatCannotBeFetchedIsNamed(t *testing.T) {
	f := withSubmodule(t)
	f.delete(f.root, "library")
	j := f.plan("t1", "")
	assert.Contains(t, j.ensure(), "submodule lib é")
	assert.Empty(t, j.changed())
}

func TestSubmoduleInAMovedRepository(t *testing.T) {
	f := withSubmodule(t)
	j := f.start("t1")
	moved := filepath.Join(f.root, "deeper", "moved")
	require.NoError(t, os.Mkdir(filepath.Dir(moved), 0o755))
	require.NoError(t, os.Rename(f.dir, moved))
	f.open(moved)
	assert.Empty(t, j.ensure())
	assert.Empty(t, j.git("status", "--porcelain"))
	assert.Empty(t, j.checkpoint().Warnings)
}

func TestCommittedNestedRepositoryDoesNotLandAsAPointer(t *testing.T) {
	f, j := edited(t)
	require.NoError(t, os.Rename(f.makeRepo("scaffold"), filepath.Join(j.Worktree, "app")))
	f.commit(j.Worktree, "new", "x")
	assert.Equal(t, []string{"app"}, j.mergeRefused(task.CodeWrongState, "nested repository"))
}

func TestUnreadableFileIsNotDeleted(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("file modes do not bind this user")
	}
	_, j := edited(t)
	j.write("private", "x")
	require.NoError(t, os.Chmod(filepath.Join(j.Worktree, "private"), 0))
	assert.Contains(t, strings.Join(j.checkpoint().Warnings, ""), "private")
	assert.Equal(t, []string{"a.txt"}, j.changed())
	refused(t, j.remove(), task.CodeWrongState, "cannot read")
}
