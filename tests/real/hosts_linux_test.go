//go:build real

package real_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/convoy/task"
	"drover/tests/model"
)

// refuseTheInternet gives the user a proxy that lets nothing through, and returns the hosts that it was asked for.
func (r *rig) refuseTheInternet() (asked func() []string) {
	var mu sync.Mutex
	var hosts []string
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		hosts = append(hosts, request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	r.t.Cleanup(upstream.Close)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		r.Setenv(name + "=" + upstream.URL)
	}
	r.Setenv("NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1")
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Compact(slices.Sorted(slices.Values(hosts)))
	}
}

// withBackgroundCalls undoes what the profiles do to keep each CLI off the network.
func (r *rig) withBackgroundCalls() {
	r.Env = r.Env.Without("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "COPILOT_OFFLINE", "COPILOT_AUTO_UPDATE", "OPENCODE_DISABLE_*", "PI_OFFLINE", "PI_TELEMETRY")
	r.withOpenCodesCatalog()
	switch r.agent {
	case "claude":
		// Its manual puts a company's proxy here, where it would outrank the sandbox's.
		r.Write(filepath.Join(r.Home, ".claude", "settings.json"), fmt.Sprintf(`{"env":{"http_proxy":%q}}`, r.Env.Get("http_proxy")))
	case "codex":
		r.Write(codexFile(r.Home, ".env"), "http_proxy="+r.Env.Get("http_proxy")+"\n")
		r.Write(codexFile(r.Home, "config.toml"), fmt.Sprintf(`model_provider = "local"
features.enable_request_compression = false
model_providers.local = { name = "local", base_url = "%s/v1", wire_api = "responses", requires_openai_auth = true }
`, r.model.URL))
	case "gemini":
		r.Write(geminiFile(r.Home, "settings.json"), `{"security":{"auth":{"selectedType":"gemini-api-key"}}}`)
	}
}

func TestNoCLIAsksForAHostOfItsOwnInTheModeFull(t *testing.T) {
	require.NoError(t, sandbox.Complete())
	eachCLI(t, func(t *testing.T, r *rig) {
		passed := r.refuseTheInternet()
		r.withBackgroundCalls()
		r.asOrdinaryUser()
		r.Must("permissions", "--unattended-wait", "0s")
		r.Must("project", "add", r.repo)
		r.Must("project", "set", r.repo, "--host", "listed.test")

		ended := r.turn(task.ModeFull, "Look.", r.run("git ls-remote http://listed.test/shop.git; true"), model.Say("Seen."))
		assert.Empty(t, ended.Requests)
		r.require(ended, task.Ready, "")
		assert.Contains(t, passed(), "listed.test", "the CLI's commands use the proxy")
		t.Log("It reached:", passed())
	})
}
