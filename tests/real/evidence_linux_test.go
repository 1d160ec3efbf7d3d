//go:build real

package real_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
)

func TestAConfinedAgentGathersEvidenceOverMCP(t *testing.T) {
	r := newRig(t, claude)
	users := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "The user's own") })
	site := httptest.NewServer(users)
	defer site.Close()
	other := httptest.NewServer(users)
	defer other.Close()
	// The agent's server takes the same port as one of the user's.
	port := site.Listener.Addr().(*net.TCPAddr).Port
	serve := fmt.Sprintf(`setsid node -e 'http.createServer((q, a) => a.end("<!doctype html><h1>Twelve sheep</h1>")).listen(%d)' >/dev/null 2>&1 &
until curl -s %s; do sleep 0.1; done`, port, site.URL)
	outside := filepath.Join(r.repo, "outside.txt")
	r.asOrdinaryUser()
	use := func(tool string, args ...string) model.Step { return model.UseMCP(agents.BridgeServer, tool, args...) }
	done := r.Wait(r.start(task.ModeFull, "Look at it.", func(api.Task) []model.Step {
		return []model.Step{
			use("run_check"), r.run(serve), use("browser_open", "url", site.URL), use("browser_screenshot"), use("browser_open", "url", other.URL), model.Say("Seen."),
		}
	}, "--check", "touch "+outside+" || echo kept in").ID)
	r.require(done, task.Ready, "")

	requests := r.model.Requests()
	require.Len(t, requests, 6)
	assert.Contains(t, requests[1].Result(), "kept in", "the requested check is confined")
	assert.NoFileExists(t, outside)
	assert.Contains(t, requests[3].Result(), "Twelve sheep")
	assert.True(t, requests[4].Mentions("iVBORw0KGgo"), "the model is shown the PNG")
	assert.Contains(t, requests[5].Result(), "No server of this task")
	assert.Contains(t, r.Must("log", string(done.ID)), fmt.Sprintf("Port %d is in use on this computer", port))
}
