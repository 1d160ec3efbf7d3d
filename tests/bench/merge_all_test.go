//go:build desktop && linux

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

// BenchmarkMergeAll lands 40 rehearsed tasks in a repository of 1,000 files, in the default mode.
// Plain Git squashes the same changes in a clone, each from a worktree of its own.
func BenchmarkMergeAll(b *testing.B) {
	const tasks = 40
	w := harness.NewUser(b)
	fakecli.InstallDrone(w)
	repo := sourceRepo(w, "shop", 1000, 20)
	clone := filepath.Join(w.Dir, "clone")
	w.Git(w.Dir, "clone", "-q", repo, clone)
	var pairs harness.Pairs
	round := 0
	for b.Loop() {
		round++
		var list strings.Builder
		var names []string
		for i := range tasks {
			name := fmt.Sprintf("change%d-%d", round, i)
			names = append(names, name)
			file := sourcePath(i * 20)
			fmt.Fprintln(&list, "-", wire.Job{Name: name, Files: []string{file}}.Prompt())
			folder := filepath.Join(w.Dir, name)
			w.Git(clone, "worktree", "add", "-q", "-b", name, folder)
			w.Write(filepath.Join(folder, file), name+"\n")
			w.Git(folder, "commit", "-qam", name)
		}
		started := w.Pipe(list.String(), "batch", "--agent", "claude", "--repo", repo, "--check", "test -f a.txt", "-")
		require.Zero(b, started.Code, started.Stderr)
		w.Must("wait", "--all")

		syscall.Sync()
		pairs.Time("git-squashes", func() {
			for _, name := range names {
				w.Git(clone, "merge", "--squash", name)
				w.Git(clone, "commit", "-qm", name)
			}
		})
		pairs.Time("then-git-removes-worktrees", func() {
			for _, name := range names {
				w.Git(clone, "worktree", "remove", filepath.Join(w.Dir, name))
				w.Git(clone, "branch", "-D", name)
			}
		})
		syscall.Sync()
		pairs.Time("merge-all", func() { w.Must("merge", "--all") })
		require.Equal(b, w.Git(clone, "rev-parse", "main^{tree}"), w.Git(repo, "rev-parse", "main^{tree}"))
	}
	pairs.Report(b)
}
