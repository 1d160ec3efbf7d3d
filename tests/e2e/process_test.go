package e2e_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
)

// family starts the descendants that are hardest to find, all deaf to SIGTERM.
func family(turn *fakecli.Turn) []*fakecli.Process {
	child := turn.Spawn(wire.Child{HoldPipes: true})
	between := turn.Spawn(wire.Child{OwnSession: true, NoEnv: true, HoldPipes: true})
	orphan := between.Spawn(wire.Child{OwnSession: true, HoldPipes: true})
	between.Exit(0)
	all := []*fakecli.Process{turn.Process, child, child.Spawn(wire.Child{OwnSession: true}), orphan}
	for _, p := range all {
		p.IgnoreTerm()
	}
	return all
}

func assertEnded(t *testing.T, processes []*fakecli.Process) {
	t.Helper()
	for i, p := range processes {
		assert.False(t, p.Alive(), "process %d is still running", i)
	}
}

func TestEveryEndingEndsTheWholeTreeAndKeepsTheWork(t *testing.T) {
	for name, c := range map[string]struct {
		end   func(d desk, id string, turn *fakecli.Turn)
		state task.State
	}{
		"stop": {func(d desk, id string, _ *fakecli.Turn) { d.Must("stop", id) }, task.Stopped},
		"quit": {func(d desk, _ string, _ *fakecli.Turn) { d.Must("quit") }, task.Stopped},
		"exit": {func(_ desk, _ string, turn *fakecli.Turn) { turn.Finish("Done.") }, task.Ready},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "claude")
			require.NoError(t, d.Command(d.cli.Path).Start())
			bystander := d.cli.Next()
			id, turn := d.begin()
			turn.Write("a.txt", "partial\n")
			processes := family(turn)
			c.end(d, id, turn)
			d.settled(id, c.state, "")
			assertEnded(t, processes)
			assert.True(t, bystander.Alive(), "a process of the same name is left alone")
			assert.Equal(t, "partial", d.checkpointed(id, "a.txt"))
		})
	}
}

func TestTimeoutEndsTheTreeAndKeepsHistory(t *testing.T) {
	d := newDesk(t, "claude")
	// The limit need only outlast the few steps below.
	id, turn := d.begin("--timeout", "10s")
	turn.Write("a.txt", "partial\n")
	turn.Say("Half way.")
	processes := family(turn)
	assert.Contains(t, d.settled(id, task.NeedsAttention, task.Timeout).Detail, "10s")
	assertEnded(t, processes)
	assert.Equal(t, "partial", d.checkpointed(id, "a.txt"))
	assert.Contains(t, d.Must("log", id), "Half way.")
}

func TestACLIThatStaysAfterItsAnswerIsNotReady(t *testing.T) {
	d := newDesk(t, "agy")
	id, turn := d.begin()
	turn.Answer("Done.")
	assert.Contains(t, d.settled(id, task.NeedsAttention, task.ExitStatus).Detail, "did not exit")
	assert.False(t, turn.Alive())
}

func TestACLIThatNeverReadsItsPromptCanBeStopped(t *testing.T) {
	d := newDesk(t, "claude")
	id := d.Start("claude", d.repo, strings.Repeat("x", task.MaxPrompt)).ID
	d.cli.Next()
	assert.Equal(t, task.Stopped, d.Task("stop", string(id)).State)
}

func TestAnEventPastTheLimitEndsTheTurnAndKeepsTheWork(t *testing.T) {
	d := newDesk(t, "claude")
	id, turn := d.begin()
	turn.Write("a.txt", "partial\n")
	turn.Answer("Done.")
	turn.Flood(strings.Repeat("x", 1<<20), task.MaxEvent>>20+1)
	assert.Contains(t, d.settled(id, task.NeedsAttention, task.OutputLimit).Detail, "16 MiB")
	assert.Equal(t, "partial", d.checkpointed(id, "a.txt"))
	assert.Contains(t, d.Must("log", id), "Done.")
}
