// Package landing_test takes tasks from their verdict to their target, with
// real Git and a fake CLI. Pull requests are tested in tests/real.
package landing_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// yard is a world with one repository and one fake CLI.
type yard struct {
	*harness.World
	cli  *fakecli.CLI
	repo string
}

func newYard(t *testing.T) yard {
	t.Parallel()
	w := harness.New(t)
	return yard{w, fakecli.Install(w, "claude"), w.Repo("project")}
}

// ready returns the id and the worktree of a ready task that has written one file.
func (y yard) ready(name, content string, flags ...string) (id, worktree string) {
	y.T.Helper()
	t := y.Start("claude", y.repo, "Change "+name, flags...)
	turn := y.cli.Turn()
	turn.Write(name, content)
	turn.Finish("Done.")
	y.settled(string(t.ID), task.Ready, "")
	return string(t.ID), t.Worktree
}

func (y yard) settled(id string, state task.State, reason task.Reason) api.Task {
	y.T.Helper()
	return y.Settled(task.ID(id), state, reason)
}

// commit commits a file in a checkout, and returns the commit.
func (y yard) commit(dir, name, content string) string {
	y.Write(filepath.Join(dir, name), content)
	y.Git(dir, "add", "--", name)
	y.Git(dir, "commit", "-m", "By hand: "+name)
	return y.Git(dir, "rev-parse", "HEAD")
}

func (y yard) subjects() string { return y.Git(y.repo, "log", "--first-parent", "--format=%s", "main") }

// fails runs a command that must exit with code, say why, and leave main where it is.
func (y yard) fails(code int, why string, args ...string) {
	y.T.Helper()
	before := y.Git(y.repo, "rev-parse", "main")
	result := y.Drover(args...)
	assert.Equal(y.T, code, result.Code, result.Stderr)
	assert.Contains(y.T, result.Stderr+result.Stdout, why)
	assert.Equal(y.T, before, y.Git(y.repo, "rev-parse", "main"))
}

func (y yard) outlook(id string, met func(task.Outlook) bool) task.Outlook {
	y.T.Helper()
	return *y.Await(task.ID(id), func(t api.Task) bool { return t.Outlook != nil && met(*t.Outlook) }).Outlook
}
