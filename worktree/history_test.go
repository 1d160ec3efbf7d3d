package worktree

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func (j *job) tryLand(method task.Method) (Landed, error) {
	j.f.t.Helper()
	return j.mergeWith(Landing{Checkpoint: j.checkpoint().Commit, Message: "Fix it", Method: method})
}

// land merges, and records it as the engine does.
func (j *job) land(method task.Method) Landed {
	j.f.t.Helper()
	landed, err := j.tryLand(method)
	require.NoError(j.f.t, err)
	j.Merged, j.MergedOnto, j.MergedBy = landed.Commit, landed.Onto, landed.Method
	return landed
}

func (j *job) foresee() Forecast {
	j.f.t.Helper()
	f, err := j.f.repo.Foresee(j.f.ctx, j.Workspace, j.checkpoint().Commit, "")
	require.NoError(j.f.t, err)
	return f
}

// busy returns a task with two commits of an agent's and an uncommitted file, whose target has moved on.
func busy(t *testing.T) (*fixture, *job) {
	f, j := edited(t)
	j.git("commit", "-qam", "First step", "--author=An Agent <agent@example.com>", "--date=2020-01-02T03:04:05+0100")
	f.commit(j.Worktree, "second", "2")
	j.write("third", "3")
	f.commit(f.dir, "a.txt", tenLines+"user\n")
	return f, j
}

func TestEveryMethodLandsTheForeseenTreeOnce(t *testing.T) {
	t.Parallel()
	for method, subjects := range map[task.Method]string{
		task.Squash:      "Fix it",
		task.MergeCommit: "Merge branch 'drover/t1' into main|Fix it|Change second|First step",
		task.Rebase:      "Fix it|Change second|First step",
	} {
		t.Run(string(method), func(t *testing.T) {
			f, j := busy(t)
			forecast, shown := j.foresee(), j.changed()
			landed := j.land(method)
			assert.Equal(t, Landed{f.git(f.dir, "rev-parse", "main"), forecast.Onto, method}, landed)
			assert.Equal(t, forecast.Tree, f.git(f.dir, "rev-parse", "main^{tree}"))
			assert.Equal(t, "task"+tenLines+"user\n", f.read(f.dir, "a.txt"))
			assert.Equal(t, strings.Split(subjects, "|"), strings.Split(f.git(f.dir, "log", "--topo-order", "--format=%s", landed.Onto+"..main"), "\n"))
			assert.NotContains(t, f.git(f.dir, "log", "--format=%ae %ce"), ownEmail)
			if method == task.Rebase {
				assert.Equal(t, "An Agent 2020-01-02T03:04:05+01:00 Test User", f.git(f.dir, "log", "-1", "--format=%an %aI %cn", "main~2"))
			}
			assert.Equal(t, shown, j.changed(), "a merged task still shows its changes")

			again, err := j.tryLand(task.Squash)
			require.NoError(t, err)
			assert.Equal(t, landed, again)
		})
	}
}

func TestRebaseRefusesACommitThatDoesNotApplyAlone(t *testing.T) {
	f, j := edited(t)
	j.git("commit", "-qam", "A false start")
	j.write("a.txt", tenLines)
	j.write("new", "x")
	before := f.commit(f.dir, "a.txt", "user"+tenLines)
	_, err := j.tryLand(task.Rebase)
	refused(t, err, task.CodeInvalid, "Choose squash")
	assert.Equal(t, before, f.git(f.dir, "rev-parse", "main"))
}

func TestEveryMethodSignsAndRunsHooks(t *testing.T) {
	t.Parallel()
	for method, made := range map[task.Method][]string{
		task.Squash: {"main"}, task.MergeCommit: {"main", "main^2"}, task.Rebase: {"main", "main~1", "main~2"},
	} {
		for _, hook := range []string{"commit-msg", "unused"} {
			t.Run(string(method)+"/"+hook, func(t *testing.T) {
				f, j := busy(t)
				key := filepath.Join(f.root, "key")
				require.NoError(t, exec.CommandContext(f.ctx, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
				f.write(f.root, "signers", "user@example.com "+f.read(f.root, "key.pub"))
				for name, value := range map[string]string{"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key,
					"gpg.ssh.allowedSignersFile": filepath.Join(f.root, "signers")} {
					f.git(f.dir, "config", name, value)
				}
				f.hook(hook, `printf '\nChecked: yes\n' >> "$1"`)
				j.land(method)
				for _, commit := range made {
					f.git(f.dir, "verify-commit", commit)
					assert.Equal(t, hook != "unused", strings.Contains(f.git(f.dir, "log", "-1", "--format=%B", commit), "Checked: yes"))
				}
			})
		}
	}
}

func TestAMergeCommitIsMadeEvenWhereAFastForwardWouldDo(t *testing.T) {
	f, j := edited(t)
	f.hook("pre-merge-commit", "echo not today >&2; exit 1")
	_, err := j.tryLand(task.MergeCommit)
	refused(t, err, task.CodeInvalid, "not today")
	f.hook("pre-merge-commit", "true")
	j.land(task.MergeCommit)
	assert.Len(t, strings.Fields(f.git(f.dir, "log", "-1", "--format=%P")), 2)
}

func TestOnlyTheExpectedTreeLands(t *testing.T) {
	f, j := edited(t)
	checked := j.foresee().Tree
	moved := f.commit(f.dir, "meanwhile", "x")
	_, err := j.mergeWith(Landing{Checkpoint: j.Checkpoint, Message: "Fix it", Expect: checked})
	assert.ErrorIs(t, err, ErrTargetMoved)
	assert.Equal(t, moved, f.git(f.dir, "rev-parse", "main"))
}

func TestUnmergeSparesUncommittedWork(t *testing.T) {
	t.Parallel()
	for _, method := range task.Methods() {
		t.Run(string(method), func(t *testing.T) {
			f, j := busy(t)
			f.delete(j.Worktree, "b.txt")
			f.commit(f.dir, "mine", "committed")
			f.write(f.dir, "mine", "staged")
			f.git(f.dir, "add", "mine")
			f.write(f.dir, "mine", "unstaged\r\n")
			f.write(f.dir, "untracked", "x")
			files, status := f.files(f.dir), f.git(f.dir, "status", "--porcelain")
			landed := j.land(method)

			for _, name := range []string{"a.txt", "b.txt", "third"} {
				before := f.files(f.dir)
				f.write(f.dir, name, "edited since")
				state := f.state()
				assert.Equal(t, []string{name}, refused(t, f.repo.Unmerge(f.ctx, j.Workspace), task.CodeUncommitted, name))
				assert.Equal(t, state, f.state())
				if f.write(f.dir, name, before[name]); name == "b.txt" {
					f.delete(f.dir, name)
				}
			}
			require.NoError(t, f.repo.Unmerge(f.ctx, j.Workspace))
			assert.Equal(t, landed.Onto, f.git(f.dir, "rev-parse", "main"))
			assert.Equal(t, files, f.files(f.dir))
			assert.Equal(t, status, f.git(f.dir, "status", "--porcelain"))
			assert.Equal(t, "staged", f.git(f.dir, "show", ":mine"))
			assert.NoError(t, f.repo.Unmerge(f.ctx, j.Workspace), "a second try, as after a crash, finds nothing to do")
		})
	}
}

func TestUnmergeCutShortIsFinished(t *testing.T) {
	f, j := busy(t)
	landed := j.land(task.Squash)
	f.git(f.dir, "read-tree", "-m", "-u", landed.Commit, landed.Onto)
	require.NoError(t, f.repo.Unmerge(f.ctx, j.Workspace))
	assert.Equal(t, landed.Onto, f.git(f.dir, "rev-parse", "main"))
	assert.Empty(t, f.git(f.dir, "status", "--porcelain"))
}

func TestUnmergeRefusesOnceTheMergeIsBuiltOnOrPushed(t *testing.T) {
	f := newFixture(t)
	f.git(f.dir, "config", "receive.denyCurrentBranch", "ignore")
	f.clone()
	j := f.start("t1")
	j.write("new", "x")
	j.land(task.Squash)
	f.git(f.dir, "push", "-q")
	refused(t, f.repo.Unmerge(f.ctx, j.Workspace), task.CodeWrongState, "pushed to origin/")
	f.commit(f.dir, "later", "x")
	refused(t, f.repo.Unmerge(f.ctx, j.Workspace), task.CodeWrongState, "moved on")
}

func TestAMergeMadeElsewhereIsRecognised(t *testing.T) {
	t.Parallel()
	for name, merge := range map[string]func(*fixture, *job) string{
		"a squash whose lines changed again": func(f *fixture, _ *job) string {
			squash := f.commit(f.dir, "a.txt", "task"+tenLines)
			f.commit(f.dir, "a.txt", "later"+tenLines)
			return squash
		},
		"a fast-forward": func(f *fixture, j *job) string {
			f.git(f.dir, "merge", "-q", j.Branch)
			return f.git(f.dir, "rev-parse", "main")
		},
		"a merge commit": func(f *fixture, j *job) string {
			f.git(f.dir, "merge", "-q", "--no-ff", j.Branch)
			return f.git(f.dir, "rev-parse", "main")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, j := edited(t)
			j.git("commit", "-qam", "Mine")
			j.Stat = j.checkpoint().Stat
			commit := merge(f, j)
			tip := f.commit(f.dir, "after", "x")
			assert.Equal(t, Landed{Commit: commit, Onto: j.BaseCommit}, j.land(task.Squash))
			assert.Equal(t, []string{"a.txt"}, j.changed())
			require.NoError(t, f.repo.Unmerge(f.ctx, j.Workspace))
			assert.Equal(t, tip, f.git(f.dir, "rev-parse", "main"))
		})
	}
}

func TestASquashOnTheRemoteIsRecognisedOnceFetched(t *testing.T) {
	f := newFixture(t)
	origin := f.clone()
	j := f.start("t1")
	j.write("new", "x")
	position, err := f.repo.Position(f.ctx, "main")
	require.NoError(t, err)
	squash := f.commit(origin, "new", "x")
	f.git(f.dir, "fetch", "-q")
	moved, err := f.repo.Position(f.ctx, "main")
	require.NoError(t, err)
	assert.NotEqual(t, position, moved)
	assert.Equal(t, task.Outlook{Target: "main", BehindRemote: 1, Remote: "origin/main", Landed: squash, LandedIn: "origin/main"}, j.foresee().Outlook())
	assert.Equal(t, squash, j.merge())
	assert.Equal(t, "1", f.commitsOnMain())
}

func TestClashesBetweenTasks(t *testing.T) {
	f, first := edited(t)
	first.write("folder/x", "x")
	for i, c := range []struct {
		file, text string
		want       []string
	}{
		{"a.txt", "other" + tenLines, []string{"a.txt"}},
		{"a.txt", tenLines + "far away\n", nil},
		{"b.txt", "other", nil},
		{"folder", "a file", []string{"folder"}},
	} {
		second := f.start(task.ID("u" + string(rune('0'+i))))
		second.write(c.file, c.text)
		files, err := f.repo.Clash(f.ctx, first.foresee(), second.foresee())
		require.NoError(t, err)
		assert.Equal(t, c.want, files)
	}
}
