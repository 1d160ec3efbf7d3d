package worktree

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

type runnerFunc func(Command) (int, error)

func (f runnerFunc) Run(_ context.Context, c Command) (int, error) { return f(c) }

func TestOpenRefusals(t *testing.T) {
	f := newFixture(t)
	open := func(r Runner, path string) error {
		_, err := New(r).Open(f.ctx, path)
		return err
	}
	f.write(f.root, "plain/file", "")
	f.git(f.root, "init", "-q", "empty")
	refused(t, open(f.runner, filepath.Join(f.root, "nowhere")), task.CodeNotFound, "no folder")
	refused(t, open(f.runner, filepath.Join(f.root, "plain")), task.CodeInvalid, "not a Git repository")
	refused(t, open(f.runner, filepath.Join(f.root, "plain", "file")), task.CodeInvalid, "is a file")
	refused(t, open(f.runner, filepath.Join(f.root, "empty")), task.CodeInvalid, "no commits yet")
	refused(t, open(runnerFunc(func(c Command) (int, error) {
		c.Env = append(c.Env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
		return f.runner.Run(f.ctx, c)
	}), f.dir), task.CodeInvalid, "safe.directory")
	refused(t, open(runnerFunc(func(Command) (int, error) { return -1, exec.ErrNotFound }), f.dir), task.CodeInvalid, "Install Git")
	refused(t, open(runnerFunc(func(c Command) (int, error) {
		_, err := io.WriteString(c.Stdout, "git version 2.34.1\n")
		return 0, err
	}), f.dir), task.CodeInvalid, "found 2.34")
}

func TestOpenFindsTheTop(t *testing.T) {
	f := newFixture(t)
	top := f.dir
	f.write(top, "sub/deep/x", "")
	require.NoError(t, os.Symlink(top, filepath.Join(f.root, "link")))
	for _, path := range []string{filepath.Join(top, "sub", "deep"), filepath.Join(top, ".git", "refs"), filepath.Join(f.root, "link", "sub")} {
		f.open(path)
		assert.Equal(t, top, f.repo.Path())
	}
}

func TestInitNeedsNoIdentity(t *testing.T) {
	f := newHome(t)
	f.write(f.root, ".gitconfig", "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[init]\ndefaultBranch = trunk\n")
	dir := filepath.Join(f.root, "sample")
	files := fstest.MapFS{"src/main.go": {Data: []byte("package main\n")}}
	f.write(dir, "src/main.go", "pack") // a copy cut short
	_, err := f.engine.Init(f.ctx, dir, files)
	require.NoError(t, err)
	f.open(dir)
	assert.Equal(t, "package main", f.git(dir, "show", "main:src/main.go"))

	j := f.start("t1")
	j.write("src/main.go", "package better\n")
	commit := j.merge()

	_, err = f.engine.Init(f.ctx, dir, files)
	require.NoError(t, err)
	assert.Equal(t, commit, f.git(dir, "rev-parse", "main"))
	assert.Equal(t, "package better\n", f.read(dir, "src/main.go"))
}

func TestResolveBase(t *testing.T) {
	f := newFixture(t)
	first := f.git(f.dir, "rev-parse", "HEAD")
	f.git(f.dir, "branch", "team/remote-only")
	f.git(f.dir, "tag", "-am", "One", "v1")
	origin := f.clone()
	theirs := f.commit(origin, "theirs", "x")
	f.git(f.dir, "fetch", "-q")
	f.commit(f.dir, "one", "x")
	ours := f.commit(f.dir, "two", "x")
	f.git(f.dir, "tag", "main", first)

	main := Base{Name: "main", Commit: ours, Subject: "Change two", Target: "main", Local: true, Note: "main is 2 commits ahead of and 1 commit behind origin/main.", Behind: 1}
	for name, want := range map[string]Base{
		"": main, "HEAD": main, " main\r\n": main, "refs/heads/main": main,
		"team/remote-only": {Name: "team/remote-only", Commit: first, Subject: "Change a.txt", Target: "team/remote-only"},
		"origin/main":      {Name: "origin/main", Commit: theirs, Subject: "Change theirs"},
		"v1":               {Name: "v1", Commit: first, Subject: "Change a.txt"},
		first[:9]:          {Name: first[:9], Commit: first, Subject: "Change a.txt"},
		"HEAD~2":           {Name: "HEAD~2", Commit: first, Subject: "Change a.txt"},
	} {
		got, err := f.repo.ResolveBase(f.ctx, name)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
	for _, name := range []string{"nope", "team", "--all", "ma*", "^main", "HEAD:a.txt", "HEAD@{99}", "v1..main", "a\x00b"} {
		_, err := f.repo.ResolveBase(f.ctx, name)
		refused(t, err, task.CodeInvalid, "no branch, tag or commit")
	}

	f.git(f.dir, "remote", "add", "fork", origin)
	f.git(f.dir, "fetch", "-q", "--no-tags", "fork")
	_, err := f.repo.ResolveBase(f.ctx, "team/remote-only")
	refused(t, err, task.CodeInvalid, "Several remotes")
	f.git(f.dir, "config", "checkout.defaultRemote", "origin")
	assert.Equal(t, first, f.plan("t1", "team/remote-only").BaseCommit)
}

func TestBranches(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			f := newFixture(t, "--object-format="+format)
			f.clone()
			f.git(f.dir, "branch", "a-Main-fix")
			f.git(f.dir, "pack-refs", "--all")
			f.git(f.dir, "branch", "drover/t1/main")
			processes := 0
			f.runner.before = func(Command) { processes++ }

			found, err := f.repo.Branches(f.ctx, "MAIN", 0)
			require.NoError(t, err)
			assert.Equal(t, []string{"main", "a-Main-fix", "origin/main", "drover/t1/main"}, found)
			found, err = f.repo.Branches(f.ctx, "", 2)
			require.NoError(t, err)
			assert.Equal(t, []string{"a-Main-fix", "main"}, found)
			assert.Equal(t, format == "sha1" && !f.usesReftable(), processes == 0)
		})
	}
}

func TestFreeBranch(t *testing.T) {
	f := newFixture(t)
	free := func(title string) string {
		names, err := BranchNamesIn(f.ctx, f.repo)
		require.NoError(t, err)
		name := names.Free("", "t1", title)
		f.git(f.dir, "branch", name)
		defer f.git(f.dir, "branch", "-D", name)
		return name
	}
	for title, want := range map[string]string{
		"Réparer the Café!": "reparer-the-cafe", "設計 メモ": "task", "": "task", "--force ..@{x}.lock": "force-x-lock", "NUL": "nul-task",
		strings.Repeat("word ", 99): strings.Repeat("word-", 7) + "word",
	} {
		assert.Equal(t, "drover/t1/"+want, free(title))
	}
	for _, taken := range []string{"drover", "Drover/other", "drover/t1", "drover/t1/FIX", "drover/t1/fix", "drover/t1/fix/more"} {
		f.git(f.dir, "branch", taken)
		assert.Equal(t, "drover-2/t1/fix", free("Fix"), taken)
		f.git(f.dir, "branch", "-D", taken)
	}
}
