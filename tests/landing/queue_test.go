//go:build unix

package landing_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

// gate is a place where a script waits for its test.
type gate struct {
	yard
	path string
}

func (y yard) gate(name string) gate {
	g := gate{y, filepath.Join(y.Dir, name)}
	require.NoError(y.T, syscall.Mkfifo(g.path+".reached", 0o600))
	require.NoError(y.T, syscall.Mkfifo(g.path+".open", 0o600))
	return g
}

func (g gate) script() string { return "echo > " + g.path + ".reached; read _ < " + g.path + ".open" }

// check waits only in the clean worktree of a merge.
func (g gate) check() string { return "case $PWD in *.queue) " + g.script() + ";; esac" }

func (g gate) pipe(suffix string) *os.File {
	pipe, err := os.OpenFile(g.path+suffix, os.O_RDWR, 0)
	require.NoError(g.T, err)
	deadline, _ := g.Ctx.Deadline()
	_ = pipe.SetDeadline(deadline)
	g.T.Cleanup(func() { _ = pipe.Close() })
	return pipe
}

func (g gate) reached() {
	_, err := bufio.NewReader(g.pipe(".reached")).ReadString('\n')
	require.NoError(g.T, err)
}

func (g gate) open() {
	_, err := g.pipe(".open").WriteString("\n")
	require.NoError(g.T, err)
}

func (y yard) awaitMerge(id string) api.Task {
	t, err := y.Client().AwaitMerge(y.Ctx, task.ID(id))
	require.NoError(y.T, err)
	return t
}

func TestTheQueueLandsOnlyWhatIsGreenWhenMerged(t *testing.T) {
	y := newYard(t)
	const check = `if [ -f x.txt ] && [ -f y.txt ]; then echo "x and y do not mix"; exit 1; fi`
	x, _ := y.ready("x.txt", "x\n", "--check", check)
	breaks, worktree := y.ready("y.txt", "y\n", "--check", check)
	conflicts, _ := y.ready("x.txt", "other\n")
	last, _ := y.ready("z.txt", "z\n", "--check", check)
	y.Write(filepath.Join(y.repo, "b.txt"), "mine\n")
	y.fails(2, "no task", "merge-queue", "add", x, "nope")

	result := y.Drover("merge-queue", "add", "--json", x, breaks, conflicts, x, last)
	assert.Equal(t, 3, result.Code)
	tasks := harness.Decode[[]api.Task](y.World, result)
	require.Len(t, tasks, 4)
	assert.Equal(t, "Change z.txt\nChange x.txt\nFirst", y.subjects())
	assert.Equal(t, task.CheckFailed, tasks[1].MergeQueue.Reason)
	assert.Contains(t, tasks[1].MergeQueue.Detail, "x and y do not mix")
	assert.Equal(t, task.Conflict, tasks[2].MergeQueue.Reason)
	assert.Equal(t, "M b.txt", y.Git(y.repo, "status", "--porcelain"))
	assert.NotContains(t, y.Git(y.repo, "worktree", "list"), ".queue")
	y.fails(2, "x and y do not mix", "merge", breaks)
	y.fails(2, "only ready tasks", "merge-queue", "add", x)

	y.Must("merge-queue", "remove", conflicts)
	y.Must("resolve", "--detach", breaks)
	turn := y.cli.Turn()
	assert.Contains(t, turn.Prompt, "ended with:\n```\nx and y do not mix")
	assert.FileExists(t, filepath.Join(worktree, "x.txt"))
	assert.JSONEq(t, "[]", y.Must("merge-queue", "list", "--json"))
}

func TestATargetThatMovesDuringTheChecksIsCheckedAgain(t *testing.T) {
	y := newYard(t)
	g := y.gate("check")
	id, _ := y.ready("a.txt", "task\n", "--check", "test ! -f poison && "+g.check())
	y.commit(y.repo, "b.txt", "moved\n")
	y.Must("merge-queue", "add", "--detach", id)
	g.reached()
	y.commit(y.repo, "poison", "x")
	g.open()
	assert.Equal(t, task.CheckFailed, y.awaitMerge(id).MergeQueue.Reason)
	assert.Equal(t, "a\n", y.Read(y.repo, "a.txt"))
}

func TestATaskThatIsWithdrawnOrEditedDoesNotLand(t *testing.T) {
	y := newYard(t)
	withdrawing, editing := y.gate("first"), y.gate("second")
	withdrawn, _ := y.ready("x.txt", "x\n", "--check", withdrawing.check())
	discarded, _ := y.ready("y.txt", "y\n")
	edited, worktree := y.ready("z.txt", "z\n", "--check", editing.check())
	y.commit(y.repo, "b.txt", "moved\n")
	y.Must("merge-queue", "add", "--detach", withdrawn, discarded, edited)
	withdrawing.reached()
	y.Must("discard", discarded)
	y.Must("restore", discarded)
	y.Must("merge-queue", "remove", withdrawn)
	editing.reached()
	y.Write(filepath.Join(worktree, "z.txt"), "edited\n")
	editing.open()
	assert.Contains(t, y.awaitMerge(edited).MergeQueue.Detail, "changed while its checks ran")
	assert.Equal(t, "By hand: b.txt\nFirst", y.subjects())
}

func TestAKilledEngineLosesNothingAndLandsNothingTwice(t *testing.T) {
	y := newYard(t)
	checking, landed := y.gate("check"), y.gate("hook")
	kill := func(at gate, engine *os.Process) {
		at.reached()
		require.NoError(t, engine.Kill())
		_, _ = engine.Wait()
	}
	engine := y.Serve()
	once := filepath.Join(y.Dir, "checked")
	first, _ := y.ready("x.txt", "x\n", "--check", "case $PWD in *.queue) if mkdir "+once+"; then "+checking.script()+"; fi;; esac")
	second, _ := y.ready("y.txt", "y\n")
	y.commit(y.repo, "b.txt", "moved\n")
	hook := filepath.Join(y.repo, ".git", "hooks", "post-merge")
	y.Write(hook, "#!/bin/sh\nrm \"$0\"\n"+landed.script()+"\n")
	require.NoError(t, os.Chmod(hook, 0o700))

	y.Must("merge-queue", "add", "--detach", "--method", "merge", first, second)
	kill(checking, engine.Process)
	assert.Equal(t, "By hand: b.txt\nFirst", y.subjects())
	// Now the target has moved, and the task's record does not say so.
	kill(landed, y.Serve().Process)
	landed.open()
	y.commit(y.repo, "x.txt", "changed again\n")

	assert.Equal(t, task.Merged, y.awaitMerge(second).State)
	assert.Equal(t, task.MergeCommit, y.awaitMerge(first).MergedBy)
	assert.Equal(t, 1, strings.Count(y.subjects(), first))
	assert.Equal(t, "changed again\ny\n", y.Read(y.repo, "x.txt")+y.Read(y.repo, "y.txt"))
	assert.NotContains(t, y.Git(y.repo, "worktree", "list"), "\n")
}
