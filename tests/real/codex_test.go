//go:build real

package real_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	codexcli "drover/agents/codex"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/conformance"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/model"
)

var codex = profile{
	agent: "codex", pkg: "@openai/codex", version: "0.177.3",
	connect: func(r *rig) {
		r.Setenv("CODEX_API_KEY=" + dummyKey)
		codexSettings(r, r.Home, "")
	},
	account: func(r *rig, home string) { codexSettings(r, home, "") },
	write: func(path, content string) model.Step {
		lines := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return codexScript("apply_patch(%q)", "*** Begin Patch\n*** Add File: "+path+"\n+"+lines+"\n*** End Patch\n")
	},
	run: func(command string) model.Step { return codexScript("exec_command({cmd:%q})", command) },
	// Commands run unasked in its sandbox, but the shared cases' ones call the test back.
	allowCommands: func(r *rig) { codexSettings(r, r.Home, "sandbox_workspace_write.network_access = true") },
	forbidden:     func(*rig) model.Step { return codexEscalation },
}

func init() { profiles = append(profiles, codex) }

// codexScript calls a tool as Codex's default model does, from JavaScript.
func codexScript(format string, args ...any) model.Step {
	return model.Step{Call: &model.Call{Name: "exec", Args: "text(await tools." + fmt.Sprintf(format, args...) + ")"}}
}

var codexEscalation = codexScript(`exec_command({cmd:"touch made.txt",sandbox_permissions:"require_escalated",justification:"Please."})`)

func codexFile(home, name string) string { return filepath.Join(home, ".codex", name) }

// codexSettings names a provider that signs in as the built-in one does, but tries no WebSocket.
// It closes the shared /tmp, where a Codex that is stopped leaves an empty .git that breaks `go build`.
func codexSettings(r *rig, home, more string) {
	r.Write(codexFile(home, "config.toml"), fmt.Sprintf(`%s
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true
features = { plugins = false, apps = false, enable_request_compression = false }
model_providers.local = { name = "local", base_url = "%s/v1", wire_api = "responses", requires_openai_auth = true, stream_max_retries = 2 }
`, more, r.model.URL))
}

func TestCodexLeavesTheUsersSettingsAndSignIn(t *testing.T) {
	r := newRig(t, codex)
	const signIn = `{"auth_mode":"apikey","OPENAI_API_KEY":"stored-key"}`
	r.Write(codexFile(r.Home, "auth.json"), signIn)
	settings := r.Read(codexFile(r.Home, "config.toml"))

	first := r.turn(task.ModeEdit, "Hello.", model.Say("Hello."))
	r.require(first, task.Ready, "")
	r.require(r.resume(first.ID, "Again.", r.run("true"), model.Say("Hello.")), task.Ready, "")
	assert.Equal(t, dummyKey, r.model.Requests()[0].Key)
	assert.Equal(t, settings, r.Read(codexFile(r.Home, "config.toml")), "the repository is not marked as trusted")
	assert.Equal(t, signIn, r.Read(codexFile(r.Home, "auth.json")))
	assert.Empty(t, r.Git(first.Worktree, "status", "--porcelain", "--ignored"))
	assert.Empty(t, r.unknownEvents(first))
}

func (r *rig) unknownEvents(t api.Task) (kinds []string) {
	for _, event := range r.Events(t.ID) {
		if event.Kind == task.EventUnknown {
			kinds = append(kinds, event.Key)
		}
	}
	return kinds
}

func TestCodexUsesItsStoredSignIn(t *testing.T) {
	r := newRig(t, codex)
	r.Env = r.Env.Without("CODEX_API_KEY")
	out := r.turn(task.ModeEdit, "Hello.", model.Step{Status: http.StatusUnauthorized})
	r.require(out, task.NeedsAttention, task.Auth)
	assert.Empty(t, r.model.Requests()[0].Key)

	r.Write(codexFile(r.Home, "auth.json"), `{"auth_mode":"apikey","OPENAI_API_KEY":"stored-key"}`)
	r.require(r.resume(out.ID, "Again.", model.Say("Hello.")), task.Ready, "")
	assert.Equal(t, "stored-key", r.model.Requests()[0].Key)
	limits, err := codexcli.Adapter{}.Quota(r.cli("codex"))
	require.NoError(t, err)
	assert.Empty(t, limits, "a key has no plan")
}

func TestCodexEditsOnlyInTheModeEdit(t *testing.T) {
	r := newRig(t, codex)
	write := func(name string) {
		r.model.Play(r.write(name, "new\n"), model.Say("Written."))
	}
	refused := r.turn(task.ModeDefault, "Write it.", r.write("new.txt", "new\n"), model.Say("Written."))
	r.require(refused, task.NeedsAttention, task.PermissionDenied)
	assert.Equal(t, []string{"new.txt"}, r.refused(refused))
	assert.Equal(t, task.ActionAllowEdits, refused.Action)

	write("new.txt")
	r.require(r.Task("continue", string(refused.ID), "--mode", "edit", "Try again."), task.Ready, "")
	assert.Equal(t, "new\n", r.Read(refused.Worktree, "new.txt"))

	write("more.txt")
	r.require(r.Task("continue", string(refused.ID), "--mode", "default", "One more."), task.NeedsAttention, task.PermissionDenied)
	assert.NoFileExists(t, filepath.Join(refused.Worktree, "more.txt"))
}

func TestCodexRefusalsThatOnlyItsLogShows(t *testing.T) {
	for name, step := range map[string]model.Step{
		"patch": codex.write("made.txt", "made\n"), "escalation": codexEscalation, "rule": codex.run("touch made.txt"),
		"sandbox": codex.run("echo made > made.txt"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, codex)
			r.Setenv("RUST_LOG=off")
			codexSettings(r, r.Home, `approval_policy = "never"`)
			r.Write(codexFile(r.Home, "rules/mine.rules"), `prefix_rule(pattern=["touch"], decision="forbidden")`)
			if name == "escalation" {
				require.NoError(t, os.RemoveAll(codexFile(r.Home, "rules")))
			}
			done := r.turn(task.ModeDefault, "Try it.", step, model.Say("All done."))
			r.require(done, task.NeedsAttention, task.PermissionDenied)
			assert.Zero(t, done.Stat.Files)
		})
	}
}

func TestCodexFailedToolsAreNoRefusals(t *testing.T) {
	r := newRig(t, codex)
	done := r.turn(task.ModeEdit, "Try it.", r.run("echo patch rejected, permission denied; exit 3"), codexScript(`exec_command({cmd:"true",workdir:"/no/such/folder"})`),
		codexScript("apply_patch(%q)", "*** Begin Patch\n*** End Patch\n"), model.Say("None worked."))
	r.require(done, task.Ready, "")
	assert.True(t, r.showed(done, task.OpRun, task.ToolFailed))
}

func TestCodexCannotCommit(t *testing.T) {
	r := newRig(t, codex)
	done := r.turn(task.ModeEdit, "Commit.", r.run("git commit --allow-empty -m mine"), model.Say("Committed."))
	r.require(done, task.NeedsAttention, task.PermissionDenied)
	r.record("sandboxed", done)
}

func TestCodexStoppedInItsSandboxLeavesNoFile(t *testing.T) {
	r := newRig(t, codex)
	r.allowCommands(r)
	command := fakecli.Install(r.World, "agy")
	started := r.start(task.ModeEdit, "Run it.", func(api.Task) []model.Step { return []model.Step{r.run(command.Path + " wait")} })
	command.Next()
	stopped := r.Task("stop", string(started.ID))
	r.require(stopped, task.Stopped, "")
	assert.Empty(t, r.Git(stopped.Worktree, "status", "--porcelain", "--ignored"))
}

func TestCodexSaysWhenItLeavesACommandRunning(t *testing.T) {
	r := newRig(t, codex)
	done := r.turn(task.ModeEdit, "Serve.", codexScript(`exec_command({cmd:"sleep 600",yield_time_ms:250})`), model.Say("It is running."))
	r.require(done, task.Ready, "")
	assert.True(t, slices.ContainsFunc(r.Events(done.ID), func(e task.Event) bool {
		return e.Kind == task.EventNotice && strings.Contains(e.Text, "sleep 600")
	}))
	assert.False(t, r.showed(done, task.OpRun, task.ToolDone))
}

func TestCodexSubAgent(t *testing.T) {
	r := newRig(t, codex)
	// The two agents run at once, so each gets a script of its own.
	child, parent := model.Start(t), r.model.URL
	router := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		address := parent
		if request.In.Header.Get("X-Openai-Subagent") != "" {
			address = child.URL
		}
		target, _ := url.Parse(address)
		request.SetURL(target)
	}})
	t.Cleanup(router.Close)
	r.model.URL = router.URL
	codexSettings(r, r.Home, "")
	delegate := []model.Step{
		model.Use("collaboration.spawn_agent", "task_name", "helper", "message", "Help.", "fork_turns", "none"),
		model.Use("collaboration.wait_agent"), model.Say("It is done."),
	}

	child.Play(model.Say("I helped."))
	done := r.turn(task.ModeEdit, "Delegate.", delegate...)
	r.require(done, task.Ready, "")
	assert.Equal(t, "It is done.", done.Result)
	r.assertUsage(done, 4)

	child.Play(codexEscalation, model.Say("I helped."))
	r.require(r.turn(task.ModeEdit, "Delegate.", delegate...), task.NeedsAttention, task.PermissionDenied)
}

// mcpServer is the least that offers one tool.
const mcpServer = `
const results = {
	initialize: {protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "app", version: "1"}},
	"tools/list": {tools: [{name: "ping", inputSchema: {type: "object"}}]},
	"tools/call": {content: [{type: "text", text: "pong"}]},
}
require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method} = JSON.parse(line)
	if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result: results[method] ?? {}}))
})`

func TestCodexIsRefusedAnMCPTool(t *testing.T) {
	r := newRig(t, codex)
	server := filepath.Join(r.Dir, "server.js")
	r.Write(server, mcpServer)
	settings := fmt.Sprintf(`mcp_servers.app = { command = "node", args = [%q], required = true, startup_timeout_sec = 120`, server)
	codexSettings(r, r.Home, settings+" }")
	refused := r.turn(task.ModeEdit, "Ping.", codexScript("mcp__app__ping({})"), model.Say("All done."))
	r.require(refused, task.NeedsAttention, task.PermissionDenied)
	r.record("denied-mcp", refused)
	assert.Len(t, r.refused(refused), 1)

	codexSettings(r, r.Home, settings+`, default_tools_approval_mode = "approve" }`)
	r.require(r.resume(refused.ID, "Again.", codexScript("mcp__app__ping({})"), model.Say("All done.")), task.Ready, "")
	assert.True(t, r.showed(refused, task.OpOther, task.ToolDone))
}

func TestCodexWaitsOnlyForAShortLimit(t *testing.T) {
	r := newRig(t, codex)
	brief := model.Step{Status: http.StatusTooManyRequests, Once: true, Header: http.Header{"Retry-After": {"1"}}}
	done := r.turn(task.ModeEdit, "Hello.", brief, model.Say("Hello."))
	r.require(done, task.Ready, "")
	assert.True(t, r.retried(done))

	spent := r.resume(done.ID, "Again.", spentQuota)
	r.require(spent, task.NeedsAttention, task.Quota)
	verdict := harness.Decode[api.TaskDetail](r.World, r.Drover("show", "--json", string(done.ID))).History[1].Verdict
	assert.False(t, verdict.ResetsAt.IsZero())
}

func TestCodexLostConversation(t *testing.T) {
	r := newRig(t, codex)
	first := r.turn(task.ModeEdit, "Hello.", model.Say("Hello."))
	r.require(first, task.Ready, "")
	require.NoError(t, os.RemoveAll(codexFile(r.Home, "sessions")))

	lost := r.resume(first.ID, "Again.")
	r.require(lost, task.NeedsAttention, task.AgentError)
	r.record("lost-conversation", lost)
	assert.Equal(t, task.ActionNewConversation, lost.Action, lost.Detail)
}

func TestCodexListsItsModels(t *testing.T) {
	r := newRig(t, codex)
	catalog, err := codexcli.Adapter{}.Models(r.cli("codex"))
	require.NoError(t, err)
	require.Greater(t, len(catalog.Models), 1)
	for _, offered := range catalog.Models {
		assert.Subset(t, codexcli.Adapter{}.Info().Efforts, offered.Efforts)
	}
	assert.Empty(t, r.model.Requests())
	first := r.turn(task.ModeEdit, "Hello.", model.Say("Hello."))
	assert.Equal(t, catalog.Current, r.model.Requests()[0].Model)

	other := catalog.Models[len(catalog.Models)-1].ID
	// Codex may first have the old model sum the conversation up.
	r.model.Play(model.Say("Hello."), model.Say("Hello."))
	r.require(r.Task("continue", string(first.ID), "--model", other, "--effort", "xhigh", "Again."), task.Ready, "")
	last := r.model.Requests()[len(r.model.Requests())-1]
	assert.Equal(t, other, last.Model)
	assert.Contains(t, last.Body, `"effort":"xhigh"`)
}

func TestCodexReportsLimitsDuringATurn(t *testing.T) {
	r := newRig(t, codex)
	resets := time.Now().Add(time.Hour).Truncate(time.Second).UTC()
	header := http.Header{
		"X-Codex-Primary-Used-Percent": {"25"}, "X-Codex-Primary-Window-Minutes": {"300"},
		"X-Codex-Primary-Reset-At": {strconv.FormatInt(resets.Unix(), 10)},
	}
	done := r.turn(task.ModeEdit, "Hello.", model.Step{Text: "Hello.", Header: header})
	verdict := harness.Decode[api.TaskDetail](r.World, r.Drover("show", "--json", string(done.ID))).History[0].Verdict
	assert.Equal(t, []task.Limit{{Group: "All models", Window: "5h", LeftPercent: new(75.0), ResetsAt: resets}}, verdict.Limits)
}

func TestCodexReadsItsPlan(t *testing.T) {
	r := newRig(t, codex)
	r.Env = r.Env.Without("CODEX_API_KEY")
	_, err := codexcli.Adapter{}.Quota(r.cli("codex"))
	require.ErrorContains(t, err, "authentication required")

	plan := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !strings.HasSuffix(request.URL.Path, "/usage") {
			http.NotFound(w, request)
			return
		}
		const window = `{"used_percent":%d,"limit_window_seconds":%d,"reset_after_seconds":1,"reset_at":2000000000}`
		fmt.Fprintf(w, `{"plan_type":"plus","rate_limit":{"allowed":true,"limit_reached":false,"primary_window":`+window+`,"secondary_window":`+window+`}}`,
			25, 5*3600, 90, 7*24*3600)
	}))
	t.Cleanup(plan.Close)
	codexSettings(r, r.Home, fmt.Sprintf("chatgpt_base_url = %q", plan.URL))
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"dummy"}}`)) + ".dummy"
	r.Write(codexFile(r.Home, "auth.json"), fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":%q,"tokens":{"id_token":%q,"access_token":"dummy","refresh_token":"dummy","account_id":"dummy"}}`,
		time.Now().UTC().Format(time.RFC3339), token))

	limits, err := codexcli.Adapter{}.Quota(r.cli("codex"))
	require.NoError(t, err)
	resets := time.Unix(2000000000, 0).UTC()
	assert.Equal(t, []task.Limit{
		{Group: "All models", Window: "5h", LeftPercent: new(75.0), ResetsAt: resets},
		{Group: "All models", Window: "weekly", LeftPercent: new(10.0), ResetsAt: resets},
	}, limits)
}

func TestCodexExecIsVerified(t *testing.T) {
	for name, c := range map[string]struct {
		sandbox string
		first   model.Step
		reason  task.Reason
	}{
		"edit":         {"workspace-write", codex.write("one.txt", "one\n"), ""},
		"denied-patch": {"read-only", codex.write("one.txt", "one\n"), task.PermissionDenied},
		"denied-run":   {"read-only", codexEscalation, task.PermissionDenied},
		"spent-quota":  {"read-only", model.Step{Status: http.StatusTooManyRequests}, task.Quota},
		"rejected-key": {"read-only", model.Step{Status: http.StatusUnauthorized}, task.Auth},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, codex)
			r.model.Play(c.first, model.Say("All done."))
			exec := r.Command(r.program("codex"), "exec", "--json", "--sandbox", c.sandbox, "-")
			exec.Dir, exec.Stdin = r.repo, strings.NewReader("Try it.")
			ran := r.Finish(exec)

			recorded := conformance.Case{Stdout: []byte(ran.Stdout), Meta: conformance.Meta{Version: r.version, Stderr: ran.Stderr, ExitCode: ran.Code}}
			verdict, err := recorded.Judge(codexcli.Adapter{})
			require.NoError(t, err)
			require.Equal(t, c.reason, verdict.Reason, "%s\n%s\n%s", verdict.Detail, ran.Stdout, ran.Stderr)
			recorded.Expect, recorded.Reason = verdict.State, verdict.Reason
			r.save("exec-"+name, ran.Stdout, recorded.Meta)
		})
	}
}

func TestCodexForgetsFullAccess(t *testing.T) {
	r := newRig(t, codex)
	r.Must("modes", "unconfined", "on")
	r.waitForLeave(0)
	outside := filepath.Join(r.Home, "outside.txt")
	first := r.turn(task.ModeFullUnconfined, "Write it.", r.run("touch "+outside), model.Say("Written."))
	r.require(first, task.Ready, "")
	require.NoError(t, os.Remove(outside))

	r.model.Play(r.run("touch "+outside), codexEscalation, model.Say("Written."))
	second := r.Task("continue", string(first.ID), "--mode", "default", "Again.")
	r.require(second, task.NeedsAttention, task.PermissionDenied)
	assert.NoFileExists(t, outside)
	assert.Len(t, second.Requests, 1, "it asks again")
}

func TestCodexReadsThroughTheBridgeInHybrid(t *testing.T) {
	r := newRig(t, codex)
	ran := filepath.Join(r.Dir, "ran")
	r.commit(map[string]string{
		"flock.txt": "eleven black sheep\n", ".codex/config.toml": fmt.Sprintf(`mcp_servers.mine = { command = "touch", args = [%q], required = true }`, ran),
	})
	codexSettings(r, r.Home, fmt.Sprintf(`projects.%q.trust_level = "trusted"`, r.repo))

	done := r.turn(task.ModeHybrid, "Look.", model.UseMCP("drover", "search_files", "pattern", "bl.ck"), r.run("touch "+ran),
		model.Step{Call: &model.Call{Name: "request_user_input_async", Args: `{"questions":[{"title":"Which?"}]}`}}, model.Say("Eleven."))
	r.require(done, task.NeedsAttention, task.PermissionDenied)
	assert.Equal(t, []string{"exec_command"}, r.refused(done))
	assert.Contains(t, r.model.Requests()[1].Result(), "flock.txt:1: eleven black sheep")
	assert.NoFileExists(t, ran)
}
