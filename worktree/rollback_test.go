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

func (j *job) rewind(checkpoint string) error {
	j.f.t.Helper()
	to, err := j.f.repo.RewindTo(j.f.ctx, j.Workspace, checkpoint)
	require.NoError(j.f.t, err)
	return j.f.repo.RollBack(j.f.ctx, j.Workspace, j.checkpoint(), to)
}

func TestRewindInEveryShapeOfRepository(t *testing.T) {
	t.Parallel()
	for name, shape := range map[string]struct {
		init []string
		then []string
	}{
		"SHA-256, autocrlf and a split index": {init: []string{"--object-format=sha256"}, then: []string{"config core.autocrlf true", "config core.splitIndex true"}},
		"sparse":                              {then: []string{"sparse-checkout set in"}},
		"sparse index":                        {then: []string{"sparse-checkout set --sparse-index in"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, shape.init...)
			f.write(f.dir, "far/away", "skipped\n")
			f.write(f.dir, "out/edited", "0\n")
			f.commit(f.dir, "in/kept", "0\n")
			for _, command := range shape.then {
				f.git(f.dir, strings.Fields(command)...)
			}
			j := f.start("t1")
			j.write("out/new", "1\n")
			j.write("out/edited", "1\n")
			first := j.checkpoint()
			j.write("out/edited", "2\n")
			j.write("out/later", "2\n")
			j.write("in/kept", "2\n")
			j.write("far/away", "committed\n")
			j.git("-c", "core.sparseCheckout=false", "update-index", "--no-skip-worktree", "far/away")
			j.git("commit", "-qm", "Second", "in/kept", "far/away")
			second, mine := j.checkpoint(), f.state()

			for _, c := range []Checkpoint{first, second, first} {
				require.NoError(t, j.rewind(c.Commit))
				now := j.checkpoint()
				assert.Equal(t, []string{c.Tree, c.Head}, []string{now.Tree, now.Head})
				assert.FileExists(t, filepath.Join(j.Worktree, "out/new"))
			}
			require.NoError(t, j.rewind(j.BaseCommit))
			assert.Empty(t, j.changed())
			assert.Equal(t, f.files(f.dir)["far/away"] == "", f.files(j.Worktree)["far/away"] == "", "as sparse as before")
			assert.Equal(t, mine["(index)"], f.state()["(index)"])
		})
	}
}

func TestRewindRefusalsChangeNothing(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	f.commit(j.Worktree, "b.txt", "task\n")
	f.commit(f.dir, "b.txt", "base\n")

	lock := filepath.Join(j.gitDir(), "index.lock")
	f.write(lock, "", "")
	refused(t, j.rewind(j.BaseCommit), task.CodeWrongState, "index.lock")
	require.NoError(t, os.Remove(lock))

	_, err := f.try(j.Worktree, "rebase", "main")
	require.Error(t, err)
	before := f.files(j.Worktree)
	refused(t, j.rewind(j.BaseCommit), task.CodeWrongState, "git rebase --abort")
	assert.Equal(t, before, f.files(j.Worktree))
}

func TestPulseFollowsTheWorkAndWritesNothing(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitignore", "build/\n")
	j := f.start("t1")
	pulse := func() uint64 {
		index, objects := f.read(j.gitDir(), "index"), f.git(f.dir, "count-objects")
		p, err := f.repo.Pulse(f.ctx, j.Workspace)
		require.NoError(t, err)
		assert.Equal(t, []string{index, objects}, []string{f.read(j.gitDir(), "index"), f.git(f.dir, "count-objects")})
		return p
	}
	last := pulse()
	j.write("build/out", "ignored\n")
	assert.Equal(t, last, pulse())
	for i, change := range []func(){
		func() { j.write("new/deep/file", "1\n") },
		func() { j.write("new/deep/file", "22\n") },
		func() { f.commit(j.Worktree, "b.txt", "committed\n") },
		func() { f.commit(j.Worktree, "b.txt", "again\n") },
		func() { f.delete(j.Worktree, "a.txt") },
	} {
		change()
		now := pulse()
		assert.NotEqual(t, last, now, "change %d", i)
		last = now
	}
}
