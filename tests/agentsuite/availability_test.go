package agentsuite_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// gated installs a fake whose probes wait for the test, as its other launches do.
func (s *scene) gated(agent task.AgentID) *fakecli.CLI {
	cli := fakecli.Install(s.World, agent)
	launcher := s.script("home/.local/bin/"+filepath.Base(cli.Path), `exec "`+cli.Path+`" gated "$@"`)
	s.Setenv("PATH=" + filepath.Dir(launcher) + ":" + s.Env.Get("PATH"))
	return cli
}

func helpOf(t *testing.T, agent task.AgentID) string {
	adapter, err := registry.All().Find(agent)
	require.NoError(t, err)
	return strings.Join(adapter.Info().Identity, "\n")
}

// passProbe answers a help that is waiting, and then the version.
func passProbe(t *testing.T, cli *fakecli.CLI, help *fakecli.Process, agent task.AgentID) {
	require.Equal(t, []string{"gated", "--help"}, help.Args)
	help.Print(helpOf(t, agent))
	help.Exit(0)
	version := cli.Next()
	require.Equal(t, []string{"gated", "--version"}, version.Args)
	version.Print("99.0.0")
	version.Exit(0)
}

func (s *scene) statusNow(id task.AgentID) task.AgentStatus {
	agents, err := s.Client().Agents(s.Ctx)
	require.NoError(s.T, err)
	for _, agent := range agents {
		if agent.ID == id {
			return agent.Status
		}
	}
	return ""
}

func TestChoosingAnAgentReusesItsResultUntilACheckIsAskedFor(t *testing.T) {
	s := newScene(t, "claude")
	agy := s.gated("agy")
	client := s.Client()
	refused := s.later("run", "--agent", "agy", "--repo", s.repo, "Do it.")
	// The engine's own probe, and then one with the shell's PATH.
	for range 2 {
		help := agy.Next()
		help.Print(helpOf(t, "agy"))
		help.Exit(1)
	}
	s.Refused(refused(), "exited with status 1")
	failed := s.agentNamed("agy")
	assert.NotEqual(t, task.AgentAvailable, failed.Status)
	// A new probe would wait at the gate, and these with it.
	assert.Equal(t, failed, s.agentNamed("agy"))
	s.Refused(s.Drover("run", "--agent", "agy", "--repo", s.repo, "Do it."), failed.Detail)

	require.NoError(t, client.CheckAgents(s.Ctx))
	assert.Equal(t, task.AgentChecking, s.statusNow("agy"))
	passProbe(t, agy, agy.Next(), "agy")
	assert.Equal(t, task.AgentAvailable, s.agentNamed("agy").Status)
}

func TestQuittingWaitsOnNoProbeOrQuestion(t *testing.T) {
	s := newScene(t, "agy")
	claude := s.gated("claude")
	s.Client()
	probe := claude.Next()
	probe.IgnoreTerm()
	listing := s.later("agents", "models", "agy")
	question := s.cli.Next()
	question.IgnoreTerm()
	checked := make(chan error, 1)
	client := s.Client()
	go func() {
		_, err := client.SettledAgent(s.Ctx, "claude")
		checked <- err
	}()

	s.Must("quit")
	assert.Error(t, <-checked, "the probe neither ended nor timed out first")
	assert.NotContains(t, listing().Stderr, "did not answer")
	probe.AwaitEnd()
	question.AwaitEnd()
}

func TestFindingAnAgentInAnAddedFolder(t *testing.T) {
	s := newScene(t, "claude")
	other := s.script("odd place/claude", `exec "`+s.cli.Path+`" "$@"`)
	folder := filepath.Dir(other)
	candidates := func() []string {
		return harness.Decode[[]string](s.World, s.Drover("agents", "find", "claude", "--json"))
	}
	assert.NotContains(t, candidates(), other)

	s.Refused(s.Drover("agents", "folders", "--add", "odd place"), "not a full path")
	assert.Contains(t, s.Must("agents", "folders", "--add", `"`+folder+`/"`), folder+"  (added)")
	s.Must("quit")
	assert.Equal(t, s.cli.Path, candidates()[0])
	assert.Contains(t, candidates(), other)
	started, turn := s.begin()
	assert.Contains(t, filepath.SplitList(turn.Getenv("PATH")), folder)
	s.finish(started, turn)

	assert.NotContains(t, s.Must("agents", "folders", "--remove", folder), folder)
	assert.NotContains(t, candidates(), other)
}

func TestTheLoginShellRunsOnlyOnRequest(t *testing.T) {
	s := newScene(t, "claude")
	tools, ran := filepath.Join(s.Dir, "tools"), filepath.Join(s.Dir, "profile-ran")
	s.Setenv("SHELL=" + s.script("shell", fmt.Sprintf(`touch %q; PATH=%q:$PATH; shift 3; exec /bin/sh -c "$1"`, ran, tools)))
	s.Must("agents")
	assert.NoFileExists(t, ran)
	for _, want := range [][]string{{tools}, {}} {
		added, err := s.Client().ImportShellPath(s.Ctx)
		require.NoError(t, err)
		assert.Equal(t, want, added)
	}
	assert.Contains(t, s.Must("agents", "folders"), tools+"  (added)")
}

func TestSavingSettingsKeepsWhatTheClientLeftOut(t *testing.T) {
	s := newScene(t, "claude")
	client := s.Client()
	saved := func() api.Settings {
		settings, err := client.Settings(s.Ctx)
		require.NoError(t, err)
		return settings
	}
	endpoint := harness.Decode[api.Endpoint](s.World, harness.Result{Stdout: s.Read(s.Data.EndpointFile())})
	put := func(body string) int {
		request, err := http.NewRequestWithContext(s.Ctx, http.MethodPut, fmt.Sprintf("http://127.0.0.1:%d/v1/settings", endpoint.Port), strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+endpoint.Token)
		reply, err := new(http.Transport).RoundTrip(request)
		require.NoError(t, err)
		defer reply.Body.Close()
		return reply.StatusCode
	}

	require.NoError(t, client.SetSettings(s.Ctx, api.Settings{Concurrency: 2, ExtraPath: []string{s.Dir, "", s.Dir}}))
	assert.Equal(t, http.StatusOK, put(`{"concurrency":7}`))
	assert.Equal(t, []string{s.Dir}, saved().ExtraPath)
	assert.Equal(t, http.StatusBadRequest, put(`{"concurrency":1,"extra_path":5}`))
	assert.Equal(t, http.StatusOK, put(`{"extra_path":[]}`))
	assert.Equal(t, 7, saved().Concurrency)
	assert.Empty(t, saved().ExtraPath)
}
