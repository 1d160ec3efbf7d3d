package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// upperCase is a formatter of a.txt, which sets $changed if it had anything to do.
const upperCase = `tr a-z A-Z <a.txt >"$HOME/tidy"; cmp -s a.txt "$HOME/tidy" || { changed=1; cp "$HOME/tidy" a.txt; echo tidied; }; `

// landWithHookChanges plays the engine's part: it takes in what the hooks change, and merges again.
func (j *job) landWithHookChanges(method task.Method) (changed []string) {
	f := j.f
	f.t.Helper()
	f.ctx = WithHookLog(f.ctx)
	before := f.state()
	_, err := j.tryLand(method)
	changes, ok := errors.AsType[*HookChanges](err)
	require.True(f.t, ok, "want changes, got %v", err)
	require.Equal(f.t, before, f.state(), "files that nobody has checked do not land")
	now := j.checkpoint()
	tree, err := f.repo.WithHookChanges(f.ctx, now.Tree, changes)
	require.NoError(f.t, err)
	require.NoError(f.t, f.repo.RollBack(f.ctx, j.Workspace, now, Rollback{Tree: tree}))
	proven := j.foresee().Tree
	j.land(method)
	require.Equal(f.t, proven, f.git(f.dir, "rev-parse", "main^{tree}"))
	return changes.Files
}

func TestWhatAHookChangesLands(t *testing.T) {
	t.Parallel()
	for name, ending := range map[string]string{"stages": "git add -A", "refuses": `exit ${changed:-0}`, "forgets to stage": "true"} {
		t.Run(name, func(t *testing.T) {
			f, j := edited(t)
			f.write(f.repo.common, "info/exclude", "node_modules/\n")
			j.write("node_modules/tool", "x")
			f.commit(f.dir, "upstream", "from main")
			f.hook("pre-commit", upperCase+ending)
			assert.Equal(t, []string{"a.txt"}, j.landWithHookChanges(task.Squash))
			assert.Equal(t, strings.ToUpper(f.read(j.Worktree, "a.txt")), f.read(f.dir, "a.txt"))
			assert.Equal(t, "a.txt\nb.txt\nupstream", f.git(f.dir, "ls-files"))
			assert.Equal(t, "tidied", HookOutput(f.ctx))
		})
	}
}

func TestAHookFormatsWhatTheAgentCommitted(t *testing.T) {
	t.Parallel()
	for _, method := range []task.Method{task.MergeCommit, task.Rebase} {
		t.Run(string(method), func(t *testing.T) {
			f, j := edited(t)
			j.git("commit", "-qam", "Untidy")
			f.hook("pre-commit", upperCase+`exit ${changed:-0}`)
			j.landWithHookChanges(method)
			assert.Contains(t, f.read(f.dir, "a.txt"), "TASK1")
			assert.Contains(t, f.git(f.dir, "log", "--format=%s"), "Untidy")
		})
	}
}

func TestAHookThatStampsEveryCommitRunsOnce(t *testing.T) {
	f, j := edited(t)
	f.hook("pre-commit", "echo stamp >>b.txt; git add b.txt")
	assert.Equal(t, []string{"b.txt"}, j.landWithHookChanges(task.Squash))
	assert.Equal(t, "b\nstamp\n", f.read(f.dir, "b.txt"))
}

func TestAHookThatNeverSettlesIsBounded(t *testing.T) {
	f, j := edited(t)
	f.hook("pre-commit", `echo again | tee -a a.txt "$HOME/runs"; exit 1`)
	j.mergeRefused(task.CodeInvalid, "4 times running")
	assert.Equal(t, strings.Repeat("again\n", mostHookRuns), f.read(f.root, "runs"))

	f.hook("pre-commit", "echo again >>a.txt")
	j.merge()
	assert.Equal(t, f.read(j.Worktree, "a.txt"), f.read(f.dir, "a.txt"))
}

func TestAHookThatChangesTheTargetsLinesNeedsAnUpdate(t *testing.T) {
	f, j := edited(t)
	f.commit(f.dir, "a.txt", tenLines+"from main\n")
	f.hook("pre-commit", upperCase+"git add a.txt")
	_, err := j.tryMerge()
	changes, _ := errors.AsType[*HookChanges](err)
	require.NotNil(t, changes)
	tree, err := f.repo.WithHookChanges(f.ctx, j.checkpoint().Tree, changes)
	require.NoError(t, err)
	assert.Empty(t, tree)
}

func TestCommitHooksRunOnABranchThatGoesAgain(t *testing.T) {
	f, j := edited(t)
	f.hook("commit-msg", `git symbolic-ref --short HEAD >>"$1"`)
	// As a crash would leave it.
	_, err := f.repo.checkOutDraft(f.ctx, j.Workspace, draft{tree: j.checkpoint().Tree, parent: j.BaseCommit})
	require.NoError(t, err)
	j.merge()
	assert.Contains(t, f.git(f.dir, "log", "-1", "--format=%B"), j.Branch+"-commit")
	assert.Empty(t, f.git(f.dir, "branch", "--list", "*-commit"))

	j.write("more", "x")
	f.git(f.dir, "branch", j.Branch+"-commit")
	j.mergeRefused(task.CodeWrongState, "Drover did not make")
}

func TestAConfinedHookHasAStashOfItsOwn(t *testing.T) {
	f, j := edited(t)
	f.write(f.dir, "b.txt", "the user's\n")
	f.git(f.dir, "stash", "-q")
	j.Confined = true
	j.ensure()
	f.hook("pre-commit", `git rev-parse -q --verify main >/dev/null && git stash store "$(git stash create)" && git show stash:a.txt | head -n 1`)
	f.ctx = WithHookLog(f.ctx)
	j.merge()
	assert.Equal(t, "task1", HookOutput(f.ctx))
	assert.Equal(t, "the user's", f.git(f.dir, "show", "stash:b.txt"))
}

func TestTheAgentsOwnCommitsRunIgnoredHooks(t *testing.T) {
	f, _, _ := pushable(t)
	f.write(f.repo.common, "info/exclude", "node_modules/\n")
	f.git(f.dir, "config", "core.hooksPath", ".hooks/_")
	f.write(f.dir, ".hooks/_/.gitignore", "*\n")
	f.script(f.dir, "node_modules/.bin/lint", `echo "linted $1" | tee -a "$HOME/ran"`)
	for _, hook := range []string{"pre-commit", "pre-push"} {
		f.script(f.dir, ".hooks/_/"+hook, "node_modules/.bin/lint "+hook)
	}
	j := f.start("t2")
	f.commit(j.Worktree, "new", "x")
	j.write("more", "x")
	f.ctx = WithHookLog(f.ctx)
	require.NoError(t, j.tryPush())
	assert.Equal(t, "linted pre-commit\nlinted pre-commit\nlinted pre-push\n", f.read(f.root, "ran"))
	assert.Equal(t, "linted pre-commit\nlinted pre-push", HookOutput(f.ctx))

	assert.NoDirExists(t, filepath.Join(j.Worktree, "node_modules"), "no check may see the checkout's packages")
	assert.FileExists(t, filepath.Join(f.dir, "node_modules", ".bin", "lint"))
	assert.Equal(t, []string{"more", "new"}, j.changed())
	assert.Empty(t, j.ignored())
	place, _ := f.repo.Place(j.Workspace)
	inventory, err := place.Inventory(f.ctx, j.checkpoint().Tree)
	require.NoError(t, err)
	assert.Zero(t, inventory.LeftOut().Files)
}

func TestASlowPrePushHookIsNoSilentRemote(t *testing.T) {
	f, j, _ := pushable(t)
	// Any Git can be told of a configured hook, though only 2.54 and later run it.
	f.git(f.dir, "config", "hook.slow.event", "pre-push")
	f.git(f.dir, "config", "hook.slow.command", "true")
	f.engine.silence = 2 * time.Second
	f.runner.before = func(c Command) {
		if line := strings.Join(c.Args, " "); strings.Contains(line, "push --porcelain") && !strings.Contains(line, "--no-verify") {
			time.Sleep(f.engine.silence + 100*time.Millisecond)
		}
	}
	require.NoError(t, j.tryPush())
}

func TestFilterKeysReachEveryWorktree(t *testing.T) {
	f := newFixture(t)
	f.write(f.repo.gitDir, "git-crypt/keys/default", "n-za-m")
	for _, direction := range []string{"clean", "smudge"} {
		f.git(f.dir, "config", "filter.secret."+direction, `tr a-z "$(cat "$(git rev-parse --git-dir)/git-crypt/keys/default")"`)
	}
	f.git(f.dir, "config", "filter.secret.required", "true")
	f.write(f.dir, ".gitattributes", "*.key filter=secret\n")
	f.commit(f.dir, "a.key", "old\n")
	f.hook("pre-commit", "grep -qx new a.key")
	j := f.start("t1")
	assert.Equal(t, "old\n", f.read(j.Worktree, "a.key"))
	j.write("a.key", "new\n")
	j.merge()
	assert.Equal(t, "arj", f.git(f.dir, "cat-file", "blob", "main:a.key"))
	info, err := os.Stat(filepath.Join(j.gitDir(), "git-crypt"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	require.NoError(t, j.remove())
	assert.FileExists(t, filepath.Join(f.repo.gitDir, "git-crypt", "keys", "default"))
}

func TestAFilterFindsItsScriptAndItsIgnoredKey(t *testing.T) {
	f := newFixture(t)
	f.write(f.dir, ".key", "n-za-m")
	f.script(f.dir, "tools/rot", `tr a-z "$(cat "${1#key=}")"`)
	f.git(f.dir, "config", "filter.secret.clean", "./tools/rot key=.key")
	f.git(f.dir, "config", "filter.secret.smudge", "./tools/rot key=.key")
	f.write(f.dir, ".gitignore", ".key\n")
	f.write(f.dir, ".gitattributes", "*.conf filter=secret\n")
	f.commit(f.dir, "a.conf", "old\n")
	j := f.start("t1")
	assert.Equal(t, "old\n", f.read(j.Worktree, "a.conf"))
	j.write("a.conf", "new\n")
	j.write(".gitignore", "")
	assert.Equal(t, []string{".gitignore", "a.conf"}, j.changed())
	j.merge()
	assert.Equal(t, "arj", f.git(f.dir, "cat-file", "blob", "main:a.conf"))

	f.git(f.dir, "config", "filter.secret.smudge", "echo no key here >&2; false")
	refused(t, f.plan("t2", "").tryEnsure(), task.CodeInvalid, "no key here")
}

func TestHooksInTheConfiguration(t *testing.T) {
	f, j, _ := pushable(t)
	for event, command := range map[string]string{
		"pre-commit": upperCase + "git add a.txt", "pre-push": "echo not today; false", "post-index-change": `touch "$HOME/looked"; true`,
	} {
		f.git(f.dir, "config", "hook.my-"+event+".event", event)
		f.git(f.dir, "config", "hook.my-"+event+".command", command)
	}
	if _, err := f.try(f.dir, "hook", "list", "pre-push"); err != nil {
		t.Skip("this needs Git 2.54, which `make test-git` has")
	}
	j.checkpoint()
	assert.NoFileExists(t, filepath.Join(f.root, "looked"))
	j.landWithHookChanges(task.Squash)
	j.write("more", "x")
	refused(t, j.tryPush(), task.CodeRemote, "not today")
}
