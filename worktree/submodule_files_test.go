package worktree

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// withNestedSubmodule returns a task whose submodule lib has one of its own, deep. Both ignore .env.
func withNestedSubmodule(t *testing.T) (f *fixture, j *job, lib, deep string) {
	f = newFixture(t)
	inner := f.makeRepo("inner")
	f.commit(inner, ".gitignore", ".env\n")
	library := f.makeRepo("library")
	f.git(library, "submodule", "-q", "add", inner, "deep")
	f.commit(library, ".gitignore", ".env\n")
	f.git(f.dir, "submodule", "-q", "add", library, "lib")
	f.git(f.dir, "commit", "-qm", "Add a submodule")
	j = f.start("t1")
	return f, j, filepath.Join(j.Worktree, "lib"), filepath.Join(j.Worktree, "lib", "deep")
}

func TestSubmodulesComeBackAsTheyWere(t *testing.T) {
	f, j, lib, deep := withNestedSubmodule(t)
	state := func() (all []any) {
		for _, dir := range []string{lib, deep} {
			all = append(all, f.git(dir, "status", "--porcelain=v2", "--branch", "--show-stash"))
		}
		return append(all, f.files(j.Worktree))
	}
	for _, dir := range []string{deep, lib} {
		f.git(dir, "switch", "-qc", "fix")
		f.commit(dir, "unpushed", "x")
		f.write(dir, "a.txt", "stashed")
		f.git(dir, "stash", "-q")
		f.write(dir, "a.txt", "staged")
		f.git(dir, "add", "a.txt")
		f.write(dir, "a.txt", "edited")
		f.write(dir, "new/untracked", "x")
		f.delete(dir, "b.txt")
	}
	before := state()
	f.write(lib, ".env", "x")
	f.write(deep, ".env", "x")
	f.git(lib, "init", "-q", "clone")
	assert.Equal(t, []string{"lib/.env", "lib/clone/", "lib/deep/.env"}, j.ignored())
	f.delete(lib, "clone")
	j.checkpoint()
	require.NoError(t, j.remove())
	assert.NoDirExists(t, j.Worktree)

	f.delete(f.root, "library")
	f.delete(f.root, "inner")
	assert.Empty(t, j.ensure())
	assert.Equal(t, before, state())
}

func TestAnUnpushedCommitOfANestedSubmoduleStopsAMerge(t *testing.T) {
	f, j, lib, deep := withNestedSubmodule(t)
	f.commit(deep, "fix", "x")
	f.git(lib, "commit", "-qam", "Move deep")
	f.git(lib, "push", "-q", "origin", "HEAD:refs/heads/fix")
	j.mergeRefused(task.CodeWrongState, "only in the task's worktree")
	f.git(deep, "push", "-q", "origin", "HEAD:refs/heads/fix")
	j.merge()
}

func TestASubmoduleThatTheAgentAddedComesBack(t *testing.T) {
	f, j := edited(t)
	library := f.makeRepo("library")
	j.git("clone", "-q", library, "vendor/lib")
	j.git("submodule", "-q", "add", library, "vendor/lib")
	j.write("vendor/lib/b.txt", "edited")
	j.checkpoint()
	require.NoError(t, j.remove())
	assert.Empty(t, j.ensure())
	assert.Equal(t, "edited", f.read(j.Worktree, "vendor/lib/b.txt"))
	assert.Equal(t, []string{".gitmodules", "a.txt", "vendor/lib"}, j.changed())
}

func TestARemovedSubmoduleKeepsItsCommits(t *testing.T) {
	f := withSubmodule(t)
	j := f.start("t1")
	commit := f.commit(filepath.Join(j.Worktree, "lib é"), "fix", "x")
	j.git("rm", "-qf", "lib é")
	j.checkpoint()
	require.NoError(t, j.remove())
	assert.Empty(t, j.ensure())
	j.git("--git-dir", filepath.Join(j.gitDir(), "modules", "lib é"), "--work-tree=.", "cat-file", "-e", commit)
}

func TestFilesInAnUnfilledSubmoduleAreListed(t *testing.T) {
	f := withSubmodule(t)
	j := f.plan("t1", "")
	j.NoSubmodules = true
	j.ensure()
	j.write("lib é/notes", "x")
	assert.Equal(t, []string{"lib é/notes"}, j.ignored())
}
