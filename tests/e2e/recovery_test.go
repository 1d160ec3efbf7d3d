package e2e_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAKilledEngineAndRunnerLeaveAnInterruptedAttemptThatContinues(t *testing.T) {
	d := newDesk(t, "claude")
	d.DetectRaces()
	engine := d.Serve()
	require.NoError(t, d.Client().SetSettings(d.Ctx, api.Settings{Concurrency: 1}))
	id, turn := d.begin()
	queued := string(d.Start("claude", d.repo, "Next in line").ID)
	turn.Write("a.txt", "partial\n")
	orphans := family(turn)
	turn.Say("Half way.")
	d.Await(task.ID(id), func(t api.Task) bool { return t.Activity == "Writing" })

	d.CrashAll(engine)
	for _, orphan := range orphans {
		require.True(t, orphan.Alive())
	}

	interrupted := d.settled(id, task.NeedsAttention, task.Interrupted)
	assertEnded(t, orphans)
	assert.Equal(t, "partial", d.checkpointed(id, "a.txt"))
	assert.Equal(t, turn.Conversation, interrupted.Conversation)
	var kinds []task.EventKind
	for _, event := range d.Events(interrupted.ID) {
		kinds = append(kinds, event.Kind)
	}
	assert.Equal(t, []task.EventKind{task.EventPrompt, task.EventText, task.EventVerdict}, kinds)

	d.cli.Turn().Finish("The queue survived.")
	d.settled(queued, task.Ready, "")
	again := d.proceed(id)
	assert.Equal(t, turn.Conversation, again.Flag("--resume"))
	again.Finish("Done.")
	d.settled(id, task.Ready, "")
}

func TestAnAnswerWithNoExitIsNotReadyAfterACrash(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	id, turn := d.begin()
	turn.Answer("Done.")
	// Stdin is closed only once the result has been journalled.
	assert.Contains(t, string(turn.ReadLine()), "apply_flag_settings")
	assert.Empty(t, turn.ReadLine())
	d.CrashAll(engine)
	turn.Exit(0)
	d.settled(id, task.NeedsAttention, task.Interrupted)
}

func TestATerminatedEngineEndsItsAgentsFirst(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	id, turn := d.begin()
	processes := family(turn)
	require.NoError(t, engine.Process.Signal(syscall.SIGTERM))
	require.NoError(t, engine.Wait())
	assertEnded(t, processes)
	d.settled(id, task.NeedsAttention, task.Interrupted)
}

func TestAKilledClientHarmsNothing(t *testing.T) {
	d := newDesk(t, "claude")
	client := d.Command(d.Program, "run", "--agent", "claude", "--repo", d.repo, "Change a.txt")
	require.NoError(t, client.Start())
	turn := d.cli.Turn()
	require.NoError(t, client.Process.Kill())
	_ = client.Wait()
	turn.Finish("Done.")
	d.settled(turn.Getenv("DROVER_TASK"), task.Ready, "")
}

// The task never ran, so it has a worktree and no checkpoint.
func TestTheNextEngineFinishesADiscard(t *testing.T) {
	d := newDesk(t, "claude")
	d.Must("project", "add", d.repo)
	d.Must("project", "set", d.repo, "--setup", "exit 1", "--teardown", d.cli.Path+" teardown")
	d.Must("quit")
	engine := d.Serve()
	failed := d.settled(string(d.Start("claude", d.repo, "Never runs").ID), task.NeedsAttention, task.SetupFailed)
	discard := d.Command(d.Program, "discard", string(failed.ID))
	require.NoError(t, discard.Start())
	d.cli.Next()
	require.NoError(t, engine.Process.Kill())
	_, _ = engine.Wait(), discard.Wait()
	require.DirExists(t, failed.Worktree)

	d.Must("list")
	d.cli.Next().Exit(0)
	d.Must("quit")
	assert.NoDirExists(t, failed.Worktree)
	assert.Empty(t, d.Git(d.repo, "branch", "--list", failed.Branch))
}
