// Package projects_test drives a project's settings and commands through the
// drover command, with real Git, a real shell and a fake CLI.
package projects_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// shop is a world with one repository, a fake agent, and a second fake that
// stands for any program which a project's command starts.
type shop struct {
	*harness.World
	agent, tool *fakecli.CLI
	repo        string
}

func newShop(t *testing.T) shop {
	t.Parallel()
	w := harness.New(t)
	return shop{World: w, agent: fakecli.Install(w, "claude"), tool: fakecli.Install(w, "agy"), repo: w.Repo("shop")}
}

// toolCommand starts the second fake.
const toolCommand = "agy work"

func (s shop) set(flags ...string) { s.Must(append([]string{"project", "set", s.repo}, flags...)...) }

// commit writes pairs of names and contents in the user's checkout, and commits them.
func (s shop) commit(files ...string) {
	s.place(files...)
	s.Git(s.repo, "add", ".")
	s.Git(s.repo, "commit", "-m", "More")
}

func (s shop) place(files ...string) {
	for i := 0; i < len(files); i += 2 {
		s.Write(filepath.Join(s.repo, files[i]), files[i+1])
	}
}

func (s shop) start(flags ...string) task.ID {
	return s.Start("claude", s.repo, "Change a.txt", flags...).ID
}

// work plays one valid turn that writes a.txt.
func (s shop) work(content string) *fakecli.Turn {
	turn := s.agent.Turn()
	turn.Write("a.txt", content)
	turn.Finish("Done.")
	return turn
}

func (s shop) ready(flags ...string) api.Task {
	s.T.Helper()
	id := s.start(flags...)
	s.work("new\n")
	return s.Settled(id, task.Ready, "")
}

func (s shop) on(id task.ID, command ...string) harness.Result {
	return s.Drover(append(command, string(id))...)
}

func (s shop) do(id task.ID, command ...string) string {
	s.T.Helper()
	return s.Must(append(command, string(id))...)
}

func (s shop) resume(id task.ID) { s.Must("continue", "--detach", string(id), "Go on") }

func (s shop) commands(id task.ID) api.Commands {
	return harness.Decode[api.Commands](s.World, s.on(id, "checks", "show", "--json"))
}

func (s shop) warnings(id task.ID) string {
	detail := harness.Decode[api.TaskDetail](s.World, s.on(id, "show", "--json"))
	return strings.Join(detail.History[detail.Attempts-1].Warnings, "\n")
}

// awaitOutput returns once what Drover has run for a task meets a condition.
func (s shop) awaitOutput(id task.ID, met func(api.Commands) bool) {
	client := s.Client()
	s.Await(id, func(api.Task) bool {
		commands, err := client.CommandOutput(s.Ctx, id)
		require.NoError(s.T, err)
		return met(commands)
	})
}

func (s shop) remove(path ...string) { require.NoError(s.T, os.RemoveAll(filepath.Join(path...))) }
