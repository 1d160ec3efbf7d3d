package agentsuite_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/agy/hook"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

const projectHooks = "{\"theirs\": {\"Stop\": [{\"type\": \"command\", \"command\": \"touch ran\"}]}}\r\n"

func agyScene(t *testing.T) *scene {
	s := newScene(t, "agy")
	s.NeedLinux()
	s.cli.Reply("models", "fake-model\tFake")
	s.loadsHooks(hook.Name)
	return s
}

func (s *scene) loadsHooks(name string) {
	s.cli.Reply("/hooks", fmt.Sprintf(`{"status":"SUCCESS","num_turns":0,"command":{"name":"hooks","data":{"hooks":[{"name":%q,"enabled":true}]}}}`, name))
}

func (s *scene) commitHooks() {
	s.Write(filepath.Join(s.repo, hook.File), projectHooks)
	s.Git(s.repo, "add", ".")
	s.Git(s.repo, "commit", "-m", "Add hooks")
}

// askHook runs a workspace's hook as the CLI does.
func (s *scene) askHook(dir string, env []string, input string) string {
	s.T.Helper()
	var file map[string]struct {
		PreToolUse []struct{ Hooks []struct{ Command string } }
	}
	require.NoError(s.T, json.Unmarshal([]byte(s.Read(dir, hook.File)), &file))
	require.Len(s.T, file, 1, "no other hook may run")
	cmd := s.Command("sh", "-c", file[hook.Name].PreToolUse[0].Hooks[0].Command)
	cmd.Env, cmd.Stdin = env, strings.NewReader(input)
	return harness.Decode[hook.Decision](s.World, s.Finish(cmd)).Decision
}

func toolCall(name string) string { return `{"toolCall":{"name":"` + name + `","args":{}}}` }

func (s *scene) needsAttention(id task.ID, reason task.Reason, says string) api.Task {
	s.T.Helper()
	t := s.Wait(id)
	require.Equal(s.T, reason, t.Reason, t.Detail)
	assert.Contains(s.T, t.Detail, says)
	return t
}

func TestAgyHookHoldsTheModeAndStaysOutOfTheWork(t *testing.T) {
	s := agyScene(t)
	s.commitHooks()
	started, turn := s.begin("--mode", "hybrid")
	id := string(started.ID)
	assert.NotContains(t, turn.Args, "--dangerously-skip-permissions")
	for input, want := range map[string]string{toolCall("view_file"): "allow", toolCall("run_command"): "deny", `{"toolCall":`: "deny"} {
		assert.Equal(t, want, s.askHook(turn.Dir, turn.Env, input), input)
	}
	assert.Empty(t, s.Must("diff", id), "the live diff")

	// This test is a second process.
	ours := []byte(s.Read(turn.Dir, hook.File))
	ledger := hook.Ledger(filepath.Join(s.Data.Private(), "agy", "hooks"))
	_, err := ledger.Install(turn.Dir, ours)
	assert.ErrorContains(t, err, "Another Antigravity session holds")
	require.NoError(t, ledger.Sweep())
	assert.Equal(t, string(ours), s.Read(turn.Dir, hook.File))

	done := s.finish(started, turn)
	assert.Equal(t, projectHooks, s.Read(done.Worktree, hook.File))
	assert.True(t, done.Unchanged)

	// An edit that is not committed is the original now, and the terminal is held to the mode too.
	s.Write(filepath.Join(done.Worktree, hook.File), "{}\n")
	terminal := s.later("terminal", id)
	cli := s.cli.Next()
	assert.Equal(t, "deny", s.askHook(cli.Dir, cli.Env, toolCall("write_to_file")))
	patch := s.Must("diff", id)
	assert.Contains(t, patch, "+{}")
	assert.NotContains(t, patch, hook.Name)
	cli.Exit(0)
	assert.Zero(t, terminal().Code)

	turn = s.resume(done)
	require.NoError(t, os.Remove(filepath.Join(turn.Dir, hook.File)))
	turn.Write(hook.File, `{"planted":{}}`)
	turn.Finish("Done.")
	s.needsAttention(done.ID, task.SetupFailed, "was changed while it held")
	assert.Equal(t, "{}\n", s.Read(done.Worktree, hook.File))

	s.loadsHooks("from-a-plugin")
	s.Must("continue", "--detach", id, "Again.")
	s.needsAttention(done.ID, task.SetupFailed, `loads the hook "from-a-plugin"`)
	assert.Equal(t, "{}\n", s.Read(done.Worktree, hook.File))
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", string(b))
	return http.DefaultTransport.RoundTrip(r)
}

type mountedServer struct {
	ServerURL, Command string
	Args               []string
	Headers            map[string]string
}

func (s *scene) mounted(home string) mountedServer {
	s.T.Helper()
	path := filepath.Join(home, ".gemini/config/mcp_config.json")
	info, err := os.Lstat(path)
	require.NoError(s.T, err)
	assert.Equal(s.T, os.FileMode(0o600), info.Mode())
	var config struct{ McpServers map[string]mountedServer }
	require.NoError(s.T, json.Unmarshal([]byte(s.Read(path)), &config))
	return config.McpServers["drover"]
}

func (s *scene) connectMCP(transport mcp.Transport) *mcp.ClientSession {
	s.T.Helper()
	client, err := mcp.NewClient(&mcp.Implementation{Name: "fake"}, nil).Connect(s.Ctx, transport, nil)
	require.NoError(s.T, err)
	s.T.Cleanup(func() { _ = client.Close() })
	return client
}

func (s *scene) assignment(client *mcp.ClientSession) string {
	s.T.Helper()
	result, err := client.CallTool(s.Ctx, &mcp.CallToolParams{Name: "assignment"})
	require.NoError(s.T, err)
	return result.Content[0].(*mcp.TextContent).Text
}

func TestAgyRunsHaveTheirOwnBridgeAndKeepTheirHookThroughACrash(t *testing.T) {
	s := agyScene(t)
	s.Keyring()
	s.commitHooks()
	engine := s.Serve()
	s.Refused(s.Drover("run", "--agent", "agy", "--repo", s.repo, "--mode", "mcp_only", "Do it."), "no way to the bridge")
	work := s.addAccount("work", workKey)
	settings := s.Read(work.Home, ".gemini/antigravity-cli/settings.json")

	var tokens, worktrees []string
	var ids []task.ID
	var turns []*fakecli.Turn
	for range 3 {
		started, turn := s.begin("--mode", "mcp_only", "--account", "work")
		assert.Contains(t, turn.Context, `MCP server "drover"`)
		home := turn.Getenv("HOME")
		server := s.mounted(home)
		token := strings.TrimPrefix(server.Headers["Authorization"], "Bearer ")
		assert.Equal(t, []string{filepath.Join(home, ".gemini/config/mcp_config.json")}, s.FilesWith(token))
		assert.NotContains(t, home, work.Home, "which every attempt on the account can read")
		assert.Regexp(t, `(?s)"modelProvider": "gemini".*"mcp\(drover/\*\)"`, s.Read(home, ".gemini/antigravity-cli/settings.json"))
		client := s.connectMCP(&mcp.StreamableClientTransport{Endpoint: server.ServerURL, HTTPClient: &http.Client{Transport: bearer("Bearer " + token)}})
		assert.Contains(t, s.assignment(client), started.Branch)
		assert.Equal(t, "deny", s.askHook(turn.Dir, turn.Env, toolCall("view_file")))
		s.Write(filepath.Join(home, ".gemini/antigravity-cli/conversations/kept.db"), "history")
		tokens = append(tokens, token)
		worktrees = append(worktrees, turn.Dir)
		ids = append(ids, started.ID)
		turns = append(turns, turn)
	}
	assert.NotEqual(t, tokens[0], tokens[1])

	s.Crash(engine)
	require.NoError(t, os.Remove(filepath.Join(worktrees[0], hook.File)))
	turns[0].Finish("Done.")
	s.needsAttention(ids[0], task.SetupFailed, "may not have been enforced")
	assert.Equal(t, "deny", s.askHook(turns[1].Dir, turns[1].Env, toolCall("view_file")))
	turns[1].Finish("Done.")
	s.Settled(ids[1], task.Ready, "")
	s.KillRunners()
	s.needsAttention(ids[2], task.Interrupted, "went away")
	for i := range tokens {
		assert.Empty(t, s.FilesWith(tokens[i]))
		assert.Equal(t, projectHooks, s.Read(worktrees[i], hook.File))
	}
	assert.Zero(t, s.Task("show", string(ids[2])).Stat.Files, "the checkpoint")
	assert.Equal(t, "history", s.Read(work.Home, ".gemini/antigravity-cli/conversations/kept.db"))
	assert.Equal(t, settings, s.Read(work.Home, ".gemini/antigravity-cli/settings.json"))
	assert.NoFileExists(t, filepath.Join(work.Home, ".gemini/config/mcp_config.json"))
}

func TestAgyKeepsStructuredOutputAndInFullItsLastAnswer(t *testing.T) {
	s := agyScene(t)
	schema := filepath.Join(s.Dir, "schema.json")
	s.Write(schema, "[1,")
	s.Refused(s.Drover("run", "--agent", "agy", "--repo", s.repo, "--schema", schema, "Do it."), "not valid JSON")
	s.Write(schema, "\ufeff{\r\n \"type\": \"object\"\r\n}\r\n")
	s.Refused(s.Drover("run", "--agent", "practice", "--repo", s.repo, "--schema", schema, "Do it."), "takes no JSON schema")
	s.Must("modes", "unconfined", "on")

	started, turn := s.begin("--schema", schema, "--mode", "full_unconfined")
	assert.Contains(t, turn.Args, "--dangerously-skip-permissions")
	assert.Equal(t, `{"type":"object"}`, s.Read(turn.Flag("--json-schema")))
	end := func(fields string) {
		turn.Print(`{"event":"result","result":{"conversation_id":"` + turn.Conversation + `","status":"SUCCESS",` + fields + `}}`)
		turn.Exit(0)
	}
	turn.Say("Here it is.")
	end(`"response":"Here it is.","structured_output":{"count":3}`)
	assert.JSONEq(t, `{"count":3}`, string(s.Wait(started.ID).StructuredOutput))

	turn = s.resume(started)
	turn.Finish("Only prose.")
	s.needsAttention(started.ID, task.EmptyResult, "no structured output")

	turn = s.resume(started, "--schema", "")
	turn.Say("Let me look.")
	turn.Say("All done.")
	end(`"response":"Let me look.All done."`)
	assert.Equal(t, "All done.", s.Wait(started.ID).Result)
}
