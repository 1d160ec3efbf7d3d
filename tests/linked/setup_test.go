// Package linked_test runs tasks that span several projects.
package linked_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// pair is a world with the repositories api and web, and one fake CLI.
type pair struct {
	*harness.World
	cli      *fakecli.CLI
	api, web string
}

func newPair(t *testing.T) pair {
	t.Parallel()
	w := harness.New(t)
	return pair{World: w, cli: fakecli.Install(w, "claude"), api: w.Repo("api"), web: w.Repo("web")}
}

// start returns a linked task's id, and its agent in mid-turn.
func (p pair) start(flags ...string) (string, *fakecli.Turn) {
	started := p.Start("claude", p.api, "Add a field", append(flags, "--linked", "--repo", p.web)...)
	return string(started.ID), p.cli.Turn()
}

// ready runs a linked task that changes a.txt in both projects.
func (p pair) ready() (id string, settled api.Task) {
	id, turn := p.start()
	turn.Write("api/a.txt", "served\n")
	turn.Write("web/a.txt", "shown\n")
	return id, p.finish(id, turn, task.Ready)
}

func (p pair) finish(id string, turn *fakecli.Turn, want task.State) api.Task {
	p.T.Helper()
	turn.Finish("Done.")
	settled := p.Wait(task.ID(id))
	require.Equal(p.T, want, settled.State, settled.Detail)
	return settled
}

// refused runs a command that must fail with a status, and say why.
func (p pair) refused(status int, why string, args ...string) {
	p.T.Helper()
	result := p.Drover(args...)
	assert.Equal(p.T, status, result.Code, result.Stderr)
	assert.Contains(p.T, result.Stderr, why)
}

// commits counts those on main in api and in web.
func (p pair) commits() [2]string {
	return [2]string{p.Git(p.api, "rev-list", "--count", "main"), p.Git(p.web, "rev-list", "--count", "main")}
}

func (p pair) commit(repo, name, content string) {
	p.Write(filepath.Join(repo, name), content)
	p.Git(repo, "add", name)
	p.Git(repo, "commit", "-m", "By hand")
}

func (p pair) hook(repo, name, script string) (remove func()) {
	path := filepath.Join(repo, ".git", "hooks", name)
	p.Write(path, "#!/bin/sh\n"+script+"\n")
	require.NoError(p.T, os.Chmod(path, 0o700))
	return func() { require.NoError(p.T, os.Remove(path)) }
}
