package agentsuite_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

// offline puts stand-ins ahead of every program that could reach a maker, and
// keeps the user's own agents off the PATH.
func (s *scene) offline() {
	s.Setenv("PATH=" + s.Bin + ":/usr/bin:/bin")
	for _, tool := range []string{"curl", "npm", "brew", "bun"} {
		s.script("bin/"+tool, `echo "`+tool+` has no network here" >&2; exit 6`)
	}
}

// standIn returns the body of a script that passes an agent's check.
func (s *scene) standIn(id task.AgentID, version string) string {
	adapter, err := registry.All().Find(id)
	require.NoError(s.T, err)
	return fmt.Sprintf(`if [ "$1" = --version ]; then echo %s; else echo '%s'; fi`, version, strings.Join(adapter.Info().Identity, " "))
}

func TestInstallRunsTheShownCommandOnlyOnceConfirmed(t *testing.T) {
	s := newScene(t, "claude")
	s.offline()
	asked := s.Drover("agents", "install", "pi")
	assert.Equal(t, 2, asked.Code)
	assert.Contains(t, asked.Stderr, "curl -fsSL https://pi.dev/install.sh | sh\n")
	_, err := s.Client().Install(s.Ctx, "pi", task.InstallPlan{Command: "touch elsewhere"})
	require.ErrorContains(t, err, "read the plan again")
	_, err = s.Client().Installation(s.Ctx, "pi", -1)
	require.ErrorContains(t, err, "has not been installed")
	s.Refused(s.Drover("agents", "install", "practice"), "no installer")
	s.Refused(s.Drover("agents", "install", "claude", "--yes"), "installed already")

	failed := s.Drover("agents", "install", "pi", "--yes")
	assert.Equal(t, 1, failed.Code)
	assert.Regexp(t, `(?s)curl has no network here.*Read its output`, failed.Stderr)

	release := s.script("release", s.standIn("pi", "9.0.0"))
	s.script("bin/curl", `echo 'echo Fetching Pi; mkdir -p ~/.local/bin; cp `+release+` ~/.local/bin/pi'`)
	done := s.Drover("agents", "install", "pi", "--yes")
	assert.Equal(t, "Pi 9.0.0 is installed.\n", done.Stdout, done.Stderr)
	assert.Contains(t, done.Stderr, "Fetching Pi\n")
	assert.Equal(t, task.AgentAvailable, s.agentNamed("pi").Status)
}

func TestUpdateFollowsTheWayThatTheCopyWasInstalled(t *testing.T) {
	s := newScene(t, "claude")
	s.offline()
	place := func(file string) {
		launcher := filepath.Join(s.Dir, "links", strings.ReplaceAll(file, "/", "-"))
		require.NoError(t, os.MkdirAll(filepath.Dir(launcher), 0o700))
		require.NoError(t, os.Symlink(s.script(file, s.standIn("gemini", "0.0.1")), launcher))
		require.NoError(t, s.Client().SetAgentPath(s.Ctx, "gemini", api.AgentPath{Path: launcher}))
	}
	for file, want := range map[string]string{
		"brew/Cellar/gemini-cli/1/libexec/lib/node_modules/@google/gemini-cli/cli.js": "brew upgrade gemini-cli\n",
		"home/.bun/install/global/node_modules/@google/gemini-cli/cli.js":             "bun add -g @google/gemini-cli@latest\n",
		"opt/gemini": "cannot tell how",
	} {
		place(file)
		result := s.Drover("agents", "update", "gemini", "--dry-run")
		assert.Contains(t, result.Stdout+result.Stderr, want)
	}
	assert.Equal(t, s.cli.Path+" update", harness.Decode[task.InstallPlan](s.World, s.Drover("agents", "update", "claude", "--dry-run", "--json")).Command)

	place("it's $HOME/lib/node_modules/@google/gemini-cli/cli.js")
	assert.Contains(t, s.Drover("agents", "update", "gemini", "--yes").Stderr, "status 6")
	s.script("bin/npm", `cp `+s.script("release", s.standIn("gemini", "9.0.0"))+` "$4/lib/node_modules/${5%@latest}/cli.js"`)
	assert.Contains(t, s.Must("agents", "update", "gemini", "--yes"), "updated from 0.0.1 to 9.0.0")
}

func TestAnUpdateAndATurnNeverOverlap(t *testing.T) {
	s := newScene(t, "claude")
	s.offline()
	running, turn := s.begin()
	assert.Contains(t, s.Drover("agents", "update", "claude", "--yes").Stderr, "is working on task "+string(running.ID))
	s.finish(running, turn)

	wait := s.later("agents", "update", "claude", "--yes")
	updater := s.cli.Next()
	require.Equal(t, []string{"update"}, updater.Args)
	updater.Print("Halfway there")
	client := s.Client()
	state, err := client.Installation(s.Ctx, "claude", 0)
	require.NoError(t, err)
	assert.Equal(t, task.Installation{Plan: state.Plan, Outcome: task.OutcomeRunning, Output: "Halfway there\n"}, state)

	started := s.later("run", "--json", "--agent", "claude", "--repo", s.repo, "Do it.")
	s.Refused(s.Drover("agents", "update", "claude", "--yes"), "being installed already")
	s.cli.SetVersion("9.0.0")
	require.NoError(t, client.StopInstall(s.Ctx, "claude"))
	updater.AwaitEnd()
	assert.Contains(t, wait().Stderr, "stopped before it had finished")
	s.cli.Turn().Finish("Done.")
	detail, err := client.Task(s.Ctx, harness.Decode[api.Task](s.World, started()).ID)
	require.NoError(t, err)
	assert.Equal(t, "9.0.0", detail.History[0].Version, "the task waited for the check after the update")
}

func archiveOf(t *testing.T, name, script string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	script = "#!/bin/sh\n" + script + "\n"
	require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(script))}))
	_, err := archive.Write([]byte(script))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	require.NoError(t, zipped.Close())
	return packed.Bytes()
}

func TestADownloadReplacesTheProgramOnlyAfterItsChecksumMatches(t *testing.T) {
	s := newScene(t, "agy")
	s.offline()
	type release struct {
		served, published []byte
		cut               bool
	}
	var current atomic.Pointer[release]
	maker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch now := current.Load(); {
		case now.served == nil:
			http.NotFound(w, r)
		case strings.HasSuffix(r.URL.Path, ".json"):
			fmt.Fprintf(w, `{"version": "9.0.0", "url": "http://%s/agy.tar.gz", "sha512": "%X"}`, r.Host, sha512.Sum512(now.published))
		case now.cut:
			w.Header().Set("Content-Length", fmt.Sprint(len(now.served)))
			_, _ = w.Write(now.served[:len(now.served)/2])
		default:
			_, _ = w.Write(now.served)
		}
	}))
	t.Cleanup(maker.Close)
	s.Setenv("DROVER_AGY_MANIFESTS=" + maker.URL)
	require.Contains(t, s.Must("agents", "update", "agy", "--dry-run"), maker.URL+"/")

	ran := filepath.Join(s.Dir, "ran")
	good := archiveOf(t, "antigravity", s.standIn("agy", "9.0.0"))
	stranger, empty := archiveOf(t, "antigravity", "echo hello"), archiveOf(t, "../README", "")
	old, err := os.Open(s.cli.Path)
	require.NoError(t, err)
	defer old.Close()
	before, err := old.Stat()
	require.NoError(t, err)
	for says, bad := range map[string]release{
		"SHA-512 is not the published one": {served: archiveOf(t, "antigravity", "touch "+ran), published: good},
		"broke off":                        {served: good, published: good, cut: true},
		"does not answer --help":           {served: stranger, published: stranger},
		"no file called antigravity":       {served: empty, published: empty},
		"404":                              {},
	} {
		current.Store(&bad)
		result := s.Drover("agents", "update", "agy", "--yes")
		assert.Equal(t, 1, result.Code)
		assert.Regexp(t, "Nothing was changed.*"+says, result.Stderr)
		now, err := os.Stat(s.cli.Path)
		require.NoError(t, err)
		assert.True(t, os.SameFile(before, now), says)
	}
	assert.NoFileExists(t, ran)

	current.Store(&release{served: good, published: good})
	assert.Contains(t, s.Must("agents", "update", "agy", "--yes"), "updated from 1.1.15 to 9.0.0")
	after, err := old.Stat()
	require.NoError(t, err)
	assert.Equal(t, before.Size(), after.Size(), "the old file was never written to")
	left, _ := filepath.Glob(filepath.Join(s.Bin, ".drover-*"))
	assert.Empty(t, left)

	require.NoError(t, os.Remove(s.cli.Path))
	assert.Contains(t, s.Must("agents", "install", "agy", "--yes"), "9.0.0 is installed")
	assert.Equal(t, filepath.Join(s.Home, ".local", "bin", "agy"), s.agentNamed("agy").Path)
}
