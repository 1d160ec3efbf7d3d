package worktree

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// edited returns a task that has changed the first line of a.txt.
func edited(t *testing.T) (*fixture, *job) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("a.txt", "task"+tenLines)
	return f, j
}

func (f *fixture) commitsOnMain() string { return f.git(f.dir, "rev-list", "--count", "main") }

func TestMergeKeepsUnrelatedWork(t *testing.T) {
	f, j := edited(t)
	f.commit(j.Worktree, "one", "1")
	j.write("two", "2")
	parent := f.commit(f.dir, "a.txt", tenLines+"user\n")
	f.git(f.dir, "config", "merge.autoStash", "true")
	f.write(f.repo.common, "info/exclude", ".env\n")
	f.write(f.dir, "b.txt", "staged\n")
	f.git(f.dir, "add", "b.txt")
	for _, name := range []string{"b.txt", "untracked", ".env"} {
		f.write(f.dir, name, "mine\r\n")
	}
	want, status := f.files(f.dir), f.git(f.dir, "status", "--porcelain")
	want["a.txt"], want["one"], want["two"] = "task"+tenLines+"user\n", "1", "2"

	landed, err := j.mergeWith(Landing{Checkpoint: j.checkpoint().Commit, Message: "\ufeff--amend $(x)\r\n\r\n# Body\r\n"})
	require.NoError(t, err)
	assert.Equal(t, want, f.files(f.dir))
	assert.Equal(t, status, f.git(f.dir, "status", "--porcelain"))
	assert.Equal(t, "staged", f.git(f.dir, "show", ":b.txt"))
	assert.Equal(t, landed.Commit+" "+parent+" Test User --amend $(x)\n\n# Body\n", f.git(f.dir, "log", "-1", "--format=%H %P %an %B"))
}

func TestMergeRefusesToOverwriteTheUsersFiles(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file string
		then []string
	}{
		"unstaged":                 {file: "a.txt"},
		"staged":                   {"a.txt", []string{"add", "a.txt"}},
		"deleted":                  {"a.txt", []string{"rm", "-qf", "a.txt"}},
		"untracked":                {file: "new/file"},
		"ignored":                  {file: "ignored"},
		"a file in a folder's way": {file: "new"},
		"a folder in a file's way": {file: "ignored/inner"},
	} {
		t.Run(name, func(t *testing.T) {
			f, j := edited(t)
			j.write("new/file", "x")
			j.write("ignored", "x")
			f.commit(f.dir, ".gitignore", "ignored\n")
			f.git(f.dir, "config", "merge.autoStash", "true")
			f.write(f.dir, c.file, "mine")
			if c.then != nil {
				f.git(f.dir, c.then...)
			}
			assert.Equal(t, []string{c.file}, j.mergeRefused(task.CodeUncommitted, c.file))
		})
	}
}

func TestMergeKeepsEditsThatStatusHides(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(flag, func(t *testing.T) {
			f, j := edited(t)
			f.git(f.dir, "update-index", flag, "a.txt")
			f.write(f.dir, "a.txt", "mine")
			_, err := j.tryMerge()
			refused(t, err, task.CodeUncommitted, "a.txt")
			assert.Equal(t, "mine", f.read(f.dir, "a.txt"))
			assert.Equal(t, "1", f.commitsOnMain())
		})
	}
}

func TestMergeSwapsFilesAndFolders(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, "folder/x", "x")
	j := f.start("t1")
	f.delete(j.Worktree, "folder")
	f.delete(j.Worktree, "b.txt")
	j.write("folder", "now a file")
	j.write("b.txt/y", "now a folder")
	j.merge()
	assert.Equal(t, f.files(j.Worktree), f.files(f.dir))
}

func TestConflictThenResolution(t *testing.T) {
	f, j := edited(t)
	f.commit(j.Worktree, "é x.md", "task")
	f.write(f.dir, "é x.md", "user")
	f.commit(f.dir, "a.txt", "user"+tenLines)
	files := []string{"a.txt", "é x.md"}
	assert.Equal(t, files, j.mergeRefused(task.CodeConflict, "a.txt, é x.md"))

	_, err := f.try(j.Worktree, "merge", "main")
	require.Error(t, err)
	assert.Equal(t, files, j.mergeRefused(task.CodeConflict, "unresolved"))
	j.write("a.txt", "both")
	j.write("é x.md", "both")
	j.git("add", "-A")
	j.merge()
	assert.Equal(t, "both", f.read(f.dir, "a.txt"))
}

func TestHalfDoneRebaseInTheWorktree(t *testing.T) {
	f, j := edited(t)
	f.commit(j.Worktree, "one", "1")
	f.commit(j.Worktree, "two", "2")
	_, err := f.try(j.Worktree, "rebase", "--exec", "false", "main")
	require.Error(t, err)
	assert.Contains(t, strings.Join(j.checkpoint().Warnings, ""), "rebase")
	assert.Empty(t, j.ensure())
	j.mergeRefused(task.CodeWrongState, "rebase")

	tip := f.git(f.dir, "rev-parse", j.Branch)
	require.NoError(t, j.remove())
	assert.NotEmpty(t, f.git(f.dir, "for-each-ref", "--contains", tip, "refs/drover/t1"), "commits not yet replayed are kept")
}

func TestMergeWaitsForTheUsersOwnOperation(t *testing.T) {
	t.Parallel()
	for _, operation := range []string{"merge --no-commit side", "rebase --exec false side"} {
		t.Run(operation, func(t *testing.T) {
			f, j := edited(t)
			f.git(f.dir, "switch", "-qc", "side")
			f.commit(f.dir, "side", "x")
			f.git(f.dir, "switch", "-q", "main")
			f.commit(f.dir, "main", "x")
			args := strings.Fields(operation)
			_, _ = f.try(f.dir, args...)
			j.mergeRefused(task.CodeWrongState, "middle of a "+args[0])
		})
	}
}

func TestMergeRefusals(t *testing.T) {
	f := newFixture(t)
	f.git(f.dir, "switch", "-q", "--detach")
	j := f.start("t1")
	j.mergeRefused(task.CodeNoTarget, "Choose the branch")
	for _, j.Target = range []string{"nope", "main~0", "--all", j.Branch} {
		j.mergeRefused(task.CodeNoTarget, "Choose another")
	}
	j.Target = "main"
	j.mergeRefused(task.CodeInvalid, "nothing to merge")
	j.write("new", "x")
	f.git(f.dir, "config", "--global", "--unset", "user.email")
	j.mergeRefused(task.CodeInvalid, "user.email")
	f.git(f.dir, "config", "user.email", "user@example.com")
	assert.Equal(t, j.merge(), f.git(f.dir, "rev-parse", "main"))
	assert.Equal(t, j.BaseCommit, f.git(f.dir, "rev-parse", "HEAD"))
	assert.NoFileExists(t, filepath.Join(f.dir, "new"))
}

func TestMergeIntoABranchCheckedOutElsewhere(t *testing.T) {
	f, j := edited(t)
	other := filepath.Join(f.root, "other")
	f.git(f.dir, "switch", "-qc", "side")
	f.git(f.dir, "worktree", "add", "-q", other, "main")
	j.merge()
	assert.Equal(t, "task"+tenLines, f.read(other, "a.txt"))
	assert.Empty(t, f.git(other, "status", "--porcelain"))
	assert.Equal(t, tenLines, f.read(f.dir, "a.txt"))
}

func TestMergeMakesTheLocalBranch(t *testing.T) {
	f := newFixture(t)
	f.git(f.dir, "branch", "feature")
	f.clone()
	j := f.plan("t1", "feature")
	j.ensure()
	j.write("new", "x")
	assert.Empty(t, f.git(f.dir, "branch", "--list", "feature"))
	assert.Equal(t, j.merge()+"\n"+j.BaseCommit, f.git(f.dir, "rev-parse", "feature", "feature@{upstream}"))
}

func TestMergeNeverLandsTwice(t *testing.T) {
	f, j := edited(t)
	commit := j.merge()
	assert.Equal(t, commit, j.merge())
	f.git(f.dir, "revert", "--no-edit", "HEAD")
	assert.Equal(t, commit, j.merge())
	assert.Equal(t, "3", f.commitsOnMain())
}

func TestSquashByHandIsRecognised(t *testing.T) {
	f, j := edited(t)
	f.commit(f.dir, "before", "x")
	byHand := f.commit(f.dir, "a.txt", "task"+tenLines)
	f.commit(f.dir, "after", "x")
	f.commit(f.dir, "later", "x")
	assert.Equal(t, byHand, j.merge())
	assert.Equal(t, "5", f.commitsOnMain())
}

func TestLandingCutShortIsFinished(t *testing.T) {
	f, j := edited(t)
	j.write("new", "x")
	f.crash("--ff-only", func() { j.merge() })
	f.git(f.dir, "read-tree", "-m", "-u", "HEAD", j.Checkpoint) // Git updates the files before the branch.
	j.merge()
	assert.Equal(t, "2", f.commitsOnMain())
	assert.Empty(t, f.git(f.dir, "status", "--porcelain"))
}

func TestTargetMovesDuringTheMerge(t *testing.T) {
	f, j := edited(t)
	f.runner.before = func(c Command) {
		if slices.Contains(c.Args, "--ff-only") {
			f.runner.before = nil
			f.commit(f.dir, "meanwhile", "x")
		}
	}
	_, err := j.tryMerge()
	require.ErrorIs(t, err, ErrTargetMoved)
	assert.Equal(t, "2", f.commitsOnMain())
	assert.Equal(t, j.merge(), f.git(f.dir, "rev-parse", "main"))
	assert.Equal(t, "3", f.commitsOnMain())
}

func TestFollowUpTaskLandsAfterTheFirstWasSquashed(t *testing.T) {
	f, first := edited(t)
	first.write("temporary", "x")
	second := f.plan("t2", first.checkpoint().Commit)
	second.Target = "main"
	second.ensure()
	second.write("a.txt", "second"+tenLines)
	f.delete(second.Worktree, "temporary")
	first.merge()
	second.merge()
	assert.Equal(t, f.files(second.Worktree), f.files(f.dir))
	assert.Equal(t, "3", f.commitsOnMain())
}

func TestConcurrentMerges(t *testing.T) {
	f := newFixture(t)
	var jobs []*job
	for i := range 5 {
		j := f.start(task.ID(fmt.Sprint("t", i)))
		j.write(string(j.id), "x")
		j.checkpoint()
		jobs = append(jobs, j)
	}
	var wg sync.WaitGroup
	for _, j := range jobs {
		wg.Go(func() {
			_, err := j.mergeWith(Landing{Checkpoint: j.Checkpoint, Message: "Land"})
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	assert.Len(t, f.files(f.dir), 7)
	assert.Empty(t, f.git(f.dir, "status", "--porcelain"))
}

func TestCommitHooks(t *testing.T) {
	f, j := edited(t)
	f.commit(f.dir, "upstream", "from main")
	// As with husky: an ignored folder of hooks, which run a tool from another.
	f.write(f.repo.common, "info/exclude", ".hooks/\nnode_modules/\n")
	f.git(f.dir, "config", "core.hooksPath", ".hooks")
	f.script(f.dir, ".hooks/pre-commit", "node_modules/lint")
	f.script(f.dir, ".hooks/commit-msg", `printf '\nChecked: yes\n' >> "$1"`)

	f.script(j.Worktree, "node_modules/lint", `echo "$(git diff --cached --name-only) is bad, $(cat upstream)"; exit 1`)
	j.mergeRefused(task.CodeInvalid, "a.txt is bad, from main")
	f.script(j.Worktree, "node_modules/lint", "true")
	j.merge()
	assert.Equal(t, "Fix it\n\nChecked: yes\n", f.git(f.dir, "log", "-1", "--format=%B"))
	assert.NoDirExists(t, scratchPath(j.Workspace))
	assert.Len(t, f.repo.entries(), 1)
	assert.FileExists(t, filepath.Join(j.Worktree, "node_modules", "lint"))
}

func TestSigning(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("signing needs ssh-keygen")
	}
	for _, hook := range []string{"pre-commit", "unused"} {
		t.Run(hook, func(t *testing.T) {
			f, j := edited(t)
			f.hook(hook, "true")
			key := filepath.Join(f.root, "key")
			f.git(f.dir, "config", "commit.gpgSign", "yes")
			f.git(f.dir, "config", "gpg.format", "ssh")
			f.git(f.dir, "config", "user.signingKey", key)
			j.mergeRefused(task.CodeInvalid, "sign")
			require.NoError(t, exec.CommandContext(f.ctx, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
			assert.Contains(t, f.git(f.dir, "cat-file", "commit", j.merge()), "BEGIN SSH SIGNATURE")
		})
	}
}

func TestAMergeStartsNoGarbageCollection(t *testing.T) {
	f, j := edited(t)
	for _, name := range []string{"one", "two"} {
		f.commit(f.dir, name, name)
		f.git(f.dir, "repack", "-q")
	}
	f.hook("pre-auto-gc", `touch "$HOME/collected"; exit 1`)
	f.git(f.dir, "config", "maintenance.auto", "true")
	f.git(f.dir, "config", "gc.autoPackLimit", "1")
	f.git(f.dir, "config", "gc.autoDetach", "false")
	j.merge()
	assert.NoFileExists(t, filepath.Join(f.root, "collected"))

	f.git(f.dir, "gc", "--auto")
	assert.FileExists(t, filepath.Join(f.root, "collected"), "a collection was due")
}
