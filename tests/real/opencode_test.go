//go:build real

package real_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	opencodecli "drover/agents/opencode"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
)

var opencode = profile{
	agent: "opencode", pkg: "opencode-ai", version: "1.19.5", slowStart: true,
	connect: func(r *rig) {
		// It would ask npm for its plugin library.
		r.Setenv("OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
		opencodeRules(r, `{}`)
		r.Setenv(shortLivedBun...)
		emptyCatalog := filepath.Join(r.Bin, "catalog.json")
		r.Write(emptyCatalog, `{}`)
		r.Setenv(opencodeCatalog + "=" + emptyCatalog)
	},
	write: func(path, content string) model.Step {
		return model.Use("write", "filePath", path, "content", content)
	},
	run:           func(command string) model.Step { return model.Use("bash", "command", command) },
	allowCommands: func(*rig) {},
	forbidden: func(r *rig) model.Step {
		opencodeRules(r, `{"bash":"ask"}`)
		return model.Use("bash", "command", "touch made.txt")
	},
	account: func(r *rig, home string) {
		r.withOpenCodesCatalog()
		r.Write(opencodeSettings(home), fmt.Sprintf(`{"provider":{"anthropic":{"options":{"baseURL":"%s/v1"}}}}`, r.model.URL))
	},
}

func init() { profiles = append(profiles, opencode) }

// opencodeCatalog replaces the CLI's own list of every provider's models, which takes
// half of a start to read. A model that the settings define does not need it.
const opencodeCatalog = "OPENCODE_MODELS_PATH"

func (r *rig) withOpenCodesCatalog() { r.Env = r.Env.Without(opencodeCatalog) }

func opencodeSettings(home string) string {
	return filepath.Join(home, ".config", "opencode", "opencode.json")
}

// opencodeRules writes the user's settings, with these permissions.
func opencodeRules(r *rig, permission string) {
	r.Write(opencodeSettings(r.Home), fmt.Sprintf(`{"model":"local/test-model","enabled_providers":["local"],"permission":%s,
"provider":{"local":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"%s/v1","apiKey":%q},
"models":{"test-model":{"reasoning":true,"cost":{"input":1,"output":2}}}}}}`, permission, r.model.URL, dummyKey))
}

func TestOpenCodeEditModeGrantsOnlyWhatWouldBeAsked(t *testing.T) {
	r := newRig(t, opencode)
	opencodeRules(r, `{"*":"ask","edit":{"*":"ask","*.lock":"deny"}}`)
	refused := r.turn(task.ModeDefault, "Write it.", r.write("new.txt", "new\n"))
	r.require(refused, task.NeedsAttention, task.PermissionDenied)
	assert.Equal(t, task.ActionAllowEdits, refused.Action)

	outside := filepath.Join(r.repo, "outside.txt")
	r.model.Play(r.write("new.txt", "new\n"), r.write("go.lock", "no\n"), r.write(outside, "no\n"))
	allowed := r.Task("continue", string(refused.ID), "--mode", "edit", "Try again.")
	r.require(allowed, task.NeedsAttention, task.PermissionDenied)
	assert.Contains(t, allowed.Detail, "go.lock")
	assert.Contains(t, allowed.Detail, "outside.txt")
	assert.Equal(t, "new\n", r.Read(allowed.Worktree, "new.txt"))
	assert.NoFileExists(t, filepath.Join(allowed.Worktree, "go.lock"))
	assert.NoFileExists(t, outside)
}

func TestOpenCodeRefusalsThatTheTurnOutlives(t *testing.T) {
	r := newRig(t, opencode)
	opencodeRules(r, `{"bash":{"rm *":"deny"},"webfetch":"deny","drover_inbox":"deny"}`)
	delegate := model.Use("task", "subagent_type", "general", "description", "Tidy", "prompt", "Tidy up.")
	done := r.turn(task.ModeEdit, "Try it.",
		model.Use("webfetch", "url", r.model.URL), model.Use("drover_inbox"), delegate, r.run("rm a.txt"), model.Say("Tidied."), model.Say("All done."))
	r.require(done, task.NeedsAttention, task.PermissionDenied)
	r.record("quiet-denials", done)
	assert.Contains(t, done.Detail, "webfetch")
	assert.Contains(t, done.Detail, "rm a.txt", "a subagent's refusal counts")
	assert.Contains(t, done.Detail, "drover_inbox", "and so does an MCP tool that the rules withhold")
	r.assertUsage(done, 6)
	assert.NotNil(t, done.Usage.CostUSD)
}

func TestOpenCodeLeavesSettingsAlone(t *testing.T) {
	r := newRig(t, opencode)
	r.Write(filepath.Join(r.repo, "opencode.json"), "{\r\n  \"username\": \"shepherd\"\r\n}\r\n")
	r.Write(filepath.Join(r.repo, ".opencode", "opencode.jsonc"), "{} // none yet\n")
	r.Git(r.repo, "add", ".")
	r.Git(r.repo, "commit", "-m", "Add settings")
	r.Setenv(`OPENCODE_CONFIG_CONTENT={"plugin":[],"agent":{"build":{"prompt":"Mind the sheep."}}}`, "PWD="+r.repo)
	before := r.Read(opencodeSettings(r.Home))

	r.flags = []string{"--model", "local/test-model", "--effort", "high"}
	done := r.turn(task.ModeEdit, "Write it.", r.run("echo new > new.txt"), model.Say("Written."))
	r.require(done, task.Ready, "")

	// This comes last. Where its plugin library is missing, the CLI exits holding a lock that a turn would wait a minute for.
	catalog, err := opencodecli.Adapter{}.Models(r.cli("opencode"))
	require.NoError(t, err)
	assert.Equal(t, []task.Model{{ID: "local/test-model", Label: "test-model", Efforts: []string{"low", "medium", "high"}}}, catalog.Models)

	assert.Equal(t, task.Stat{Files: 1, Added: 1}, done.Stat)
	assert.Equal(t, before, r.Read(opencodeSettings(r.Home)))
	assert.Empty(t, r.Git(r.repo, "status", "--porcelain"))
	assert.True(t, r.model.Requests()[0].Mentions("Mind the sheep."), "the settings in the environment still count")
	assert.Contains(t, r.model.Requests()[0].Body, `"reasoning_effort":"high"`)
	assert.True(t, slices.ContainsFunc(r.rawLines(done), func(l api.RawLine) bool { return strings.Contains(l.Text, "drover_session") }), "and so does the plugin")
}

func TestOpenCodeShowsRetriesAndRecovers(t *testing.T) {
	r := newRig(t, opencode)
	busy := model.Step{Status: http.StatusTooManyRequests, Once: true, Header: http.Header{"Retry-After": {"1"}}}
	done := r.turn(task.ModeEdit, "Hello.", busy, model.Step{Text: "Half of", Finish: model.BrokenOff}, model.Say("Hello."))
	r.require(done, task.Ready, "")
	r.record("retried", done)
	assert.Equal(t, "Hello.", done.Result)
	assert.True(t, slices.ContainsFunc(r.Events(done.ID), func(e task.Event) bool {
		return e.Kind == task.EventRetry && strings.Contains(e.Text, "Too Many Requests")
	}))
}

func TestOpenCodeSignedOut(t *testing.T) {
	r := newRig(t, opencode)
	r.withOpenCodesCatalog()
	r.Write(opencodeSettings(r.Home), `{"enabled_providers":["anthropic"]}`)
	done := r.turn(task.ModeEdit, "Hello.")
	r.require(done, task.NeedsAttention, task.Auth)
	r.record("signed-out", done)
}

func TestOpenCodeUnresumable(t *testing.T) {
	r := newRig(t, opencode)
	first := r.turn(task.ModeEdit, "Hello.", model.Say("Hello."))
	r.require(first, task.Ready, "")

	r.model.Play(model.Say("Never said."))
	moved, err := agents.Supervise(r.Ctx, agents.Job{
		Adapter: opencodecli.Adapter{}, Executable: r.quickProgram("opencode"), Journal: noJournal{}, Show: func([]task.Event) {},
		Turn: agents.Turn{Prompt: "Go on.", Worktree: r.repo, Resume: first.Conversation, Env: r.Env},
	})
	require.NoError(t, err)
	assert.Equal(t, task.ActionNewConversation, moved.Action, moved.Detail)
	assert.Empty(t, r.model.Requests(), "nothing runs in the conversation's old folder")

	require.NoError(t, os.RemoveAll(filepath.Join(r.Home, ".local", "share", "opencode")))
	lost := r.resume(first.ID, "Go on.")
	r.require(lost, task.NeedsAttention, task.AgentError)
	r.record("lost-conversation", lost)
	assert.Equal(t, task.ActionNewConversation, lost.Action)
}

type noJournal struct{}

func (noJournal) Append(...task.Record) error { return nil }
