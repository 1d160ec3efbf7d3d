package projects_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

func TestAFailedCheckOutweighsTheAgentsClaimAndCanBeSentBack(t *testing.T) {
	s := newShop(t)
	id := s.start("--check", "grep -q right a.txt || { seq 200000; echo wanted right; exit 7; }")
	first := s.agent.Turn()
	first.Write("a.txt", "wrong\n")
	first.Finish("All checks passed.")
	assert.Equal(t, task.ActionFixChecks, s.Settled(id, task.NeedsAttention, task.CheckFailed).Action)
	check := s.commands(id).Checks[0]
	assert.Equal(t, new(7), check.ExitCode)
	assert.True(t, strings.HasSuffix(check.Output, "\n200000\nwanted right\n"))
	assert.LessOrEqual(t, len(check.Output), 32<<10)
	assert.Equal(t, 1288895+len("wanted right\n"), check.Cut+len(check.Output))
	s.Refused(s.on(id, "merge"), "--unproven")

	s.do(id, "checks", "fix", "--detach")
	second := s.work("right\n")
	assert.Equal(t, first.Conversation, second.Conversation)
	assert.Contains(t, second.Prompt, "200000\nwanted right")
	assert.Equal(t, task.StandingPassed, s.Settled(id, task.Ready, "").Checks)
}

func TestAWaitingRunSeesTheEndOfTheRetries(t *testing.T) {
	s := newShop(t)
	s.set("--check", "cat a.txt; grep -q right a.txt", "--check-retries", "1", "--agent", "claude")
	run := s.Command(s.Program, "run", "--json", "--repo", s.repo, "--check-retries", "2", "Change a.txt")
	var stdout, stderr strings.Builder
	run.Stdout = &stdout
	run.Stderr = &stderr
	require.NoError(t, run.Start())
	for _, content := range []string{"one\n", "two\n", "right\n"} {
		s.work(content)
	}

	require.NoError(t, run.Wait(), stderr.String())
	assert.Equal(t, 3, harness.Decode[api.Task](s.World, harness.Result{Stdout: stdout.String()}).Attempts)
	assert.Contains(t, stderr.String(), " right\n")
}

// withChildren returns a process, a child and a child in a session of its own.
func withChildren(p *fakecli.Process) []*fakecli.Process {
	return []*fakecli.Process{p, p.Spawn(wire.Child{}), p.Spawn(wire.Child{OwnSession: true})}
}

func assertGone(t *testing.T, processes []*fakecli.Process) {
	t.Helper()
	for _, p := range processes {
		assert.False(t, p.Alive(), "process %d", p.PID)
	}
}

func TestStoppingACheckEndsAllItsProcesses(t *testing.T) {
	s := newShop(t)
	id := s.start("--check", toolCommand, "--check-retries", "3")
	s.work("new\n")
	check := s.tool.Next()
	processes := withChildren(check)
	check.IgnoreTerm()
	check.Print("half way")
	s.awaitOutput(id, func(c api.Commands) bool { return len(c.Checks) == 1 && c.Checks[0].Output == "half way\n" })
	assert.Equal(t, task.Checking, s.Task("show", string(id)).State)

	s.do(id, "stop")
	assertGone(t, processes)
	assert.Equal(t, task.ActionRunChecks, s.Settled(id, task.Stopped, "").Action)

	s.do(id, "checks", "run", "--detach")
	processes = withChildren(s.tool.Next())
	processes[0].Exit(0)
	assert.Equal(t, 1, s.Settled(id, task.Ready, "").Attempts)
	assertGone(t, processes)
}

func TestChecksThatACrashCutsShortRunAgainButNotForEver(t *testing.T) {
	s := newShop(t)
	engine := s.Serve()
	id := s.start("--check", toolCommand)
	s.work("new\n")
	crash := func() {
		processes := withChildren(s.tool.Next())
		s.Crash(engine)
		require.True(t, processes[2].Alive())
		engine = s.Serve()
		assertGone(t, processes)
	}
	crash()
	s.tool.Next().Exit(0)
	assert.Equal(t, task.StandingPassed, s.Settled(id, task.Ready, "").Checks)

	s.do(id, "checks", "run", "--detach")
	for range 3 {
		crash()
	}
	assert.Equal(t, task.StandingStale, s.Settled(id, task.NeedsAttention, task.Interrupted).Checks)
}

func TestQuitEndsTheCheckOfAnEngineThatDiedWithNoRunner(t *testing.T) {
	s := newShop(t)
	id := s.start("--check", toolCommand)
	s.work("new\n")
	s.tool.Next().Exit(0)
	s.Settled(id, task.Ready, "")
	s.Must("quit")

	engine := s.Serve()
	s.do(id, "checks", "run", "--detach")
	processes := withChildren(s.tool.Next())
	s.Crash(engine)
	require.Empty(t, s.Runners())
	quit := s.Drover("quit")
	assert.Zero(t, quit.Code)
	assert.Empty(t, quit.Stderr, "the engine's log is not for the terminal")
	assertGone(t, processes)
}

func TestTheMergeQueuePreparesItsOwnWorktreeAndRemovesIt(t *testing.T) {
	s := newShop(t)
	log := filepath.Join(s.Dir, "log")
	s.commit(".gitignore", ".env\ndeps\n")
	s.place(".env", "env ")
	s.set("--copy", ".env", "--setup", "printf 'deps ' > deps", "--check", "cat .env deps b.txt >> "+log, "--teardown", "echo down >> "+log)
	ready := s.ready()
	s.commit("b.txt", "moved on\n")
	_, err := s.Client().QueueMerges(s.Ctx, api.QueueMerges{Tasks: []task.ID{ready.ID}})
	require.NoError(t, err)
	s.Await(ready.ID, func(t api.Task) bool { return t.State == task.Merged })
	// Waits for the clean-up, which holds the task.
	s.do(ready.ID, "stop")
	assert.Equal(t, "env deps b\nenv deps moved on\ndown\ndown\n", s.Read(log))
	assert.Len(t, strings.Split(s.Git(s.repo, "worktree", "list"), "\n"), 1)
}
