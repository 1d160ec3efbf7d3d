package reviews_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestRevertAHunk(t *testing.T) {
	crlf := func(text string) string { return strings.TrimSuffix(strings.ReplaceAll(text, "\n", "\r\n"), "\r\n") }
	wide := strings.Repeat("\xe9", 5000)
	w := newWork(t, files{"n": crlf(numbered(60, "10", wide))})
	agents := crlf(numbered(60, "10", "ten\nmore", "30", "thirty", "60", "sixty\n"))
	w.attempt(files{"n": agents})
	shown := w.review()

	back, err := shown.revert("n", 0)
	require.NoError(t, err)
	assert.Equal(t, []any{task.Ready, true, "Reverted n near line 10."}, []any{back.State, back.Edited, back.Done})
	_, err = shown.revert("n", 2)
	require.NoError(t, err, "a change elsewhere in the file is no obstacle")
	assert.Equal(t, crlf(numbered(60, "10", wide, "30", "thirty")), w.Read(w.dir, "n"))

	byHand := crlf(numbered(60, "10", wide, "30", "by hand"))
	w.Write(w.dir, files{"n": byHand})
	for _, hunk := range []int{0, 1, wholeFile} {
		_, err = shown.revert("n", hunk)
		assert.Equal(t, task.CodeChanged, w.Refusal(nil, err).Code)
	}
	assert.ErrorContains(t, w.Refusal(w.undo()), "later edits to n")
	assert.Equal(t, byHand, w.Read(w.dir, "n"))

	w.Write(w.dir, files{"n": crlf(numbered(60, "10", wide, "30", "thirty")), "b.txt": "unrelated\n"})
	w.OK(w.undo())
	w.OK(w.undo())
	assert.ErrorContains(t, w.Refusal(w.undo()), "no revert or rewind")
	assert.Equal(t, []string{agents, "unrelated\n"}, []string{w.Read(w.dir, "n"), w.Read(w.dir, "b.txt")})

	turn := w.begin()
	assert.Equal(t, "Go on", turn.Prompt, "what was undone is not told")
	_, err = shown.revert("n", 0)
	assert.Equal(t, task.CodeWrongState, w.Refusal(nil, err).Code)
	assert.ErrorContains(t, w.Refusal(w.rewind("start")), "still running")
	w.end(turn)
}

func TestRevertEveryKindOfFile(t *testing.T) {
	w := newWork(t, files{"old": numbered(20), "blob": "\x00old", "run": "sh\n", "link": "file\n", "out.log": "tracked\n", "becomes": "a folder\n"})
	w.Commit(w.Repo, files{".gitignore": "*.log\n"})
	turn := w.begin()
	w.Write(w.dir, files{"old": gone, "link": gone, "out.log": gone, "becomes": gone, "new": numbered(21), "blob": "\x00new", "dir/added": "x\n"})
	require.NoError(t, os.Chmod(filepath.Join(w.dir, "run"), 0o700))
	require.NoError(t, os.Symlink("a.txt", filepath.Join(w.dir, "link")))
	w.Commit(w.dir, files{"becomes/inner": "x\ny\n"})
	w.Write(w.dir, files{"a.txt": "staged\n"})
	w.Git(w.dir, "add", "a.txt")
	w.end(turn)
	shown := w.review()

	assert.ErrorContains(t, w.Refusal(w.review().revert("becomes", wholeFile)), "becomes/inner")
	w.Write(w.dir, files{"out.log": "ignored now\n"})
	assert.ErrorContains(t, w.Refusal(w.review().revert("out.log", wholeFile)), "out.log")
	w.Write(w.dir, files{"out.log": gone})
	paths := []string{"becomes/inner", "becomes", "new", "blob", "run", "link", "out.log", "dir/added", "a.txt"}
	for _, path := range paths {
		_, err := shown.revert(path, wholeFile)
		require.NoError(t, err, path)
	}
	assert.Empty(t, w.review().Files)
	assert.Equal(t, "a", w.Git(w.dir, "show", ":a.txt"), "the next commit must not bring it back")

	require.NoError(t, os.RemoveAll(w.dir))
	assert.Empty(t, w.review().Files, "a revert is saved")
	for range paths {
		w.OK(w.undo())
	}
	after := w.review()
	assert.Equal(t, shown.To, after.To)
	assert.False(t, after.Edited)
}

func TestRewind(t *testing.T) {
	w := newWork(t, nil)
	w.attempt(files{"a.txt": "first\n"})
	first := w.review().To
	w.Write(w.dir, files{"hand": "mine\n"})
	w.Commit(w.Repo, files{"b.txt": "base\n"})
	turn := w.begin()
	w.rebase()
	w.Commit(w.dir, files{"a.txt": "second\n", "lib/.gitignore": "cache/\n"})
	w.Write(w.dir, files{"lib/cache/big": "ignored\n", "loose": "x\n"})
	w.end(turn)
	w.Write(w.dir, files{"unsaved": "by hand\n"})
	latest := w.review().To
	head := w.Git(w.dir, "rev-parse", "HEAD")
	main := w.Git(w.Repo, "rev-parse", "main")

	back, err := w.rewind("1")
	require.NoError(t, err)
	assert.Contains(t, back.Done, "Left alone, to spare ignored files or submodules: lib/.gitignore.")
	r := w.review()
	assert.Equal(t, []string{"a.txt", "lib/.gitignore"}, r.Paths(), "neither the base's change nor an ignored file is now the task's")
	assert.Equal(t, []string{"first\n", "ignored\n"}, []string{w.Read(w.dir, "a.txt"), w.Read(w.dir, "lib/cache/big")})
	assert.Equal(t, []any{true, "rewinding to after attempt 1"}, []any{r.Edited, r.Undo})
	checkpoints, err := w.Reviews.Checkpoints(w.Ctx, w.ref)
	require.NoError(t, err)
	var names []string
	for _, c := range checkpoints {
		names = append(names, c.Name)
	}
	assert.Equal(t, []string{"start", "1", "before-2", "2", "saved-1"}, names)

	w.Restart()
	w.OK(w.undo())
	assert.Equal(t, []string{latest, head}, []string{w.review().To, w.Git(w.dir, "rev-parse", "HEAD")})

	require.NoError(t, os.RemoveAll(filepath.Join(w.dir, "lib/cache")))
	w.OK(w.rewind("START"))
	assert.Empty(t, w.review().Files)
	w.OK(w.rewind("1"))
	assert.Equal(t, first, w.review().To)
	assert.ErrorContains(t, w.Refusal(w.rewind("1")), "already")
	assert.ErrorContains(t, w.Refusal(w.rewind("7")), "no checkpoint")
	assert.Contains(t, w.attempt(nil), "rewound the worktree and its branch to how they were after attempt 1")
	assert.ErrorContains(t, w.Refusal(w.undo()), "no revert or rewind")
	w.Git(w.Repo, "gc", "--quiet", "--prune=now")
	w.OK(w.rewind("saved-1"))
	assert.Equal(t, []string{latest, main}, []string{w.review().To, w.Git(w.Repo, "rev-parse", "main")})
}

func TestRewindMovesNoBranchOfTheUsers(t *testing.T) {
	w := newWork(t, nil)
	turn := w.begin()
	w.Git(w.dir, "switch", "-c", "theirs")
	w.Commit(w.dir, files{"a.txt": "work\n"})
	w.end(turn)
	tip := w.Git(w.Repo, "rev-parse", "theirs")

	assert.ErrorContains(t, w.Refusal(w.rewind("start")), "theirs")
	assert.Equal(t, "work\n", w.Read(w.dir, "a.txt"))
	w.Git(w.dir, "switch", "--detach")
	w.OK(w.rewind("start"))
	assert.Equal(t, []string{"a\n", tip}, []string{w.Read(w.dir, "a.txt"), w.Git(w.Repo, "rev-parse", "theirs")})
}

func TestRewindToAnUnfinishedMerge(t *testing.T) {
	w := newWork(t, nil)
	turn := w.begin()
	w.Commit(w.dir, files{"a.txt": "work\n"})
	w.Commit(w.Repo, files{"b.txt": "base\n"})
	w.Git(w.dir, "merge", "--no-commit", "main")
	w.end(turn)
	w.OK(w.rewind("start"))
	assert.Empty(t, w.review().Files)
	w.OK(w.rewind("1"))
	assert.Equal(t, "base\n", w.Read(w.dir, "b.txt"))
	assert.Equal(t, []string{"a.txt"}, w.review().Paths())
}

func TestARevertMakesChecksStaleUntilItIsUndone(t *testing.T) {
	w := newWork(t, nil)
	turn := w.begin(enginetest.Checked("true"))
	w.Write(w.dir, files{"a.txt": "one\n", "b.txt": "two\n"})
	assert.Equal(t, task.StandingPassed, w.end(turn).Checks)

	reverted, err := w.review().revert("b.txt", wholeFile)
	require.NoError(t, err)
	assert.True(t, reverted.Edited)
	assert.Equal(t, task.StandingStale, reverted.Checks)
	assert.Equal(t, 1, reverted.Stat.Files)

	undone, err := w.undo()
	require.NoError(t, err)
	assert.False(t, undone.Edited)
	assert.Equal(t, task.StandingPassed, undone.Checks)
	assert.Equal(t, 2, undone.Stat.Files)
}
