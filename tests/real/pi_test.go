//go:build real

package real_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	picli "drover/agents/pi"
	"drover/convoy/task"
	"drover/tests/conformance"
	"drover/tests/model"
)

var pi = profile{
	agent: "pi", pkg: "@mariozechner/pi-coding-agent", version: "0.73.1", slowStart: true, interpreter: shortLivedNode, superseded: true,
	connect: connectPi,
	write: func(path, content string) model.Step {
		return model.Use("write", "path", path, "content", content)
	},
	run:           func(command string) model.Step { return model.Use("bash", "command", command) },
	allowCommands: func(*rig) {},
	forbidden: func(r *rig) model.Step {
		piExtension(r, `pi.on("tool_call", async (call, ctx) => await ctx.ui.confirm("Run it?", call.toolName) ? undefined : {block: true})`)
		return model.Use("bash", "command", "touch made.txt")
	},
	account: func(r *rig, home string) {
		r.Write(piFile(home, "models.json"), fmt.Sprintf(`{"providers":{"anthropic":{"baseUrl":%q}}}`, r.model.URL))
	},
}

// piOne is Pi under its newer package name.
var piOne = func() profile {
	p := pi
	p.label, p.pkg, p.version = "pi-1", "@earendil-works/pi-coding-agent", "1.10.0"
	p.superseded = false
	p.connect = func(r *rig) {
		r.needNode("22.19.0")
		connectPi(r)
	}
	return p
}()

func init() { profiles = append(profiles, pi, piOne) }

func piFile(home, name string) string { return filepath.Join(home, ".pi", "agent", name) }

const piSettings = `{"retry":{"baseDelayMs":50},"compaction":{"keepRecentTokens":1}}`

func connectPi(r *rig) {
	r.Setenv("PI_OFFLINE=1", "PI_TELEMETRY=0")
	r.Write(piFile(r.Home, "settings.json"), piSettings)
	r.Write(piFile(r.Home, "models.json"), fmt.Sprintf(`{"providers":{"local":{"baseUrl":"%s/v1","api":"openai-completions","apiKey":%q,
"models":[{"id":"test-model","reasoning":true},{"id":"plain-model"}]}}}`, r.model.URL, dummyKey))
}

// piExtension installs an extension of the user's own.
func piExtension(r *rig, body string) {
	r.Write(piFile(r.Home, "extensions/mine.js"), "export default function (pi) {"+body+"}")
}

func eachPi(t *testing.T, run func(t *testing.T, r *rig)) {
	t.Parallel()
	for _, p := range []profile{pi, piOne} {
		t.Run(p.name(), func(t *testing.T) { run(t, newRig(t, p)) })
	}
}

func TestPiExtensionsCannotHideARefusalOrHangATurn(t *testing.T) {
	eachPi(t, func(t *testing.T, r *rig) {
		piExtension(r, `pi.on("tool_call", (call) => call.toolName === "write" ? {block: true, reason: "Not today."} : undefined);
pi.on("input", (input) => input.text === "Swallow this." ? {action: "handled"} : undefined)`)
		blocked := r.turn(task.ModeDefault, "Try it.", r.run("exit 3"), r.write("new.txt", "new\n"), model.Say("All done."))
		r.require(blocked, task.NeedsAttention, task.PermissionDenied)
		assert.Contains(t, blocked.Detail, "new.txt")
		assert.NotContains(t, blocked.Detail, "exit 3", "a command that fails was not refused")
		assert.NotEqual(t, task.ActionAllowEdits, blocked.Action)

		r.require(r.resume(blocked.ID, "Swallow this."), task.NeedsAttention, task.AgentError)
	})
}

func TestPiGetsBackOnlyTheUsersToolsAfterARestrictedMode(t *testing.T) {
	r := newRig(t, piOne)
	r.Write(piFile(r.Home, "settings.json"), `{"defaultTools":["-edit"]}`)
	piExtension(r, `pi.on("session_start", () => pi.setActiveTools(pi.getActiveTools().filter((name) => name !== "bash")))`)
	hello := []model.Step{model.Say("Hello.")}
	r.converse(ending{mode: task.ModeHybrid, steps: hello}, ending{steps: hello})
	offered := r.model.Requests()[0].Tools()
	assert.Contains(t, offered, "write")
	assert.NotContains(t, offered, "edit")
	assert.NotContains(t, offered, "bash")
}

func TestPiShowsRetriesAndRecovers(t *testing.T) {
	eachPi(t, func(t *testing.T, r *rig) {
		busy := model.Step{Status: http.StatusInternalServerError, Once: true, Header: http.Header{"X-Should-Retry": {"false"}}}
		done := r.turn(task.ModeDefault, "Hello.", busy, model.Say("Hello."))
		r.require(done, task.Ready, "")
		r.record("retried", done)
		assert.True(t, r.retried(done))
	})
}

func TestPiCompactsAFullContextAndGoesOn(t *testing.T) {
	eachPi(t, func(t *testing.T, r *rig) {
		done := r.turn(task.ModeDefault, "Hello.", r.run("echo one"), model.Step{Finish: "context_length_exceeded"}, model.Say("Hello."))
		r.require(done, task.Ready, "")
		assert.Equal(t, "Hello.", done.Result)
	})
}

func TestPiSignedOut(t *testing.T) {
	eachPi(t, func(t *testing.T, r *rig) {
		require.NoError(t, os.Remove(piFile(r.Home, "models.json")))
		done := r.turn(task.ModeDefault, "Hello.")
		r.require(done, task.NeedsAttention, task.Auth)
		r.record("signed-out", done)
	})
}

func TestPiKeepsToTheAccountsProvider(t *testing.T) {
	eachPi(t, func(t *testing.T, r *rig) {
		r.Setenv(picli.Adapter{}.AccountSetup(r.Home, task.Provider{ID: "anthropic"}).Env...)
		done := r.turn(task.ModeDefault, "Hello.", model.Say("Never said."))
		r.require(done, task.NeedsAttention, task.AgentError)
		assert.Contains(t, done.Detail, "anthropic/")
		assert.Empty(t, r.model.Requests())
	})
}

func TestPiModelsAndLostConversation(t *testing.T) {
	eachPi(t, func(t *testing.T, r *rig) {
		catalog, err := picli.Adapter{}.Models(r.cli("pi"))
		require.NoError(t, err)
		assert.Equal(t, "local/test-model", catalog.Current)
		assert.Contains(t, catalog.Models, task.Model{ID: "local/plain-model", Label: "plain-model", Efforts: []string{"off"}})

		r.flags = []string{"--model", "local/test-model", "--effort", "high"}
		long := strings.Repeat("sheep ", 1000)
		first := r.turn(task.ModeDefault, "Hello.", model.Say(long))
		r.require(first, task.Ready, "")
		assert.Contains(t, r.model.Requests()[0].Body, `"reasoning_effort":"high"`)
		assert.Nil(t, first.Usage.CostUSD, "a model with no price has no known cost")
		assert.JSONEq(t, piSettings, r.Read(piFile(r.Home, "settings.json")))
		for _, line := range r.rawLines(first) {
			if strings.Contains(line.Text, `"text_delta"`) {
				assert.Less(t, len(line.Text), len(long)+500, "an update does not repeat the whole message")
			}
		}

		sessions, err := filepath.Glob(piFile(r.Home, "sessions/*/*.jsonl"))
		require.NoError(t, err)
		require.Len(t, sessions, 1)
		// As if the conversation had been held in another folder.
		r.Write(piFile(r.Home, "sessions/--elsewhere--/"+filepath.Base(sessions[0])), strings.ReplaceAll(r.Read(sessions[0]), first.Worktree, r.repo))
		for _, gone := range []string{sessions[0], piFile(r.Home, "sessions")} {
			require.NoError(t, os.RemoveAll(gone))
			lost := r.resume(first.ID, "Go on.")
			r.require(lost, task.NeedsAttention, task.AgentError)
			assert.Equal(t, task.ActionNewConversation, lost.Action)
		}
	})
}

func TestPiJSONMode(t *testing.T) {
	eachPi(t, func(t *testing.T, r *rig) {
		r.model.Play(r.run("echo one"), model.Say("It said one."))
		cmd := r.Command(r.quickProgram("pi"), "--mode", "json", "--print")
		cmd.Dir, cmd.Stdin = r.repo, strings.NewReader("Run it.")
		run := r.Finish(cmd)
		file := filepath.Join(r.Dir, "turn.jsonl")
		r.Write(file, run.Stdout)
		assert.Contains(t, r.Must("verify", "--agent", "pi", "--json", file), "It said one.")
		r.save("json-mode", run.Stdout, conformance.Meta{Version: r.version, Expect: task.Ready})
	})
}
