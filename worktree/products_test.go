package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// prepared returns a task whose set-up has made deps/, and whose check has made out/log.
func prepared(t *testing.T) *job {
	f := newFixture(t)
	f.commit(f.dir, ".gitignore", "deps/\nout/\nlib/\nnode_modules/\n*.local\n")
	j := f.start("1")
	require.NoError(t, j.place().Prepare(f.ctx, "recipe", func() error {
		j.write("deps/one", "1")
		j.write("deps/two", "2")
		return nil
	}))
	j.check("out/log")
	return j
}

func (j *job) place() Place {
	place, _ := j.f.repo.Place(j.Workspace)
	return place
}

func (j *job) inventory() Inventory {
	tree, err := j.place().Tree(j.f.ctx)
	require.NoError(j.f.t, err)
	inventory, err := j.place().Inventory(j.f.ctx, tree)
	require.NoError(j.f.t, err)
	return inventory
}

// check stands for a check that writes one ignored file.
func (j *job) check(writes string) {
	before := j.inventory()
	j.write(writes, "written by a check")
	_, err := before.NoteChecks(j.f.ctx)
	require.NoError(j.f.t, err)
}

func TestAWorktreeIsCleanOnlyIfItsChecksSeeWhatWouldLand(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		turn    func(*job)
		clean   bool
		leftOut string
	}{
		"tracked and new files": {func(j *job) { j.write("a.txt", "edited"); j.write("src/new.txt", "new") }, true, ""},
		"an ignored file":       {func(j *job) { j.write("src/main", "x"); j.write("src/lib/u.sh", "x") }, false, "src/lib/u.sh"},
		"a file that only this clone ignores": {func(j *job) {
			j.f.write(j.f.repo.common, "info/exclude", "hidden\n")
			j.write("hidden", "x")
		}, false, "hidden"},
		"an edit to what the set-up made":            {func(j *job) { j.write("deps/one", "patched") }, false, "deps/one"},
		"a deletion of what the set-up made":         {func(j *job) { j.f.delete(j.Worktree, "deps", "one") }, false, ""},
		"a deletion of what a check made":            {func(j *job) { j.f.delete(j.Worktree, "out") }, true, ""},
		"a deleted source whose output stays":        {func(j *job) { j.f.delete(j.Worktree, "a.txt") }, false, ""},
		"an empty folder":                            {func(j *job) { require.NoError(j.f.t, os.MkdirAll(filepath.Join(j.Worktree, "var", "run"), 0o755)) }, false, ""},
		"a file of the turn's that a check rewrites": {func(j *job) { j.write("x.local", "turn"); j.check("x.local") }, false, "x.local"},
		"a nested repository":                        {func(j *job) { j.git("clone", "-q", j.f.dir, "vendor/x") }, false, "vendor/x/ (a Git repository)"},
		"a nested repository that is staged": {func(j *job) {
			j.git("clone", "-q", j.f.dir, "x")
			j.git("add", "x")
		}, false, "x/ (a Git repository)"},
		"many files": {func(j *job) {
			for i := range 40 {
				j.write(fmt.Sprint("node_modules/p", i, "/index.js"), "x")
			}
			j.write("z.local", "x")
		}, false, "z.local, node_modules/ (40 files)"},
	} {
		t.Run(name, func(t *testing.T) {
			j := prepared(t)
			c.turn(j)
			inventory := j.inventory()
			clean, err := inventory.Clean(j.f.ctx)
			require.NoError(t, err)
			assert.Equal(t, c.clean, clean)
			assert.Equal(t, c.leftOut, inventory.LeftOut().Names(9))
		})
	}
}

func TestAnIgnoredFileInASubmoduleIsLeftOut(t *testing.T) {
	f := newFixture(t)
	library := f.makeRepo("library")
	f.commit(library, ".gitignore", "*.csv\n")
	f.git(f.dir, "config", "--global", "protocol.file.allow", "always")
	f.git(f.dir, "submodule", "add", library, "sub")
	f.git(f.dir, "commit", "-m", "Add the library")
	j := f.start("1")
	assert.Equal(t, task.LeftOut{}, j.inventory().LeftOut())
	j.write("sub/data.csv", "x")
	assert.Equal(t, []string{"sub/data.csv"}, j.inventory().LeftOut().Work())
}

func TestOnlyWhatTheSetUpMadeAndNobodyTouchedIsDropped(t *testing.T) {
	j := prepared(t)
	j.write("lib/mine", "x")
	j.inventory().DropReproducible(nil)
	assert.NoDirExists(t, filepath.Join(j.Worktree, "deps"))
	assert.FileExists(t, filepath.Join(j.Worktree, "lib", "mine"))
	assert.FileExists(t, filepath.Join(j.Worktree, "out", "log"))

	require.NoError(t, j.place().Prepare(j.f.ctx, "recipe", func() error {
		j.write("deps/one", "1")
		j.write("deps/two", "2")
		return nil
	}))
	j.write("deps/two", "patched")
	j.inventory().DropReproducible(nil)
	assert.FileExists(t, filepath.Join(j.Worktree, "deps", "one"))
}

func TestAToolsFolderGoesThoughSomeoneWroteThere(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitignore", "node_modules/\n.venv/\ndeps/\n")
	j := f.start("1")
	require.NoError(t, j.place().Prepare(f.ctx, "recipe", func() error {
		j.write("node_modules/left/index.js", "1")
		j.write("node_modules/right/index.js", "2")
		j.write("deps/one", "1")
		return nil
	}))
	beforeChecks := j.inventory()
	j.write("node_modules/.cache/result", "by a check")
	j.write("deps/cache", "by a check")
	j.write(".venv/bin/python", "by a check")
	_, err := beforeChecks.NoteChecks(f.ctx)
	require.NoError(t, err)
	j.write("node_modules/left/index.js", "patched by the agent")

	j.inventory().DropReproducible(func([]string) error { return os.ErrPermission })
	assert.FileExists(t, filepath.Join(j.Worktree, "node_modules", "left", "index.js"), "what cannot be set aside stays")
	var aside []string
	j.inventory().DropReproducible(func(paths []string) error {
		aside = append(aside, paths...)
		return nil
	})
	assert.Equal(t, []string{"node_modules/left/index.js"}, aside)
	for _, folder := range []string{"node_modules", "deps", ".venv"} {
		assert.NoDirExists(t, filepath.Join(j.Worktree, folder))
	}
}
