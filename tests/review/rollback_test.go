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
	"drover/tests/harness"
)

func (p page) revert(path string, hunk int) (api.RolledBack, error) {
	revert := api.Revert{ShownFile: p.shown(path)}
	if hunk >= 0 {
		revert.Hunk = p.diff(path).Hunks[hunk].ID
	}
	return p.d.client.Revert(p.d.Ctx, p.d.id, revert)
}

func TestRevertAHunk(t *testing.T) {
	crlf := func(text string) string { return strings.TrimSuffix(strings.ReplaceAll(text, "\n", "\r\n"), "\r\n") }
	wide := strings.Repeat("\xe9", 5000)
	d := newDesk(t, files{"n": crlf(numbered(60, "10", wide))})
	work := crlf(numbered(60, "10", "ten\nmore", "30", "thirty", "60", "sixty\n"))
	d.attempt(files{"n": work})
	shown := d.review()

	back, err := shown.revert("n", 0)
	require.NoError(t, err)
	assert.Equal(t, []any{task.Ready, true, "Reverted n near line 10."}, []any{back.State, back.Edited, back.Done})
	_, err = shown.revert("n", 2)
	require.NoError(t, err, "a change elsewhere in the file is no obstacle")
	assert.Equal(t, crlf(numbered(60, "10", wide, "30", "thirty")), d.Read(d.dir, "n"))

	byHand := crlf(numbered(60, "10", wide, "30", "by hand"))
	d.put(d.dir, files{"n": byHand})
	for _, hunk := range []int{0, 1, -1} {
		_, err = shown.revert("n", hunk)
		assertCode(t, task.CodeChanged, err)
	}
	d.refuses("later edits to n", "undo")
	assert.Equal(t, byHand, d.Read(d.dir, "n"))

	d.put(d.dir, files{"n": crlf(numbered(60, "10", wide, "30", "thirty")), "b.txt": "unrelated\n"})
	d.must("undo")
	d.must("undo")
	d.refuses("no revert or rewind", "undo")
	assert.Equal(t, []string{work, "unrelated\n"}, []string{d.Read(d.dir, "n"), d.Read(d.dir, "b.txt")})

	turn := d.begin()
	assert.Equal(t, "Go on", turn.Prompt, "what was undone is not told")
	_, err = shown.revert("n", 0)
	assertCode(t, task.CodeWrongState, err)
	d.refuses("still running", "rewind", "start")
	d.end(turn)
}

func TestRevertEveryKindOfFile(t *testing.T) {
	d := newDesk(t, files{"old": numbered(20), "blob": "\x00old", "run": "sh\n", "link": "file\n", "out.log": "tracked\n", "becomes": "a folder\n"})
	d.commit(d.repo, files{".gitignore": "*.log\n"})
	turn := d.begin()
	d.put(d.dir, files{"old": gone, "link": gone, "out.log": gone, "becomes": gone, "new": numbered(21), "blob": "\x00new", "dir/added": "x\n"})
	require.NoError(t, os.Chmod(filepath.Join(d.dir, "run"), 0o700))
	require.NoError(t, os.Symlink("a.txt", filepath.Join(d.dir, "link")))
	d.commit(d.dir, files{"becomes/inner": "x\ny\n"})
	d.put(d.dir, files{"a.txt": "staged\n"})
	d.Git(d.dir, "add", "a.txt")
	d.end(turn)
	shown := d.review()

	d.refuses("becomes/inner", "revert", "becomes")
	d.put(d.dir, files{"out.log": "ignored now\n"})
	d.refuses("out.log", "revert", "out.log")
	d.put(d.dir, files{"out.log": gone})
	paths := []string{"becomes/inner", "becomes", "new", "blob", "run", "link", "out.log", "dir/added", "a.txt"}
	for _, path := range paths {
		_, err := shown.revert(path, -1)
		require.NoError(t, err, path)
	}
	assert.Empty(t, d.review().Files)
	assert.Equal(t, "a", d.Git(d.dir, "show", ":a.txt"), "the next commit must not bring it back")

	require.NoError(t, os.RemoveAll(d.dir))
	assert.Empty(t, d.review().Files, "a revert is saved")
	for range paths {
		d.must("undo")
	}
	after := d.review()
	assert.Equal(t, shown.To, after.To)
	assert.False(t, after.Edited)
}

func TestRewind(t *testing.T) {
	d := newDesk(t, nil)
	d.attempt(files{"a.txt": "first\n"})
	first := d.review().To
	d.put(d.dir, files{"hand": "mine\n"})
	d.commit(d.repo, files{"b.txt": "base\n"})
	turn := d.begin()
	d.rebase()
	d.commit(d.dir, files{"a.txt": "second\n", "lib/.gitignore": "cache/\n"})
	d.put(d.dir, files{"lib/cache/big": "ignored\n", "loose": "x\n"})
	d.end(turn)
	d.put(d.dir, files{"unsaved": "by hand\n"})
	latest, head, main := d.review().To, d.Git(d.dir, "rev-parse", "HEAD"), d.Git(d.repo, "rev-parse", "main")

	assert.Contains(t, d.must("rewind", "1"), "Left alone, to spare ignored files or submodules: lib/.gitignore.")
	r := d.review()
	assert.Equal(t, []string{"a.txt", "lib/.gitignore"}, r.paths(), "neither the base's change nor an ignored file is now the task's")
	assert.Equal(t, []string{"first\n", "ignored\n"}, []string{d.Read(d.dir, "a.txt"), d.Read(d.dir, "lib/cache/big")})
	assert.Equal(t, []any{true, "rewinding to after attempt 1"}, []any{r.Edited, r.Undo})
	var names []string
	for _, c := range harness.Decode[[]task.Checkpoint](d.World, d.Drover("checkpoints", "--json", string(d.id))) {
		names = append(names, c.Name)
	}
	assert.Equal(t, []string{"start", "1", "before-2", "2", "saved-1"}, names)

	d.restart()
	d.must("undo")
	assert.Equal(t, []string{latest, head}, []string{d.review().To, d.Git(d.dir, "rev-parse", "HEAD")})

	require.NoError(t, os.RemoveAll(filepath.Join(d.dir, "lib/cache")))
	d.must("rewind", "START")
	assert.Empty(t, d.review().Files)
	d.must("rewind", "1")
	assert.Equal(t, first, d.review().To)
	d.refuses("already", "rewind", "1")
	d.refuses("no checkpoint", "rewind", "7")
	assert.Contains(t, d.attempt(nil), "rewound the worktree and its branch to how they were after attempt 1")
	d.refuses("no revert or rewind", "undo")
	d.Git(d.repo, "gc", "--quiet", "--prune=now")
	d.must("rewind", "saved-1")
	assert.Equal(t, []string{latest, main}, []string{d.review().To, d.Git(d.repo, "rev-parse", "main")})
}

func TestRewindMovesNoBranchOfTheUsers(t *testing.T) {
	d := newDesk(t, nil)
	turn := d.begin()
	d.Git(d.dir, "switch", "-c", "theirs")
	d.commit(d.dir, files{"a.txt": "work\n"})
	d.end(turn)
	tip := d.Git(d.repo, "rev-parse", "theirs")

	d.refuses("theirs", "rewind", "start")
	assert.Equal(t, "work\n", d.Read(d.dir, "a.txt"))
	d.Git(d.dir, "switch", "--detach")
	d.must("rewind", "start")
	assert.Equal(t, []string{"a\n", tip}, []string{d.Read(d.dir, "a.txt"), d.Git(d.repo, "rev-parse", "theirs")})
}

func TestRewindToAnUnfinishedMerge(t *testing.T) {
	d := newDesk(t, nil)
	turn := d.begin()
	d.commit(d.dir, files{"a.txt": "work\n"})
	d.commit(d.repo, files{"b.txt": "base\n"})
	d.Git(d.dir, "merge", "--no-commit", "main")
	d.end(turn)
	d.must("rewind", "start")
	assert.Empty(t, d.review().Files)
	d.must("rewind", "1")
	assert.Equal(t, "base\n", d.Read(d.dir, "b.txt"))
	assert.Equal(t, []string{"a.txt"}, d.review().paths())
}

func TestARevertMakesChecksStaleUntilItIsUndone(t *testing.T) {
	d := newDesk(t, nil)
	d.id = d.Start("claude", d.repo, "Work", "--check", "git --version").ID
	turn := d.cli.Turn()
	d.put(turn.Dir, files{"a.txt": "one\n", "b.txt": "two\n"})
	assert.Equal(t, task.StandingPassed, d.end(turn).Checks)
	shown := d.review().To

	d.put(turn.Dir, files{"b.txt": "three\n"})
	d.refuses("changed since it was shown", "revert", "b.txt", "--shown", shown)
	d.put(turn.Dir, files{"b.txt": "two\n"})
	reverted := d.Task("revert", string(d.id), "b.txt", "--shown", shown)
	assert.Equal(t, []any{true, task.StandingStale, 1}, []any{reverted.Edited, reverted.Checks, reverted.Stat.Files})
	assert.Contains(t, d.Must("merge", "--dry-run", string(d.id)), "have not run on the files as they are now")
	undone := d.Task("undo", string(d.id))
	assert.Equal(t, []any{false, task.StandingPassed, 2}, []any{undone.Edited, undone.Checks, undone.Stat.Files})
}
