package worktree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// behind returns a task with one commit, in a clone whose origin has since gained the file "theirs".
func behind(t *testing.T) (f *fixture, j *job, origin string) {
	f = newFixture(t)
	origin = f.clone()
	f.git(origin, "config", "receive.denyCurrentBranch", "updateInstead")
	j = f.start("t1")
	f.commit(j.Worktree, "own", "x")
	f.commit(origin, "theirs", "x")
	return f, j, origin
}

func (f *fixture) touched(commits string) []string {
	return strings.Fields(f.git(f.dir, "log", "--format=", "--name-only", commits))
}

func TestPulledCommitsAreNotTheTasks(t *testing.T) {
	t.Parallel()
	for pull, method := range map[string]task.Method{"--rebase": task.MergeCommit, "--no-rebase": task.Rebase} {
		t.Run(pull, func(t *testing.T) {
			f, j, _ := behind(t)
			j.git("pull", "-q", pull, "origin", "main")
			assert.Equal(t, []string{"own"}, j.changed())
			assert.Equal(t, task.Outlook{Target: "main", Omitted: 1, BehindRemote: 1, Remote: "origin/main"}, j.foresee().Outlook())
			assert.False(t, j.update("").Needed())
			j.land(method)
			assert.Equal(t, []string{"own"}, f.touched(j.BaseCommit+"..main"))
		})
	}
}

func TestTheUsersCommitsThatARebaseCopiedAreNotTheTasks(t *testing.T) {
	f := newFixture(t)
	origin := f.clone()
	f.commit(f.dir, "unpushed", "x")
	f.commit(origin, "theirs", "x")
	j := f.start("t1")
	j.git("pull", "-q", "--rebase", "origin", "main")
	assert.Empty(t, j.changed())
	j.write("own", "x")
	j.git("add", "own")
	j.git("commit", "-q", "--amend", "--no-edit")
	assert.Equal(t, []string{"own"}, j.changed(), "what is added to a copy is still the task's")
	j.land(task.MergeCommit)
	assert.Equal(t, []string{"own"}, f.touched(j.BaseCommit+"..main"))
}

func TestACommitThatWasTakenInAndDroppedWithinOneTurnIsNotTheTasks(t *testing.T) {
	f, j := edited(t)
	f.commit(f.dir, "secret.env", "x")
	j.git("merge", "-q", "main")
	f.git(f.dir, "reset", "-q", "--hard", "HEAD~1")
	assert.Equal(t, []string{"a.txt"}, j.changed())
	j.land(task.MergeCommit)
	assert.Equal(t, []string{"a.txt"}, f.touched(j.BaseCommit+"..main"))
}

func TestTheStartIsNotTheTasksAfterAResetThatWentTooFar(t *testing.T) {
	t.Parallel()
	for _, method := range []task.Method{task.Squash, task.MergeCommit, task.Rebase} {
		t.Run(string(method), func(t *testing.T) {
			f := newFixture(t)
			before := f.git(f.dir, "rev-parse", "HEAD")
			f.commit(f.dir, "secret.env", "x")
			j := f.start("t1")
			f.commit(j.Worktree, "own", "x")
			j.git("reset", "-q", "--soft", "HEAD~2")
			j.git("commit", "-q", "-m", "All in one")
			assert.Equal(t, []string{"own"}, j.changed())

			f.git(f.dir, "reset", "-q", "--hard", before)
			j.land(method)
			assert.Equal(t, []string{"own"}, f.touched(before+"..main"))
		})
	}
}

func TestWorkThatReachedTheRemoteIsStillTheTasks(t *testing.T) {
	f, j, _ := behind(t)
	j.git("pull", "-q", "--rebase", "origin", "main")
	j.checkpoint()
	f.commit(j.Worktree, "more", "x")
	j.git("push", "-q", "origin", "HEAD:main")
	assert.Equal(t, []string{"more", "own"}, j.changed())
	j.Stat = j.checkpoint().Stat
	assert.Equal(t, "origin/main", j.foresee().LandedIn)
}

func TestAConflictWithAStaleTargetEndsWithAFastForward(t *testing.T) {
	f, j, _ := behind(t)
	j.git("pull", "-q", "--rebase", "origin", "main")
	j.write("theirs", "edited")
	assert.True(t, j.foresee().CatchUpFirst)

	f.write(f.dir, "theirs", "the user's untracked file")
	before := f.state()
	_, err := f.repo.FastForward(f.ctx, "main", "origin/main")
	refused(t, err, task.CodeUncommitted, "theirs")
	assert.Equal(t, before, f.state())

	f.delete(f.dir, "theirs")
	f.write(f.dir, "b.txt", "uncommitted")
	commits, err := f.repo.FastForward(f.ctx, "main", "origin/main")
	require.NoError(t, err)
	assert.Equal(t, 1, commits)
	j.merge()
	assert.Equal(t, "edited", f.read(f.dir, "theirs"))
	assert.Equal(t, "uncommitted", f.read(f.dir, "b.txt"))
}

func TestAConflictWithARewrittenBaseIsResolvedByEditing(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, "secret.env", "x")
	j := f.start("t1")
	f.commit(j.Worktree, "fits", "x")
	f.commit(j.Worktree, "a.txt", "task"+tenLines)
	f.git(f.dir, "reset", "-q", "--hard", "HEAD~1")
	tip := f.commit(f.dir, "a.txt", "user"+tenLines)
	assert.Equal(t, []string{"a.txt"}, j.update("").Conflicts)
	assert.Contains(t, f.read(j.Worktree, "a.txt"), "this-task\ntask1\n=======\nuser1\n")
	j.write("a.txt", "both"+tenLines)
	j.land(task.MergeCommit)
	assert.Equal(t, []string{"a.txt", "fits"}, f.touched(tip+"..main"))
}

func TestAnOldVersionOfTheSameLinesIsNoLanding(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, "setting", "off\n")
	f.commit(f.dir, "setting", "on\n")
	j := f.start("t1")
	j.write("setting", "off\n")
	f.git(f.dir, "reset", "-q", "--hard", "HEAD~1")
	f.git(f.dir, "commit", "-q", "--amend", "-m", "Reworded")
	f.commit(f.dir, "setting", "auto\n")
	j.mergeRefused(task.CodeConflict, "setting")
}

func TestASecondPushAfterTheBaseWasRewritten(t *testing.T) {
	f, _, origin := pushable(t)
	f.commit(f.dir, "dropped", "x")
	j := f.start("t2")
	j.write("own", "x")
	require.NoError(t, j.tryPush())
	f.git(f.dir, "reset", "-q", "--hard", "HEAD~1")
	j.update("")
	require.NoError(t, j.tryPush())
	assert.Equal(t, "a.txt\nb.txt\nown", f.git(origin, "ls-tree", "--name-only", j.Branch))
	assert.Equal(t, []string{"own"}, j.changed())
	landed := j.land(task.MergeCommit)
	assert.Equal(t, []string{"own"}, f.touched(landed.Onto+"..main"))
}

func TestAFollowerMovesWithTheWorkThatItStandsOn(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, "dropped", "x")
	first := f.start("t1")
	first.write("first", "x")
	j := f.plan("t2", first.checkpoint().Commit)
	j.Target = "main"
	j.ensure()
	j.write("second", "x")
	f.git(f.dir, "reset", "-q", "--hard", "HEAD~1")

	whole := Including(j.Workspace, []task.Workspace{first.Workspace})
	u, err := f.repo.PlanUpdate(f.ctx, j.id, whole, j.checkpoint().Commit, "")
	require.NoError(t, err)
	j.NoteTakenIn(u.TakesIn)
	require.NoError(t, f.repo.ApplyUpdate(f.ctx, j.Workspace, u))
	assert.Equal(t, map[string]string{"a.txt": tenLines, "b.txt": "b\n", "first": "x", "second": "x"}, f.files(j.Worktree))
	assert.Equal(t, []string{"second"}, j.changed())
}

func TestWhichBasesAreOnARemote(t *testing.T) {
	f := newFixture(t)
	f.git(f.dir, "branch", "feature")
	f.git(f.dir, "tag", "v1")
	f.clone()
	f.git(f.dir, "branch", "origin/local")
	for name, want := range map[string]string{
		"origin/main": "main", "refs/remotes/origin/main": "main", "origin": "main", "origin/HEAD": "main",
		"feature": "feature", "origin/not/fetched": "not/fetched", "unknown": "unknown",
		"main": "", "origin/local": "", "v1": "", "HEAD": "", "origin/main~0": "", "origin/a:b": "", f.git(f.dir, "rev-parse", "HEAD"): "",
	} {
		u, ok := f.repo.RemoteBranch(f.ctx, name)
		assert.Equal(t, want, u.Branch, name)
		assert.Equal(t, want != "", ok, name)
	}
}
