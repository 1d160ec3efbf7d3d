package landing_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// withColleague gives the repository an origin, and returns someone else's clone of that.
func (y yard) withColleague() (origin, clone string) {
	origin = filepath.Join(y.T.TempDir(), "origin.git")
	clone = filepath.Join(y.T.TempDir(), "colleague")
	y.Git(y.repo, "init", "--bare", "-b", "main", origin)
	y.Git(y.repo, "remote", "add", "origin", origin)
	y.Git(y.repo, "push", "-u", "origin", "main")
	y.Git(y.repo, "clone", origin, clone)
	return origin, clone
}

func (y yard) touched(dir, commits string) []string {
	return strings.Fields(y.Git(dir, "log", "--format=", "--name-only", commits))
}

func TestADroppedCommitIsNeitherPushedNorMerged(t *testing.T) {
	y := newYard(t)
	origin, _ := y.withColleague()
	y.commit(y.repo, "dropped.txt", "x\n")
	pushed, _ := y.ready("pushed.txt", "x\n")
	merged, _ := y.ready("merged.txt", "x\n")
	y.Git(y.repo, "reset", "--hard", "HEAD~1")
	y.Git(y.repo, "branch", "-m", "trunk")

	branch := y.Task("push", pushed).Pushed.Branch
	assert.Equal(t, []string{"pushed.txt"}, y.touched(origin, "main.."+branch))
	y.Must("merge", "--method", "merge", merged)
	assert.Equal(t, []string{"merged.txt"}, y.touched(y.repo, "origin/main..trunk"))
}

func TestATaskOutlivesItsBaseBranchAndItsPredecessor(t *testing.T) {
	y := newYard(t)
	y.withColleague()
	y.Git(y.repo, "switch", "-c", "feature")
	y.commit(y.repo, "feature.txt", "draft\n")
	y.Git(y.repo, "push", "origin", "feature")
	first, _ := y.ready("first.txt", "draft\n")
	second, _ := y.ready("second.txt", "x\n", "--after", first)
	y.Git(y.repo, "switch", "main")
	y.commit(y.repo, "feature.txt", "revised and squashed\n")
	y.Git(y.repo, "branch", "-D", "feature")
	y.fails(2, "--onto BRANCH", "update", first)

	y.Must("continue", "--detach", first, "Finish it")
	turn := y.cli.Turn()
	turn.Write("first.txt", "finished\n")
	turn.Finish("Done.")
	y.settled(first, task.Ready, "")
	y.fails(2, "Merge that task first", "merge", "--into", "main", second)

	y.Must("merge", "--into", "main", first)
	tip := y.commit(y.repo, "first.txt", "touched up\n")
	assert.Contains(t, y.Must("update", "--onto", "main", second), "Moved the task's own change onto main")
	y.Must("merge", second)
	assert.Equal(t, []string{"second.txt"}, y.touched(y.repo, tip+"..main"))
}

func TestWorkThatAFollowerLeftBehindStillLands(t *testing.T) {
	y := newYard(t)
	tip := y.Git(y.repo, "rev-parse", "main")
	first, _ := y.ready("first.txt", "x\n")
	moved, _ := y.ready("moved.txt", "x\n", "--after", first)
	reset, worktree := y.ready("reset.txt", "x\n", "--after", first)
	y.Must("discard", first)
	y.Must("update", moved)
	y.Must("restore", first)
	y.Git(worktree, "reset", "--hard", tip)

	assert.NotContains(t, y.Must("merge", moved), "landed with it")
	assert.NotContains(t, y.Must("merge", "--unproven", reset), "landed with it")
	y.Must("merge", first)
	assert.Equal(t, []string{"first.txt", "reset.txt", "moved.txt"}, y.touched(y.repo, tip+"..main"))
}

func TestACommitThatTheRemoteDroppedIsNotPushedAgain(t *testing.T) {
	y := newYard(t)
	origin, colleague := y.withColleague()
	y.commit(colleague, "dropped.txt", "x\n")
	y.Git(colleague, "push", "origin", "main", "main:release")
	for base, branch := range map[string]string{"origin/main": "main", "release": "release"} {
		id, _ := y.ready("own.txt", "x\n", "--base", base)
		y.Git(colleague, "push", "--force", "origin", "main~1:"+branch)
		pushed := y.Task("push", id).Pushed.Branch
		assert.Equal(t, []string{"own.txt"}, y.touched(origin, branch+".."+pushed), base)
	}
}

func TestTheTargetsCommitsOnAColleaguesBranchAreNotTheTasksWork(t *testing.T) {
	y := newYard(t)
	_, colleague := y.withColleague()
	id, _ := y.ready("own.txt", "x\n")
	branch := y.Task("push", id).Pushed.Branch
	for _, update := range [][]string{{"--pushed"}, {"--from", "origin/" + branch}} {
		y.Git(colleague, "switch", "main")
		y.commit(colleague, "main.txt", update[0])
		y.Git(colleague, "fetch")
		y.Git(colleague, "switch", branch)
		y.Git(colleague, "merge", "--no-edit", "main")
		y.commit(colleague, "help.txt", update[0])
		y.Git(colleague, "push", "origin", "main", branch)

		y.Must(append([]string{"update", id}, update...)...)
		diff := y.Must("diff", id)
		assert.Contains(t, diff, "+"+update[0])
		assert.NotContains(t, diff, "main.txt")
	}
}

func TestABaseOnARemoteIsFetchedFirst(t *testing.T) {
	y := newYard(t)
	_, colleague := y.withColleague()
	y.commit(colleague, "theirs.txt", "x\n")
	y.Git(colleague, "push", "origin", "main", "main:new")
	for _, base := range []string{"origin/main", "origin/new"} {
		_, worktree := y.ready("own.txt", "x\n", "--base", base)
		assert.FileExists(t, filepath.Join(worktree, "theirs.txt"), base)
	}

	y.Git(y.repo, "remote", "set-url", "origin", filepath.Join(y.T.TempDir(), "gone"))
	id, _ := y.ready("own.txt", "x\n", "--base", "origin/main")
	assert.Contains(t, y.Must("show", id), "origin/main is used as it was last fetched")
}

func TestATaskSaysHowFarBehindItsBaseIsAndCatchesUp(t *testing.T) {
	y := newYard(t)
	_, colleague := y.withColleague()
	theirs := y.commit(colleague, "theirs.txt", "x\n")
	y.Git(colleague, "push")
	id, worktree := y.ready("own.txt", "x\n")
	y.outlook(id, func(o task.Outlook) bool { return o.BehindRemote == 1 })
	assert.Contains(t, y.Must("show", id), "main is 1 commit behind origin/main")
	assert.NotEqual(t, theirs, y.Git(y.repo, "rev-parse", "origin/main"), "the lease of a forced push still holds")

	y.Write(filepath.Join(y.repo, "theirs.txt"), "in the way\n")
	assert.Contains(t, y.Must("update", "--fetch", id), "main was left where it is")
	assert.Equal(t, "in the way\n", y.Read(y.repo, "theirs.txt"))
	assert.FileExists(t, filepath.Join(worktree, "theirs.txt"))
	assert.NotContains(t, y.Must("diff", id), "theirs.txt")

	y.Git(y.repo, "clean", "-f")
	assert.Contains(t, y.Must("update", "--fetch", id), "main moved on by 1 commit")
	y.Must("merge", id)
	assert.Equal(t, theirs, y.Git(y.repo, "rev-parse", "main~1"))
}

func TestASilentRemoteDelaysNoTaskAndIsAskedOnce(t *testing.T) {
	y := newYard(t)
	y.withColleague()
	dir := t.TempDir()
	// It stands in for ssh: it notes whether it could ask the user anything, and then never answers.
	y.Write(filepath.Join(dir, "ssh"), `(: </dev/tty) 2>/dev/null && tty=yes
echo "askpass=$SSH_ASKPASS_REQUIRE tty=${tty:-no}" >>"${0%/*}/calls"
while read -r _; do :; done`)
	y.Write(filepath.Join(dir, "calls"), "")
	y.Git(y.repo, "config", "core.sshCommand", "sh '"+filepath.Join(dir, "ssh")+"'")
	y.Git(y.repo, "config", "ssh.variant", "ssh")
	y.Git(y.repo, "remote", "set-url", "origin", "ssh://127.0.0.1/project")
	y.ready("one.txt", "x\n")
	require.Eventually(t, func() bool { return y.Read(dir, "calls") != "" }, time.Minute, 10*time.Millisecond)
	y.ready("two.txt", "x\n")
	assert.Equal(t, "askpass=never tty=no\n", y.Read(dir, "calls"))
}
