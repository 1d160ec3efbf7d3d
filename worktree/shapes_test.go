package worktree

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shapes joins traits that do not bear on each other, since each shape costs hundreds of processes.
// The other tests have a plain repository with no remote.
var shapes = map[string]func(f *fixture){
	"SHA-256, with one empty commit": func(f *fixture) {
		f.git(f.root, "init", "-q", "--object-format=sha256", "blank")
		f.git(filepath.Join(f.root, "blank"), "commit", "-q", "--allow-empty", "-m", "Start")
		f.open(filepath.Join(f.root, "blank"))
	},
	"bare and partial": func(f *fixture) {
		f.git(f.dir, "config", "uploadpack.allowFilter", "true")
		f.clone("--filter=blob:none", "--bare")
	},
	"shallow, with a default branch of any name and one called drover": func(f *fixture) {
		f.commit(f.dir, "c", "c")
		f.clone("--depth=1")
		f.git(f.dir, "branch", "-m", "幹/trunk=1")
		f.git(f.dir, "branch", "drover")
	},
	"a sparse linked worktree": func(f *fixture) {
		f.commit(f.dir, "outside/x", "x")
		f.git(f.dir, "worktree", "add", "-q", "-b", "side", "../linked")
		f.open(filepath.Join(f.root, "linked"))
		f.git(f.dir, "sparse-checkout", "set", "inside")
	},
	"sparse index": func(f *fixture) {
		f.commit(f.dir, "outside/x", "x")
		f.git(f.dir, "sparse-checkout", "set", "--sparse-index", "inside")
	},
	"a separate Git directory, and unusual settings": func(f *fixture) {
		f.open(f.makeRepo("apart", "--separate-git-dir="+filepath.Join(f.root, "store")))
		f.write(f.root, ".gitconfig", f.read(f.root, ".gitconfig")+"[core]\nsplitIndex = true\nuntrackedCache = true\nignoreStat = true\n"+
			"[merge]\nff = false\nverifySignatures = true\n[status]\nshowUntrackedFiles = no\n[color]\nui = always\n"+
			"[branch \"main\"]\nmergeOptions = --squash\n[submodule]\nrecurse = true\n")
	},
}

// Every kind of repository goes through a task's whole life.
func TestRepositoryShapes(t *testing.T) {
	t.Parallel()
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			shape(f)
			j := f.start("t1")
			assert.Empty(t, j.changed())
			assert.Equal(t, j.Branch, j.git("branch", "--show-current"))
			j.write("a.txt", "changed\n")
			j.write("設計 メモ/é.md", "new\n")
			want := []string{"a.txt", "設計 メモ/é.md"}
			assert.Equal(t, want, j.changed())
			files := f.files(j.Worktree)
			assert.NotContains(t, files, "outside/x")

			checkpoint := j.checkpoint()
			assert.Empty(t, checkpoint.Warnings)
			require.NoError(t, j.remove())
			assert.Empty(t, j.ensure())
			assert.Equal(t, files, f.files(j.Worktree))

			j.Merged = j.merge()
			assert.Equal(t, j.Merged, f.git(f.dir, "rev-parse", "HEAD"))
			assert.Equal(t, checkpoint.Tree, f.git(f.dir, "rev-parse", "HEAD^{tree}"))
			if f.dir != f.repo.common {
				assert.Equal(t, "changed\n", f.read(f.dir, "a.txt"))
				assert.Empty(t, f.git(f.dir, "status", "--porcelain"))
			}
			require.NoError(t, j.remove())
			assert.NoDirExists(t, j.Worktree)
			assert.Empty(t, f.git(f.dir, "branch", "--list", j.Branch))
			assert.Equal(t, want, j.changed())
		})
	}
}
