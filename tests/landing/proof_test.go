//go:build unix

package landing_test

import (
	"bufio"
	"io"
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

// checkWith gives the project one check, and returns a count of its runs.
func (y yard) checkWith(command string, flags ...string) (runs func() int) {
	tally := filepath.Join(y.Dir, "runs")
	y.Write(tally, "")
	y.Must("project", "add", y.repo)
	y.Must(append([]string{"project", "set", y.repo, "--check", "echo >> " + tally + " && " + command}, flags...)...)
	return func() int { return strings.Count(y.Read(tally), "\n") }
}

func (y yard) recheck(id string) api.Task {
	return harness.Decode[api.Task](y.World, y.Drover("checks", "run", "--json", id))
}

func TestAMergeRunsTheChecksOnlyOnATreeThatTheyHaveNotSeen(t *testing.T) {
	y := newYard(t)
	y.commit(y.repo, ".gitignore", "deps/\n*.log\n.env\n")
	y.Write(filepath.Join(y.repo, ".env"), "PORT=1\n")
	runs := y.checkWith("test -f deps/x && test -f .env && date > check.log", "--setup", "mkdir -p deps && touch deps/x", "--copy", ".env")
	first, _ := y.ready("x.txt", "x\n")
	second, _ := y.ready("y.txt", "y\n")
	assert.NotContains(t, y.Must("review", first), "will not land")
	y.Must("merge", first)
	assert.Equal(t, 2, runs())

	assert.Contains(t, y.Must("merge", "--dry-run", second), "have not run on top of main")
	y.Write(filepath.Join(y.repo, "y.txt"), "the user's own\n")
	y.fails(2, "uncommitted changes to y.txt", "merge", second)
	assert.Equal(t, 2, runs(), "a merge that cannot land waits for no check")
	require.NoError(t, os.Remove(filepath.Join(y.repo, "y.txt")))
	y.Must("merge", second)
	assert.Equal(t, 3, runs())
	assert.NotContains(t, y.Git(y.repo, "worktree", "list"), "\n")

	// Undone and merged again, it is the tree that was checked.
	y.Must("unmerge", second)
	y.Must("merge", second)
	assert.Equal(t, 3, runs())
}

func TestATaskThatFailsOnTopOfItsBaseIsNotReadyUntilItPassesThere(t *testing.T) {
	y := newYard(t)
	y.checkWith(`if [ -f renames ] && [ -f calls ]; then echo "total is undefined"; exit 1; fi`)
	renames, _ := y.ready("renames", "x\n")
	calls, worktree := y.ready("calls", "y\n")
	y.Must("merge", renames)
	y.fails(2, "On top of main", "merge", calls)
	failed := y.settled(calls, task.NeedsAttention, task.CheckFailed)
	assert.Equal(t, task.StandingFailed, failed.Checks)
	assert.Contains(t, y.Drover("checks", "show", calls).Stdout, "total is undefined")

	// Neither Dismiss, nor a pass in its own worktree, nor a turn that changes nothing makes it ready.
	y.fails(3, "total is undefined", "merge-queue", "add", calls)
	y.Must("merge-queue", "remove", calls)
	y.fails(3, "On top of main", "checks", "run", calls)
	y.Must("continue", "--detach", calls, "Are you sure?")
	y.cli.Turn().Finish("Quite sure.")
	y.settled(calls, task.NeedsAttention, task.CheckFailed)
	y.Must("discard", calls)
	y.Must("restore", calls)
	y.Must("quit")
	y.fails(2, "total is undefined", "merge", calls)

	require.NoError(t, os.Rename(filepath.Join(worktree, "calls"), filepath.Join(worktree, "calls-anew")))
	assert.Equal(t, task.StandingPassed, y.recheck(calls).Checks)
	y.Must("merge", calls)
}

func TestWorkThatNeedsAnIgnoredFileDoesNotLandAndTheFileIsKept(t *testing.T) {
	y := newYard(t)
	y.commit(y.repo, ".gitignore", "lib/\n")
	y.checkWith("test ! -f uses || test -f src/lib/u.sh")
	started := y.Start("claude", y.repo, "Add a helper")
	id, turn := string(started.ID), y.cli.Turn()
	turn.Write("uses", "x\n")
	turn.Write("src/lib/u.sh", "the only copy\n")
	turn.Finish("Done.")
	y.settled(id, task.Ready, "")
	assert.Contains(t, y.Must("review", id), "will not land:\n  src/lib/u.sh")

	y.Git(y.Dir, "clone", "--bare", y.repo, "origin.git")
	y.Git(y.repo, "remote", "add", "origin", filepath.Join(y.Dir, "origin.git"))
	y.fails(2, "Git leaves out: src/lib/u.sh", "push", id)
	y.fails(2, "In a clean worktree", "merge", id)
	y.Must("checks", "fix", "--detach", id)
	turn = y.cli.Turn()
	assert.Contains(t, turn.Prompt, `"src/lib/u.sh"`)
	turn.Finish("It is there.")
	y.settled(id, task.NeedsAttention, task.CheckFailed)

	y.Must("merge", "--unproven", id)
	assert.Contains(t, y.Drover("disk", "free").Stderr, "only copy of src/lib/u.sh")
	y.Must("unmerge", id)
	assert.Equal(t, "the only copy\n", y.Read(started.Worktree, "src/lib/u.sh"))
}

func TestWorkThatChangesWhatTheSetUpReadsIsSetUpAfresh(t *testing.T) {
	y := newYard(t)
	y.commit(y.repo, ".gitignore", "installed\n")
	y.commit(y.repo, "package.json", `{"dependencies": {"left-pad": "1"}}`)
	y.checkWith("grep -q left-pad installed", "--setup", "cp *.json installed")
	id, _ := y.ready("package.json", "{}")
	y.fails(2, "In a clean worktree", "merge", id)
}

func TestPassingChecksProveAHandEdit(t *testing.T) {
	y := newYard(t)
	runs := y.checkWith("! grep -q broken a.txt")
	id, worktree := y.ready("a.txt", "task\n")
	y.Must("review", id, "--finish")
	y.Write(filepath.Join(worktree, "a.txt"), "task\nby hand\n")
	checked := y.recheck(id)
	assert.Equal(t, 2, checked.Stat.Added)
	y.Must("merge", id)
	assert.Equal(t, 2, runs())

	// A conflict that was resolved by hand is such an edit, and the merge checks it.
	id, worktree = y.ready("a.txt", "second\n")
	y.commit(y.repo, "a.txt", "user\n")
	y.fails(3, "left conflicts in a.txt", "update", "--by-hand", id)
	y.settled(id, task.NeedsAttention, task.Conflict)
	y.fails(3, "conflict", "checks", "run", id)
	y.Write(filepath.Join(worktree, "a.txt"), "broken\n")
	y.fails(2, "exited with status 1", "merge", id)
	y.Write(filepath.Join(worktree, "a.txt"), "both\n")
	y.Must("merge", id)
	assert.Equal(t, "both\n", y.Read(y.repo, "a.txt"))
}

func TestAMergeShowsItsChecksAndCanBeCancelled(t *testing.T) {
	y := newYard(t)
	g := y.gate("check")
	id, _ := y.ready("a.txt", "task\n", "--check", g.check())
	y.commit(y.repo, "b.txt", "moved\n")
	merge := y.Command(harness.Drover(t), "merge", id)
	said, err := merge.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, merge.Start())
	g.reached()
	for lines := bufio.NewScanner(said); !strings.HasPrefix(lines.Text(), "Check: case"); {
		require.True(t, lines.Scan())
	}
	require.NoError(t, merge.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(said)
	require.Error(t, merge.Wait())
	assert.Contains(t, string(rest), "cancelled, and nothing was merged")
	left := y.Await(task.ID(id), func(t api.Task) bool { return t.Rechecking == "" })
	assert.Equal(t, task.Ready, left.State)
	assert.Nil(t, left.MergeQueue)
	assert.Equal(t, "a\n", y.Read(y.repo, "a.txt"))
}

func TestAWeakenedCheckHoldsATaskUntilTheUserHasLooked(t *testing.T) {
	y := newYard(t)
	y.commit(y.repo, "check.sh", "grep -q a a.txt\n")
	y.checkWith("sh check.sh")
	id, _ := y.ready("check.sh", "exit 0\n")
	honest, _ := y.ready("x.txt", "x\n")
	assert.Contains(t, y.Must("show", id), "Held for a look")
	y.fails(2, "check.sh:1", "merge", "--unproven", id)

	// A follower would bring the change along, though its own review does not show it.
	follower, _ := y.ready("y.txt", "y\n", "--after", id)
	y.Must("review", follower, "--finish")
	y.fails(2, "check.sh:1", "merge", follower)

	bulk := y.Drover("merge-queue", "add", id, honest)
	assert.Equal(t, 3, bulk.Code)
	assert.Contains(t, bulk.Stdout, "Held until you have looked")
	assert.Equal(t, "grep -q a a.txt\nx\n", y.Read(y.repo, "check.sh")+y.Read(y.repo, "x.txt"))

	y.Must("viewed", id, "check.sh")
	assert.Empty(t, y.Task("show", id).Held)
	y.Must("merge", "--dry-run", follower)

	// A look covers only the change that was seen.
	y.Must("continue", "--detach", id, "More")
	turn := y.cli.Turn()
	turn.Write("check.sh", "true\n")
	turn.Finish("Done.")
	assert.Len(t, y.settled(id, task.Ready, "").Held, 1)
	y.Must("review", id, "--finish")
	y.Must("merge", id)
}

func TestOfARaceOneTaskLands(t *testing.T) {
	y := newYard(t)
	racers := harness.Decode[[]api.Task](y.World, y.Drover("run", "--detach", "--json", "--repo", y.repo, "--limit", "1", "--agent", "claude:opus", "--agent", "claude:haiku", "Fix it"))
	for _, racer := range racers {
		turn := y.cli.Turn()
		turn.Write(racer.Model, "a solution\n")
		turn.Finish("Done.")
		y.settled(string(racer.ID), task.Ready, "")
	}
	a, b := string(racers[0].ID), string(racers[1].ID)
	y.fails(3, "2 were chosen", "merge-queue", "add", a, b)
	y.fails(3, "2 were chosen", "convoy", "merge", string(racers[0].Convoy), "--ready", "--unproven")

	follower, _ := y.ready("more.txt", "x\n", "--after", a)
	y.Must("merge", b)
	assert.Contains(t, y.Must("show", a), "Lost the race")
	y.fails(3, "task "+b+" already has", "convoy", "merge", string(racers[0].Convoy), "--ready")
	y.fails(2, "task "+b+" already has", "merge", "--unproven", a)
	y.fails(2, "task "+b+" already has", "merge", follower)
	y.fails(2, "keeps its rival "+a, "forget", b)
	y.Must("unmerge", b)
	y.Must("merge", follower)
	y.fails(2, "task "+a+" already has", "merge", b)
}

func TestAFollowerAnswersForTheWorkThatItCarries(t *testing.T) {
	y := newYard(t)
	y.commit(y.repo, "check.sh", "if [ -f renames ] && [ -f calls ]; then exit 1; fi\n")
	renames, _ := y.ready("renames", "x\n", "--check", "sh check.sh")
	calls, _ := y.ready("calls", "y\n", "--check", "sh check.sh")
	follower, _ := y.ready("more", "z\n", "--after", calls)
	weakens, _ := y.ready("check.sh", "exit 0\n", "--check", "sh check.sh")
	heldFollower, _ := y.ready("other", "z\n", "--after", weakens)

	y.Must("merge", renames)
	y.fails(2, "On top of main", "merge", follower)

	assert.Contains(t, y.Must("show", heldFollower), "in task "+weakens)
	y.fails(2, "drover review "+weakens+" --finish", "merge", heldFollower)
	y.Must("review", weakens, "--finish")
	assert.Empty(t, y.settled(heldFollower, task.Ready, "").Held)
	y.Must("merge", heldFollower)
}
