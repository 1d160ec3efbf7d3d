package queue_test

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/projectfile"
	"drover/convoy/task"
)

func TestAWaitingParentLendsItsOnlySlotAndTakesTheWork(t *testing.T) {
	y := newYard(t)
	y.serve()
	y.Must("queue", "set", "--limit", "1", "--per-agent", "1", "--per-project", "1", "--review-limit", "1")
	y.Write(filepath.Join(y.repo, ".git", "info", "exclude"), "secret\n")
	y.Write(filepath.Join(y.repo, "secret"), "key")
	id := y.start("Lead", "--mode", "edit")
	parent := y.next(y.claude, "Lead")
	other := y.start("Unrelated")
	parent.Write("shared.txt", "from the parent\n")
	parent.Write(projectfile.Name, `copy = ["secret"]`)

	declined, shown := parent.decided("delegate", proposal("Unwanted\n2. agy, mode hybrid"), task.Deny)
	assert.Equal(t, task.CodeDeclined, declined.refusal.Code)
	assert.Equal(t, "Start 1 subtask:\n1. claude, mode edit\n    Unwanted\n    2. agy, mode hybrid", shown)
	children := parent.delegate("Write the long file", "Change a.txt")
	assert.False(t, parent.call("wait_subtasks", `{"seconds":0}`).Settled)
	parent.refused("take_subtask", about(children[1]), task.CodeWrongState, "is queued")
	parent.refused("read_subtask", about(other), task.CodeNotFound, "no subtask")

	waited := parent.begin("wait_subtasks", "")
	first := y.next(y.claude, "Write the long file")
	assert.NotEqual(t, parent.Dir, first.Dir)
	assert.Equal(t, "from the parent\n", y.Read(first.Dir, "shared.txt"))
	assert.NoFileExists(t, filepath.Join(first.Dir, "secret"), "settings that the parent wrote do not count")
	y.held(children[1], task.HoldAgentLimit, "1 at once")
	long := strings.Repeat("é long line\n", 3000)
	first.Write("long.txt", long)
	first.Finish("Wrote it.")
	second := y.next(y.claude, "Change a.txt")
	second.Write("a.txt", "the child's\n")
	second.Finish("Changed it.")
	told := waited()
	require.True(t, told.Settled)
	assert.Equal(t, "Wrote it.", told.Subtasks[0].Result)
	assert.Equal(t, task.Queued, y.show(other).State, "only a subtask may borrow the slot")

	page := parent.call("read_subtask", about(children[0]))
	rest := parent.call("read_subtask", fmt.Sprintf(`{"subtask":%q,"offset":%d}`, children[0], page.Next))
	assert.Equal(t, y.Must("diff", children[0]), page.Text+rest.Text)
	assert.Zero(t, rest.Next)
	parent.Write("a.txt", "the parent's\n")
	assert.Equal(t, []string{"long.txt"}, parent.call("take_subtask", about(children[0])).Files)
	parent.refused("take_subtask", about(children[1]), task.CodeConflict, "a.txt")
	assert.Equal(t, long+"the parent's\n", y.Read(parent.Dir, "long.txt")+y.Read(parent.Dir, "a.txt"))
	parent.Finish("All done.")
	assert.Equal(t, 1, y.settled(id, task.Ready).Attempts, "told in its own turn, so there is no further one")
	assert.Contains(t, y.Must("show", id), "has changes that this task did not take")

	assert.Contains(t, y.Drover("merge", id).Stderr, "Subtask "+children[1]+" stays open")
	assert.Equal(t, long, y.Read(y.repo, "long.txt"))
	assert.Equal(t, task.Discarded, y.show(children[0]).State)
	assert.Equal(t, task.Ready, y.show(children[1]).State)
}

func TestParentsThatHoldEachOthersAgentDoNotDeadlock(t *testing.T) {
	y := newYard(t)
	y.serve()
	y.Must("queue", "set", "--per-agent", "1")
	y.start("One", "--mode", "edit")
	y.Start("agy", y.repo, "Two", "--mode", "edit")
	one, two := y.next(y.claude, "One"), y.next(y.agy, "Two")
	y.held(one.delegate(`{"prompt":"For agy","agent":"agy"}`)[0], task.HoldAgentLimit, "agy")
	two.delegate(`{"prompt":"For Claude","agent":"Claude"}`)
	ends := []func() reply{one.begin("wait_subtasks", ""), two.begin("wait_subtasks", "")}
	y.next(y.agy, "For agy").Finish("Done.")
	y.next(y.claude, "For Claude").Finish("Done.")
	for _, end := range ends {
		assert.Equal(t, task.Ready, end().Subtasks[0].State)
	}
}

func TestAParentIsToldByOneFurtherTurnThroughCrashes(t *testing.T) {
	y := newYard(t)
	crash := y.serveApart()
	y.Must("queue", "set", "--limit", "1")
	id := y.start("Lead")
	parent := y.next(y.claude, "Lead")
	parent.refused("delegate", proposal(`{"prompt":"Go","agent":"gemini","mode":"default"}`), task.CodeAuthority, "one of [hybrid mcp_only]")
	children := parent.delegate("Succeed", "Be cut short", "Be discarded")
	parent.Finish("They are at it.")
	y.held(id, task.HoldSubtasks, "Waiting for 3 subtasks")
	y.Must("stop", children[2])
	y.Must("discard", children[2])
	good := y.next(y.claude, "Succeed")
	good.Write("new.txt", "new\n")
	good.Finish("The answer is 42.")
	y.next(y.claude, "Be cut short")
	y.Must("queue", "pause")
	y.KillRunners()
	crash()
	y.held(id, task.HoldPaused, "paused")
	crash()
	y.Must("queue", "resume")

	telling := y.next(y.claude, "your subtasks have settled")
	assert.Equal(t, parent.Conversation, telling.Flag("--resume"))
	for _, news := range []string{"ready for review, 1 file changed\nThe answer is 42.", "(Be cut short): needs attention", "The user discarded it"} {
		assert.Contains(t, telling.Prompt, news)
	}
	crash()
	telling.refused("take_subtask", about(children[2]), task.CodeWrongState, "is discarded")
	took, _ := telling.decided("take_subtask", about(children[0]), task.AllowOnce)
	assert.Equal(t, []string{"new.txt"}, took.Files, "the mode default needs the user's leave to write")
	y.KillRunners()
	crash()
	assert.Equal(t, 2, y.settled(id, task.NeedsAttention).Attempts, "the turn is not sent again")
	y.Must("continue", "--detach", id, "Go on")
	last := y.next(y.claude, "Go on")
	assert.NotContains(t, last.Prompt, "The answer is 42.")
	last.Finish("Combined.")
	assert.Equal(t, 3, y.settled(id, task.Ready).Attempts)
	assert.Contains(t, y.Must("show", id), "(Be cut short) did not finish")
}

func TestAFamilyIsTwoLevelsDeepAndIsStoppedTogether(t *testing.T) {
	y := newYard(t)
	y.serve()
	id := y.start("Lead", "--mode", "edit")
	y.next(y.claude, "Lead").delegate(`{"prompt":"Child","mode":"hybrid"}`)
	child := y.next(y.claude, "Child")
	child.delegate("Grandchild")
	grandchild := y.next(y.claude, "Grandchild")
	assert.Equal(t, task.ModeHybrid, y.show(grandchild.id).Mode)
	grandchild.refused("delegate", proposal("Deeper"), task.CodeLimit, "2 levels")
	child.refused("take_subtask", about(grandchild.id), task.CodeAuthority, "may not write")

	y.Must("stop", id)
	assert.Equal(t, task.Stopped, y.show(grandchild.id).State)
	assert.False(t, grandchild.Alive())
}

func TestRunAnnouncesWhatSubtasksAsk(t *testing.T) {
	y := newYard(t)
	y.serve()
	run := y.Command(y.Program, "run", "--agent", "claude", "--repo", y.repo, "--mode", "edit", "Lead")
	stderr, err := run.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, run.Start())
	progress := bufio.NewScanner(stderr)

	parent := y.next(y.claude, "Lead")
	parent.delegate("Child")
	child := y.next(y.claude, "Child")
	child.delegate("Grandchild")
	grandchild := y.next(y.claude, "Grandchild")

	for _, asker := range []agent{grandchild, child} {
		asker.call("ask", `{"question":"Which colour?","wait_seconds":0}`)
		for progress.Scan() && !strings.HasPrefix(progress.Text(), "Question ") {
			continue
		}
		require.Contains(t, progress.Text(), "of task "+asker.id)
	}

	y.Must("stop", parent.id)
	for progress.Scan() {
		assert.False(t, strings.HasPrefix(progress.Text(), "Question "), "each is announced once")
	}
	_ = run.Wait()
	assert.Equal(t, 3, run.ProcessState.ExitCode())
}
