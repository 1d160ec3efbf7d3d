package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// realGit runs the real program with a home of its own.
type realGit struct {
	home string
	// before, if set, sees each command first.
	before func(Command)
}

func (g *realGit) Run(ctx context.Context, c Command) (int, error) {
	if g.before != nil {
		g.before(c)
	}
	cmd := exec.CommandContext(ctx, "git", c.Args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") || strings.HasPrefix(v, "EMAIL=")
	})
	cmd.Env = slices.Concat(inherited, []string{"HOME=" + g.home, "XDG_CONFIG_HOME=" + g.home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + g.home, "GIT_EDITOR=true"}, c.Env)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, c.Stdin, c.Stdout, c.Stderr, time.Second
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// fixture is a user's repository on main, with a.txt and b.txt in one commit.
type fixture struct {
	t      testing.TB
	ctx    context.Context
	runner *realGit
	engine *Git
	root   string
	dir    string
	repo   *Repo
}

const tenLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"

// newHome returns a fixture that has no repository yet.
func newHome(t testing.TB) *fixture {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	root := realPath(t.TempDir())
	f := &fixture{t: t, ctx: t.Context(), root: root, runner: &realGit{home: root}}
	f.engine = New(f.runner)
	// TestOpenRefusals checks the version with a Git of its own.
	f.engine.versionOK.Store(true)
	f.engine.StoreIn(filepath.Join(root, "my dätä"))
	f.write(root, ".gitconfig", "[user]\nname = Test User\nemail = user@example.com\nuseConfigOnly = true\n"+
		"[protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n[core]\nfsync = none\n"+
		"[init]\ndefaultRefFormat = "+cmp.Or(os.Getenv("DROVER_REF_FORMAT"), "files")+"\n")
	return f
}

func newFixture(t testing.TB, initOptions ...string) *fixture {
	f := newHome(t)
	f.open(f.makeRepo("my répo", initOptions...))
	return f
}

func (f *fixture) makeRepo(name string, options ...string) string {
	dir := filepath.Join(f.root, name)
	f.git(f.root, append([]string{"init", "-q", "--template=", "-b", "main", dir}, options...)...)
	f.write(dir, "b.txt", "b\n")
	f.commit(dir, "a.txt", tenLines)
	return dir
}

// clone makes a clone of the repository the fixture's own, and returns the original.
func (f *fixture) clone(options ...string) (origin string) {
	origin = f.dir
	dir := filepath.Join(f.root, "clone")
	f.git(f.root, slices.Concat([]string{"clone", "-q"}, options, []string{"file://" + filepath.ToSlash(origin), dir})...)
	f.open(dir)
	return origin
}

func (f *fixture) open(dir string) {
	f.t.Helper()
	repo, err := f.engine.Open(f.ctx, dir)
	require.NoError(f.t, err)
	f.repo, f.dir = repo, repo.Path()
}

func (f *fixture) try(dir string, args ...string) (string, error) {
	return f.engine.in(dir).text(f.ctx, args...)
}

func (f *fixture) git(dir string, args ...string) string {
	f.t.Helper()
	out, err := f.try(dir, args...)
	require.NoError(f.t, err)
	return out
}

func (f *fixture) write(dir, name, text string) {
	f.t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o644))
}

func (f *fixture) read(dir, name string) string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(f.t, err)
	return string(data)
}

func (f *fixture) delete(path ...string) {
	f.t.Helper()
	require.NoError(f.t, os.RemoveAll(filepath.Join(path...)))
}

// commit writes a file, commits everything and returns the commit.
func (f *fixture) commit(dir, name, text string) string {
	f.t.Helper()
	f.write(dir, name, text)
	f.git(dir, "add", "-A")
	summary := f.git(dir, "-c", "core.abbrev=no", "commit", "-m", "Change "+name)
	made := commitSummary.FindStringSubmatch(summary)
	require.NotNil(f.t, made, summary)
	return made[1]
}

// commitSummary finds the id in what `git commit` prints, which spares a process to ask for it.
var commitSummary = regexp.MustCompile(` ([0-9a-f]{40,64})\] `)

func (f *fixture) script(dir, name, body string) {
	f.write(dir, name, "#!/bin/sh\n"+body+"\n")
	require.NoError(f.t, os.Chmod(filepath.Join(dir, name), 0o755))
}

func (f *fixture) hook(name, body string) { f.script(f.repo.common, "hooks/"+name, body) }

// state is every file of the user's checkout, with its index, HEAD and branches.
func (f *fixture) state() map[string]string {
	state := f.files(f.dir)
	state["(index)"] = f.read(f.repo.gitDir, "index")
	state["(refs)"] = f.git(f.dir, "for-each-ref", heads, "refs/stash") + f.read(f.repo.gitDir, "HEAD")
	return state
}

func (f *fixture) files(dir string) map[string]string {
	files := map[string]string{}
	require.NoError(f.t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return filepath.SkipDir
		case entry.Name() != ".git" && entry.Type().IsRegular():
			files[slashed(dir, path)] = f.read(path, "")
		}
		return nil
	}))
	return files
}

// job plays the engine's part for one task.
type job struct {
	f  *fixture
	id task.ID
	task.Workspace
	// checkpoints counts those taken. As in the engine, each has a label of its own.
	checkpoints int
}

func (f *fixture) plan(id task.ID, baseName string) *job {
	f.t.Helper()
	base, err := f.repo.ResolveBase(f.ctx, baseName)
	require.NoError(f.t, err)
	names, err := BranchNamesIn(f.ctx, f.repo)
	require.NoError(f.t, err)
	branch := names.Free("", id, "Fix it")
	return &job{f: f, id: id, Workspace: task.Workspace{Base: base.Name, BaseCommit: base.Commit, Target: base.Target,
		Branch: branch, Worktree: filepath.Join(f.root, "work 木", string(id), "repo")}}
}

// start makes a task from HEAD, with its worktree.
func (f *fixture) start(id task.ID) *job {
	f.t.Helper()
	j := f.plan(id, "")
	require.Empty(f.t, j.ensure())
	return j
}

func (j *job) ensure() (warnings string) {
	j.f.t.Helper()
	all, err := j.f.repo.Ensure(j.f.ctx, j.id, j.Workspace)
	require.NoError(j.f.t, err)
	return strings.Join(all, "\n")
}

func (j *job) tryEnsure() error {
	_, err := j.f.repo.Ensure(j.f.ctx, j.id, j.Workspace)
	return err
}

func (j *job) write(name, text string)   { j.f.write(j.Worktree, name, text) }
func (j *job) git(args ...string) string { j.f.t.Helper(); return j.f.git(j.Worktree, args...) }
func (j *job) gitDir() string            { return j.f.repo.locate(j.Worktree).gitDir }
func (j *job) remove() error             { return j.f.repo.Remove(j.f.ctx, j.id, j.Workspace) }

func (j *job) checkpoint() Checkpoint {
	j.f.t.Helper()
	j.checkpoints++
	c, err := j.f.repo.Checkpoint(j.f.ctx, j.id, j.Workspace, strconv.Itoa(j.checkpoints))
	require.NoError(j.f.t, err)
	j.Head, j.Checkpoint = c.Head, c.Commit
	j.NoteTakenIn(c.TakenIn...)
	j.TakenInAt = c.Head
	return c
}

func (j *job) changes() task.Changes {
	j.f.t.Helper()
	from, to, err := j.f.repo.Current(j.f.ctx, j.Workspace)
	require.NoError(j.f.t, err)
	changes, err := j.f.repo.Changes(j.f.ctx, from, to)
	require.NoError(j.f.t, err)
	return changes
}

func (j *job) changed() (paths []string) {
	j.f.t.Helper()
	for _, file := range j.changes().Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// tryMerge takes a checkpoint and merges it.
func (j *job) tryMerge() (string, error) {
	j.f.t.Helper()
	landed, err := j.mergeWith(Landing{Checkpoint: j.checkpoint().Commit, Target: j.Target, Message: "Fix it"})
	return landed.Commit, err
}

func (j *job) merge() string {
	j.f.t.Helper()
	commit, err := j.tryMerge()
	require.NoError(j.f.t, err)
	return commit
}

// mergeRefused also checks that the refusal left the user's checkout as it was.
func (j *job) mergeRefused(code task.Code, words string) (files []string) {
	j.f.t.Helper()
	before := j.f.state()
	_, err := j.tryMerge()
	files = refused(j.f.t, err, code, words)
	require.Equal(j.f.t, before, j.f.state())
	return files
}

func refused(t testing.TB, err error, code task.Code, words string) (files []string) {
	t.Helper()
	refusal, ok := errors.AsType[*task.Refusal](err)
	require.True(t, ok, "want a refusal, got %v", err)
	require.Contains(t, refusal.Message, words)
	require.Equal(t, code, refusal.Code)
	return refusal.Files
}

// mergeWith merges this job alone.
func (j *job) mergeWith(l Landing) (Landed, error) {
	landed, _, err := Merge(j.f.ctx, []Merging{{Repo: j.f.repo, Workspace: j.Workspace, Landing: l}})
	if err != nil {
		return Landed{}, err
	}
	return landed[0], nil
}
