package worktree

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestPatternsFindOnlyIgnoredFilesAndEnterOnlyNamedFolders(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitignore", ".env*\nbuild/\nvendor/\n")
	for _, name := range []string{".env", ".env[1]", "web/.env", "notes.txt", "build/a/key.pem", "build/a/out.o", "vendor/.env", "vendor/x/.git/HEAD"} {
		f.write(f.dir, name, "x")
	}
	for want, patterns := range map[*[]string][]string{
		{".env", "web/.env"}:    {".env", "notes.txt", "a.txt"},
		{".env[1]"}:             {`/.env\[1]`},
		{"build/a/key.pem"}:     {"build/**/*.pem"},
		{"build/a/out.o"}:       {"build/", "!*.pem"},
		{"vendor/.env"}:         {"/vendor"},
		{".env", "vendor/.env"}: {"/.env", "vendor/.env", "/etc/passwd", ".git/config"},
	} {
		got, err := f.repo.IgnoredFiles(f.ctx, patterns)
		require.NoError(t, err)
		assert.Equal(t, *want, got, patterns)
	}
}

func TestCopyingFollowsNoLinkOutOfEitherFolder(t *testing.T) {
	f := newFixture(t)
	outside := filepath.Join(f.root, "outside")
	f.write(outside, "secret", "secret")
	f.commit(f.dir, ".gitignore", "*.env\n")
	f.write(f.dir, "real.env", "real")
	f.write(f.dir, "conf/app.env", "app")
	require.NoError(t, os.Symlink("../outside/secret", filepath.Join(f.dir, "out.env")))
	require.NoError(t, os.Symlink("real.env", filepath.Join(f.dir, "in.env")))
	j := f.start("t1")
	place, _ := f.repo.Place(j.Workspace)

	warnings, err := place.CopyIn(f.ctx, []string{"out.env", "in.env"})
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "out.env")
	assert.NoFileExists(t, filepath.Join(j.Worktree, "out.env"))
	assert.Equal(t, "real", f.read(j.Worktree, "in.env"))

	require.NoError(t, os.Symlink(outside, filepath.Join(j.Worktree, "conf")))
	_, err = place.CopyIn(f.ctx, []string{"app.env"})
	assert.ErrorContains(t, err, "conf/app.env could not be copied")
	assert.NoFileExists(t, filepath.Join(outside, "app.env"))
}

func TestAScratchWorktreeHoldsATreeAndLeavesNothing(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("new.txt", "new\n")
	tree, dir := j.checkpoint().Tree, j.Worktree+".check"
	before := f.git(f.dir, "worktree", "list")
	var place Place
	// The second finds what a crash would have left.
	for range 2 {
		var err error
		place, err = f.repo.Scratch(f.ctx, j.Workspace, dir, tree)
		require.NoError(t, err)
		found, err := place.Tree(f.ctx)
		require.NoError(t, err)
		assert.Equal(t, tree, found)
		f.write(dir, "litter", "x")
	}
	require.NoError(t, place.Erase(f.ctx))
	assert.NoDirExists(t, dir)
	assert.Equal(t, before, f.git(f.dir, "worktree", "list"))

	_, err := f.repo.Scratch(f.ctx, j.Workspace, j.Worktree, tree)
	assert.Error(t, err)
	assert.Equal(t, "new\n", f.read(j.Worktree, "new.txt"))

	_, err = f.repo.Scratch(f.ctx, j.Workspace, dir, tree)
	require.NoError(t, err)
	require.NoError(t, j.remove())
	assert.NoDirExists(t, dir)
}

func TestACopyThatTheAgentCommitsCannotLand(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitignore", "*.env\n")
	f.write(f.dir, "secret.env", "key")
	f.write(f.dir, "shared.env", "plain")
	j := f.start("t1")
	place, _ := f.repo.Place(j.Workspace)
	_, err := place.CopyIn(f.ctx, []string{"*.env"})
	require.NoError(t, err)
	f.git(f.dir, "add", "--force", "shared.env")
	f.git(f.dir, "commit", "-m", "Track one after all")
	j.git("merge", "main")
	j.git("add", "--force", "secret.env")
	f.commit(j.Worktree, "new.txt", "new\n")
	assert.Equal(t, []string{"new.txt"}, j.changed())

	for _, method := range []task.Method{task.Rebase, task.MergeCommit} {
		_, err = j.mergeWith(Landing{Checkpoint: j.checkpoint().Commit, Message: "Work", Method: method})
		assert.Equal(t, []string{"secret.env"}, refused(t, err, task.CodeWrongState, "may be secret"))
	}
	j.merge()
	assert.Equal(t, ".gitignore\na.txt\nb.txt\nnew.txt\nshared.env", f.git(f.dir, "ls-files"))
}

func TestABareRepositoryCalledDotGitHasNoFilesToCopy(t *testing.T) {
	f := newFixture(t)
	f.git(f.root, "clone", "-q", "--bare", f.dir, "shop/.git")
	f.open(filepath.Join(f.root, "shop"))
	files, err := f.repo.IgnoredFiles(f.ctx, []string{".env"})
	require.NoError(t, err)
	assert.Empty(t, files)
}
