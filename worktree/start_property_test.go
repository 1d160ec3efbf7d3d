package worktree

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

// inCheck sends a fixture's failures to rapid, which then looks for a shorter story.
type inCheck struct {
	testing.TB
	check *rapid.T
}

func (c inCheck) Errorf(format string, args ...any) { c.check.Errorf(format, args...) }
func (c inCheck) FailNow()                          { c.check.FailNow() }

// story is a task whose base is rewritten at random. Everyone but the agent writes
// files of their own, so the task's change is known without asking Git.
type story struct {
	*fixture
	job *job
	// own are the task's files, and made counts all files.
	own  map[string]string
	made int
	// branch is the user's branch, under its present name.
	branch string
}

func (s *story) newName(prefix string) string {
	s.made++
	return fmt.Sprint(prefix, s.made)
}

// canRewrite keeps the first commit, which has the file that the task edits.
func (s *story) canRewrite() bool { return s.git(s.dir, "rev-list", "--count", "HEAD") != "1" }

func (s *story) userCommits() {
	name := s.newName("user")
	s.commit(s.dir, name, name+"\n")
}

var storySteps = map[string]func(*story){
	"user commits": (*story).userCommits,
	"user amends": func(s *story) {
		s.write(s.dir, "b.txt", s.newName("amended")+"\n")
		s.git(s.dir, "commit", "-qa", "--amend", "--no-edit")
	},
	"user drops the last commit": func(s *story) {
		if s.canRewrite() {
			s.git(s.dir, "reset", "-q", "--hard", "HEAD~1")
		}
	},
	"user drops an earlier commit": func(s *story) {
		if _, err := s.try(s.dir, "rev-parse", "HEAD~2"); err == nil {
			s.git(s.dir, "rebase", "-q", "-Xtheirs", "--onto", "HEAD~2", "HEAD~1")
		}
	},
	"user squashes all history": func(s *story) {
		s.git(s.dir, "reset", "-q", "--hard", s.git(s.dir, "commit-tree", "-m", s.newName("squash"), "HEAD^{tree}"))
	},
	"user renames the branch": func(s *story) {
		s.branch = s.newName("renamed")
		s.git(s.dir, "branch", "-m", s.branch)
		name, err := s.repo.TargetName(s.ctx, s.job.Workspace, "")
		require.NoError(s.t, err)
		require.Equal(s.t, s.branch, name)
	},
	"agent commits": func(s *story) {
		s.agentWrites()
		s.job.git("add", "-A")
		s.job.git("commit", "-qm", s.newName("Step "))
		s.job.checkpoint()
	},
	"agent merges":  func(s *story) { s.agentTakesIn("merge", "-q", "--autostash", "--allow-unrelated-histories") },
	"agent rebases": func(s *story) { s.agentTakesIn("rebase", "-q", "--autostash") },
	"update": func(s *story) {
		s.job.Target = s.branch
		require.Empty(s.t, s.job.update("").Conflicts)
		s.job.checkpoint()
		require.Equal(s.t, s.wanted(), s.files(s.job.Worktree), "an update leaves the target's files, with the task's change")
	},
}

func (s *story) agentWrites() {
	name := s.newName("own")
	s.own[name] = name + "\n"
	s.job.write(name, s.own[name])
}

// agentTakesIn gives up on a conflict, since resolving that would be work of its own.
func (s *story) agentTakesIn(command ...string) {
	s.job.Target = s.branch
	s.job.git("add", "-A")
	s.job.git("commit", "-qm", s.newName("Step "), "--allow-empty")
	if _, err := s.try(s.job.Worktree, append(command, s.branch)...); err != nil {
		s.job.git(command[0], "--abort")
	}
	s.job.checkpoint()
}

func (s *story) wanted() map[string]string {
	files := s.files(s.dir)
	maps.Copy(files, s.own)
	return files
}

// requireOnlyOwn checks the files that some commits touch, merges aside.
func (s *story) requireOnlyOwn(commits ...string) {
	touched := strings.Fields(s.git(s.dir, append([]string{"log", "--format=", "--name-only"}, commits...)...))
	slices.Sort(touched)
	require.Equal(s.t, slices.Sorted(maps.Keys(s.own)), slices.Compact(touched))
}

// halveChecks spares time, since one story runs Git over a hundred times.
func halveChecks(t *testing.T) {
	checks := flag.Lookup("rapid.checks").Value
	usual := checks.String()
	n, err := strconv.Atoi(usual)
	require.NoError(t, err)
	require.NoError(t, checks.Set(strconv.Itoa((n+1)/2)))
	t.Cleanup(func() { require.NoError(t, checks.Set(usual)) })
}

func TestATaskIsItsOwnChangeWhateverBecomesOfItsBase(t *testing.T) {
	// The wrapper keeps the test from running beside others, which read the same flag.
	seed := newFixture(struct{ testing.TB }{t})
	halveChecks(t)
	seed.commit(seed.dir, "first", "1\n")
	seed.commit(seed.dir, "secret.env", "2\n")
	rapid.Check(t, func(check *rapid.T) {
		f := newHome(inCheck{t, check})
		dir := filepath.Join(f.root, "repo")
		require.NoError(check, os.CopyFS(dir, os.DirFS(seed.dir)))
		f.open(dir)
		s := &story{fixture: f, job: f.start("t1"), branch: "main", own: map[string]string{"a.txt": "task" + tenLines}}
		s.job.write("a.txt", s.own["a.txt"])
		s.job.SettingsCommit = s.job.BaseCommit
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(storySteps))), 1, 5).Draw(check, "steps") {
			storySteps[step](s)
		}
		if rapid.Bool().Draw(check, "base is deleted") {
			f.git(dir, "switch", "-qc", "successor")
			f.git(dir, "branch", "-D", s.branch)
			s.branch = "successor"
		}
		require.Equal(check, slices.Sorted(maps.Keys(s.own)), s.job.changed(), "the review")

		s.job.Target = s.branch
		wanted := s.wanted()
		before := f.git(dir, "rev-parse", "HEAD")
		way := rapid.SampledFrom([]task.Method{task.Squash, task.MergeCommit, task.Rebase, "push"}).Draw(check, "way out")
		if way == "push" {
			s.push(before)
			return
		}
		s.job.land(way)
		require.Equal(check, wanted, f.files(dir))
		s.requireOnlyOwn(before + "..HEAD")
		require.Equal(check, slices.Sorted(maps.Keys(s.own)), s.job.changed(), "the review of the merged task")
	})
}

func (s *story) push(target string) {
	origin := filepath.Join(s.root, "origin.git")
	s.git(s.root, "init", "-q", "--bare", "--template=", origin)
	s.git(s.dir, "remote", "add", "origin", origin)
	from, err := s.repo.UpdateBeforePush(s.ctx, s.job.Workspace, s.job.checkpoint().Commit)
	require.NoError(s.t, err)
	if from != "" {
		s.job.update(from)
	}
	require.NoError(s.t, s.job.tryPush())
	s.requireOnlyOwn(target + ".." + s.job.Pushed.Commit)
}
