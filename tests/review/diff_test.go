package review_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestEditsInsideASubmodule(t *testing.T) {
	d := newDesk(t, nil)
	d.Write(filepath.Join(d.Home, ".gitconfig"), d.Read(d.Home, ".gitconfig")+"[protocol \"file\"]\nallow = always\n[diff]\nignoreSubmodules = all\nsubmodule = log\n")
	library := d.Repo("library")
	d.Git(library, "submodule", "add", d.Repo("deep"), "deep")
	d.commit(library, nil)
	d.Git(d.repo, "submodule", "add", library, "third party/lib")
	d.commit(d.repo, nil)
	turn := d.begin()
	inside := filepath.Join(d.dir, "third party/lib")
	d.commit(inside, files{"a.txt": "committed\n"})
	d.put(inside, files{"new": "untracked\n", "deep/b.txt": "deeper\n"})
	d.end(turn)
	status := d.Git(inside, "status", "--porcelain")

	r := d.review()
	assert.Equal(t, []string{"third party/lib", "third party/lib/a.txt", "third party/lib/new", "third party/lib/deep/b.txt"}, r.Paths())
	assert.Equal(t, []string{"-a", "+committed"}, r.Edits("third party/lib/a.txt"))
	assert.Equal(t, []string{"-b", "+deeper"}, r.Edits("third party/lib/deep/b.txt"))
	assert.Len(t, r.Edits("third party/lib"), 2)
	assert.Equal(t, status, d.Git(inside, "status", "--porcelain"))
	assert.Contains(t, d.must("viewed", "third party/lib/new"), "1 of 1")
	d.refuses("submodule", "revert", "third party/lib/new")

	d.must("comment add", "third party/lib/new:1", "Why?")
	awaitChange := d.watch()
	d.put(inside, files{"new": "first\nuntracked\n"})
	awaitChange()
	assert.Equal(t, "third party/lib/new:2", d.review().Comments[0].Place())
}

func TestHugeDiffsArePagedAndLimitsAreLabelled(t *testing.T) {
	d := newDesk(t, nil)
	wide := strings.Repeat("語", 1<<20)
	d.attempt(files{"long": strings.Repeat("x\n", 300_000), "wide": wide + "\n"})

	r := d.review()
	first := r.Diff("long")
	assert.Equal(t, []int{api.DiffPage, 300_001}, []int{len(first.Lines), first.Total})
	last, err := d.client.Diff(d.Ctx, d.id, r.Shown("long"), 300_000, 0)
	require.NoError(t, err)
	assert.Equal(t, []task.DiffLine{{Kind: task.LineAdded, New: 300_000, Text: "x"}}, last.Lines)
	assert.Equal(t, task.DiffLine{Kind: task.LineAdded, New: 1, Text: strings.Repeat("語", 1365), Cut: 3<<20 - 4095}, r.Diff("wide").Lines[1])

	d.must("viewed", "wide")
	d.put(d.dir, files{"wide": wide + "!\n"})
	assert.Zero(t, d.review().Viewed, "a change beyond what is shown is a change")
}

// watch returns a function that waits for the next change to the worktree to be announced.
func (d *desk) watch() func() api.Task {
	updates, err := d.client.Updates(d.Ctx)
	require.NoError(d.T, err)
	watch, err := d.client.WatchWorktree(d.Ctx, d.id)
	require.NoError(d.T, err)
	d.T.Cleanup(func() { updates.Close(); _ = watch.Close() })
	var revision int64
	return func() api.Task {
		for {
			update, err := updates.Next()
			require.NoError(d.T, err)
			if update.Task != nil && update.Task.Revision > revision {
				revision = update.Task.Revision
				return *update.Task
			}
		}
	}
}

func TestChangesAreAnnouncedAndReadySaysWhenItIsAboutOtherFiles(t *testing.T) {
	d := newDesk(t, nil)
	turn := d.begin()
	next := d.watch()
	// A rename, so that the watch sees each write as one change.
	write := func(content string) {
		d.Write(filepath.Join(d.Dir, "draft"), content)
		require.NoError(t, os.Rename(filepath.Join(d.Dir, "draft"), filepath.Join(d.dir, "a.txt")))
	}
	for _, content := range []string{"one\n", "two\n"} {
		write(content)
		assert.False(t, next().Edited)
		assert.Equal(t, []string{"-a", "+" + content[:3]}, d.review().Edits("a.txt"))
	}
	assert.False(t, d.end(turn).Edited)

	write("two\nby hand\n")
	edited := next()
	assert.Equal(t, []any{task.Ready, true, 2}, []any{edited.State, edited.Edited, edited.Stat.Added})
	write("two\n")
	assert.False(t, next().Edited)
}

func TestAChangedCheckIsFlagged(t *testing.T) {
	const makefile = "docs:\n\ttrue\ntest:\n\tsh check.sh\n"
	d := newDesk(t, files{"Makefile": makefile, "check.sh": "set -e\ntest -f Makefile\n", "lint.sh": "false\n"})
	started := d.Start("claude", d.repo, "Work", "--check", "sh check.sh || make test")
	d.id = started.ID
	turn := d.cli.Turn()
	d.put(started.Worktree, files{"Makefile": strings.Replace(makefile, "true", "mkdocs", 1), "check.sh": "set -e\nexit 0\n", "lint.sh": "true\n"})
	turn.Finish("Done.")
	d.Wait(d.id)

	r := d.review()
	assert.Equal(t, 1, r.Flagged)
	assert.Regexp(t, "Check changed +check.sh:2 +The check `sh check.sh .. make test` runs this script, and it changed.", d.must("review"))

	d.must("revert", "check.sh")
	assert.Contains(t, d.must("merge", "--dry-run"), "have not run on the files as they are now")
}
