//go:build unix

// Package environment_test follows a task's environment through the drover command:
// from one shell to another, across restarts, and into its checks.
package environment_test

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

// These are made up.
const password, otherPassword = "first-pw-91c4", "second-pw-77aa"

// shop is a world with one repository and a fake agent.
type shop struct {
	*harness.World
	agent *fakecli.CLI
	repo  string
}

func newShop(t *testing.T) shop {
	t.Parallel()
	w := harness.New(t)
	return shop{World: w, agent: fakecli.Install(w, "claude"), repo: w.Repo("shop")}
}

// shell returns the shop as seen from a shell with further variables.
func (s shop) shell(pairs ...string) shop {
	other := *s.World
	other.Setenv(pairs...)
	s.World = &other
	return s
}

func (s shop) start(flags ...string) task.ID { return s.Start("claude", s.repo, "Work", flags...).ID }

// startInWindow starts a task as the window does.
func (s shop) startInWindow(checks ...string) task.ID {
	started, err := s.Client().CreateTask(s.Ctx, api.NewTask{Options: task.Options{Agent: "claude"}, Repo: s.repo, Prompt: "Work", Checks: checks})
	require.NoError(s.T, err)
	return started.ID
}

// work plays a valid turn of a task, and returns once that is ready.
func (s shop) work(id task.ID) *fakecli.Turn {
	s.T.Helper()
	turn := s.agent.Turn()
	turn.Write(string(id)+".txt", "new\n")
	turn.Finish("Done.")
	s.Settled(id, task.Ready, "")
	return turn
}

// commit writes pairs of names and contents in the checkout, and commits them.
func (s shop) commit(files ...string) {
	for i := 0; i < len(files); i += 2 {
		s.Write(filepath.Join(s.repo, files[i]), files[i+1])
	}
	s.Git(s.repo, "add", ".")
	s.Git(s.repo, "commit", "-m", "More")
}

// sh runs a command in the checkout.
func (s shop) sh(command string) {
	cmd := s.Command("/bin/sh", "-ec", command)
	cmd.Dir = s.repo
	result := s.Finish(cmd)
	require.Zero(s.T, result.Code, result.Stderr)
}
