//go:build real

// Package team_test takes tasks through repositories that use the real husky,
// lint-staged, prettier, pre-commit and git-crypt. The agent is a fake CLI.
package team_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// team is a world with one repository, its remote, and a fake CLI.
type team struct {
	*harness.World
	cli          *fakecli.CLI
	repo, origin string
}

func newTeam(t *testing.T) team {
	t.Parallel()
	w := harness.New(t)
	m := team{World: w, cli: fakecli.Install(w, "claude"), repo: w.Repo("shop"), origin: filepath.Join(w.Dir, "origin.git")}
	w.Git(w.Dir, "init", "--bare", m.origin)
	w.Git(m.repo, "remote", "add", "origin", m.origin)
	return m
}

// commit commits files, given as names and contents, with no hook.
func (m team) commit(files ...string) {
	for i := 0; i < len(files); i += 2 {
		m.Write(filepath.Join(m.repo, files[i]), files[i+1])
	}
	m.Git(m.repo, "add", "-A")
	m.Git(m.repo, "commit", "--no-verify", "-m", "By hand")
}

// run runs a program in the checkout.
func (m team) run(program string, args ...string) {
	m.T.Helper()
	cmd := m.Command(program, args...)
	cmd.Dir = m.repo
	result := m.Finish(cmd)
	require.Zero(m.T, result.Code, result.Stdout+result.Stderr)
}

// ready returns a ready task that has written one file.
func (m team) ready(name, content string, flags ...string) api.Task {
	m.T.Helper()
	t := m.Start("claude", m.repo, "Change "+name, flags...)
	turn := m.cli.Turn()
	turn.Write(name, content)
	turn.Finish("Done.")
	return m.Settled(t.ID, task.Ready, "")
}

// do runs a command on a task that must succeed, and returns all that it printed.
func (m team) do(t api.Task, args ...string) string {
	m.T.Helper()
	result := m.Drover(append(args, string(t.ID))...)
	require.Zero(m.T, result.Code, result.Stderr)
	return result.Stderr + result.Stdout
}
