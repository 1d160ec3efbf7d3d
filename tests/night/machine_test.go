//go:build desktop && linux

package night

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

var projects = []string{"api", "billing", "web"}

const check = "node scripts/check.js"

// machine is a user's computer with three projects. Drover has its defaults, so every turn and check is in the sandbox.
type machine struct {
	*harness.World
	t       *testing.T
	players *players
	// desktop is the window's program, and claudeBin the folder of the real Claude Code.
	desktop, claudeBin string
	// notes is where the checks count their runs.
	notes string
	// ids holds each job's task, by its title.
	ids map[string]task.ID
}

func newMachine(t *testing.T) *machine {
	require.NoError(t, sandbox.Complete())
	// Before the world, whose patience a first build or download could outlast.
	m := &machine{t: t, ids: map[string]task.ID{}, desktop: harness.Desktop(t, "drover/cmd/drover-desktop")}
	m.claudeBin = harness.InstallNPM(t, "@anthropic-ai/claude-code@"+availability.Certified("claude")[0])
	codexBin := harness.InstallNPM(t, "@openai/codex@"+availability.Certified("codex")[0])

	m.World = harness.NewUser(t)
	m.notes = filepath.Join(m.Dir, "notes")
	m.Write(filepath.Join(m.notes, "checks"), "")
	m.Env = m.Env.Without("DROVER_SANDBOX")
	m.Setenv("NIGHT_NOTES="+m.notes, "PATH="+m.Bin+":"+codexBin+":"+os.Getenv("PATH"))
	// As the user's own proxy, this stands for every host that the sandbox lets through.
	internet := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(internet.Close)
	m.Setenv("HTTP_PROXY="+internet.URL, "HTTPS_PROXY="+internet.URL, "NO_PROXY=127.0.0.1")

	m.players = startPlayers(m.World)
	m.connectRealCLIs()
	for _, name := range projects {
		m.makeRepository(name)
	}
	return m
}

func (m *machine) connectRealCLIs() {
	m.Setenv("ANTHROPIC_BASE_URL="+m.players.serveModel(claudeShell), "ANTHROPIC_API_KEY=dummy-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CODEX_API_KEY=dummy-key")
	m.Write(filepath.Join(m.Home, ".codex", "config.toml"), fmt.Sprintf(`model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, enable_request_compression = false }
model_providers.local = { name = "local", base_url = "%s/v1", wire_api = "responses", requires_openai_auth = true }
`, m.players.serveModel(codexShell)))
}

func (m *machine) repo(name string) string   { return filepath.Join(m.Home, "code", name) }
func (m *machine) remote(name string) string { return filepath.Join(m.Dir, "remotes", name+".git") }

// makeRepository makes one with a remote, a second branch, and work of the user's that is not committed.
func (m *machine) makeRepository(name string) {
	repo := m.repo(name)
	require.NoError(m.t, os.CopyFS(repo, os.DirFS(filepath.Join("testdata", "project"))))
	m.Write(filepath.Join(repo, "README.md"), "# "+name+"\n")
	m.Git(m.Dir, "init", "--bare", m.remote(name))
	m.Git(repo, "init")
	m.Git(repo, "add", ".")
	m.Git(repo, "commit", "-m", "Release 3.4")
	m.Git(repo, "remote", "add", "origin", m.remote(name))
	m.Git(repo, "push", "--set-upstream", "origin", "main")
	m.Git(repo, "branch", "experiment")
	m.Write(filepath.Join(repo, "README.md"), "# "+name+"\n\nHalf a sentence\n")
	m.Write(filepath.Join(repo, "ideas.txt"), "Not in Git yet.\n")
}

// belongings describes all that is the user's: branches, checkouts and remotes.
func (m *machine) belongings() string {
	var text strings.Builder
	for _, name := range projects {
		repo := m.repo(name)
		for ref := range strings.SplitSeq(m.Git(repo, "for-each-ref", "refs/heads", "refs/remotes", "refs/tags", "refs/stash"), "\n") {
			if !strings.Contains(ref, "\trefs/heads/drover/") {
				fmt.Fprintln(&text, name, ref)
			}
		}
		fmt.Fprintln(&text, m.Git(repo, "status", "--porcelain", "--branch", "--ignored"))
		fmt.Fprintln(&text, m.Git(repo, "diff", "HEAD"))
		fmt.Fprintln(&text, m.Read(repo, "ideas.txt"), m.Git(m.remote(name), "for-each-ref"))
	}
	return text.String()
}

// effort counts the turns and the runs of the checks so far, as the agents and the checks themselves noted them.
type effort struct{ turns, checks int }

func (m *machine) effort() effort {
	return effort{turns: m.players.turns(), checks: strings.Count(m.Read(m.notes, "checks"), "\n")}
}

func (m *machine) digest() api.Digest {
	return harness.Decode[api.Digest](m.World, m.Drover("digest", "--json"))
}

func (m *machine) tasks() []api.Task {
	return harness.Decode[[]api.Task](m.World, m.Drover("list", "--json"))
}
