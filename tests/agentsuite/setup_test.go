// Package agentsuite_test drives everything around an agent through the real
// binaries: discovery, custom agents, accounts, models, usage and the terminal.
package agentsuite_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// scene is a world with one fake CLI and one repository. Its engine starts with the first command.
type scene struct {
	*harness.World
	agent task.AgentID
	cli   *fakecli.CLI
	repo  string
}

func newScene(t *testing.T, agent task.AgentID) *scene {
	t.Helper()
	t.Parallel()
	w := harness.New(t)
	return &scene{World: w, agent: agent, cli: fakecli.Install(w, agent), repo: w.Repo("project")}
}

// begin starts a task, and returns it with its running turn.
func (s *scene) begin(flags ...string) (api.Task, *fakecli.Turn) {
	s.T.Helper()
	return s.Start(s.agent, s.repo, "Do it.", flags...), s.cli.Turn()
}

// ready runs a task to a good end.
func (s *scene) ready(flags ...string) api.Task {
	s.T.Helper()
	t, turn := s.begin(flags...)
	return s.finish(t, turn)
}

func (s *scene) finish(t api.Task, turn *fakecli.Turn) api.Task {
	s.T.Helper()
	turn.Finish("Done.")
	t = s.Wait(t.ID)
	require.Equal(s.T, task.Ready, t.State, t.Detail)
	return t
}

// resume continues a task, and returns the running turn.
func (s *scene) resume(t api.Task, flags ...string) *fakecli.Turn {
	s.T.Helper()
	s.Must(append([]string{"continue", "--detach", string(t.ID), "Go on."}, flags...)...)
	return s.cli.Turn()
}

// later runs a drover command in the background, and returns a way to wait for it.
func (s *scene) later(args ...string) func() harness.Result {
	s.T.Helper()
	var stdout, stderr strings.Builder
	cmd := s.Command(s.Program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(s.T, cmd.Start())
	return func() harness.Result {
		_ = cmd.Wait()
		return harness.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

// script writes a shell script, and returns its path.
func (s *scene) script(path, body string) string {
	s.T.Helper()
	if runtime.GOOS == "windows" {
		s.T.Skip("needs sh")
	}
	path = filepath.Join(s.Dir, path)
	// Through a child: a file that this process has open for writing while
	// another test forks cannot be run.
	s.Write(path+".text", "#!/bin/sh\n"+body+"\n")
	require.Zero(s.T, s.Finish(s.Command("cp", path+".text", path)).Code)
	require.NoError(s.T, os.Chmod(path, 0o700))
	return path
}

func (s *scene) agentNamed(id task.AgentID) api.Agent {
	s.T.Helper()
	agent, err := s.Client().SettledAgent(s.Ctx, id)
	require.NoError(s.T, err)
	return agent
}
