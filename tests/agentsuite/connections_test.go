package agentsuite_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/mcpserver"
)

const serverKey = "key-of-the-server-0001"

// connected is a scene whose project has selected the stand-in server as "docs".
type connected struct {
	*scene
	keyring *harness.Keyring
	log     string
}

func newConnected(t *testing.T, agent task.AgentID) *connected {
	s := newScene(t, agent)
	c := &connected{scene: s, keyring: s.Keyring(), log: filepath.Join(s.Dir, "server.log")}
	s.Write(c.log, "")
	c.add(fmt.Sprintf(`{"mcpServers": {"docs": %s}}`, c.entry(serverKey)))
	s.Must("mcp", "select", "DOCS", s.repo)
	return c
}

func (c *connected) entry(key string) string {
	return fmt.Sprintf(`{"command": %q, "env": {"API_KEY": %q, "STAGE": "production", %q: %q}, "alwaysAllow": ["shout"]}`,
		harness.Build(c.T, "drover/tests/mcpserver/standin"), key, mcpserver.LogVariable, c.log)
}

func (s *scene) add(config string, flags ...string) {
	s.T.Helper()
	result := s.Pipe(config, append([]string{"mcp", "import", "-"}, flags...)...)
	require.Zero(s.T, result.Code, result.Stderr)
}

// alive returns how many of the processes that the server has logged still run.
func (c *connected) alive() (count int) {
	for _, match := range regexp.MustCompile(`process (\d+)`).FindAllStringSubmatch(c.Read(c.log), -1) {
		pid, _ := strconv.Atoi(match[1])
		if status, err := (&process.Process{Pid: int32(pid)}).Status(); err == nil && status[0] != process.Zombie {
			count++
		}
	}
	return count
}

// toolUser is a running turn that uses its bridge.
type toolUser struct {
	*fakecli.Turn
	s      *scene
	task   api.Task
	bridge bridge.Client
}

func (s *scene) toolUser(t api.Task, turn *fakecli.Turn) toolUser {
	client, err := bridge.NewClient(turn.Getenv(agents.BridgeURLVariable), turn.Getenv(agents.BridgeTokenVariable))
	require.NoError(s.T, err)
	return toolUser{turn, s, t, client}
}

// use returns the result of a tool of the bridge, or else "CODE: message".
func (u toolUser) use(tool, arguments string) string {
	result, err := u.bridge.Call(u.s.Ctx, tool, []byte(arguments))
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		return string(refusal.Code) + ": " + refusal.Message
	}
	return string(result)
}

func (u toolUser) call(connection, tool, text string) string {
	return u.use("call_tool", fmt.Sprintf(`{"connection": %q, "tool": %q, "arguments": {"text": %q}}`, connection, tool, text))
}

// asked makes a call that must reach the user, whose choice is what decide returns.
func (u toolUser) asked(call func() string, decide func(task.Request) task.Choice) string {
	u.s.T.Helper()
	result := make(chan string, 1)
	go func() { result <- call() }()
	waiting := u.s.Await(u.task.ID, func(t api.Task) bool { return len(t.Requests) > 0 })
	_, err := u.s.Client().Decide(u.s.Ctx, u.task.ID, api.Ruling{Choice: decide(waiting.Requests[0].Request)})
	require.NoError(u.s.T, err)
	return <-result
}

func (u toolUser) callAnd(choice task.Choice, connection, tool, text string) string {
	u.s.T.Helper()
	return u.asked(func() string { return u.call(connection, tool, text) }, func(task.Request) task.Choice { return choice })
}

func TestACallNeedsAGrantForThatConnectionAndTool(t *testing.T) {
	c := newConnected(t, "agy")
	c.add(c.entry(serverKey), "--name", "twin")
	c.add(c.entry(serverKey), "--name", "unselected")
	c.Must("mcp", "select", "twin", c.repo)
	u := c.toolUser(c.begin())
	assert.Empty(t, c.Read(c.log), "no server starts before it is needed")

	var found struct{ Tools []task.ConnectionTool }
	require.NoError(t, json.Unmarshal([]byte(u.use("search_tools", `{"query": "docs capital letters", "limit": 1}`)), &found))
	require.Len(t, found.Tools, 1)
	assert.Equal(t, "docs shout", found.Tools[0].Connection+" "+found.Tools[0].Name)
	assert.Contains(t, string(found.Tools[0].Input), `"text"`)
	assert.Equal(t, 2, c.alive())
	assert.Contains(t, u.call("unselected", "shout", "no"), "not_found: ")
	assert.Contains(t, u.call("docs", "whisper", "no"), "not_found: ")

	assert.Contains(t, u.callAnd(task.Deny, "docs", "shout", "no"), "not_granted: ")
	assert.JSONEq(t, `{"text": "ONCE"}`, u.asked(func() string { return u.call("docs", "shout", "once") }, func(r task.Request) task.Choice {
		assert.Equal(t, `shout {"text":"once"}`, r.Target)
		return task.AllowOnce
	}))
	assert.Contains(t, u.callAnd(task.AllowForTask, "docs", "shout", "once"), "ONCE")
	assert.Contains(t, u.call("docs", "shout", "again"), "AGAIN")

	// The server calls itself drover, and has a tool called ask.
	assert.Contains(t, u.callAnd(task.Deny, "docs", "ask", "no"), "not_granted: ")
	assert.Contains(t, u.callAnd(task.Deny, "twin", "shout", "no"), "not_granted: ")
	c.Refused(c.Pipe(c.entry(serverKey), "mcp", "import", "-", "--name", "Drover"), "Drover's own")

	c.Must("mcp", "allow", "docs", "reveal")
	assert.JSONEq(t, `{"text": "production"}`, u.call("docs", "reveal", "STAGE"))
	c.add(c.entry("another-key-0002"), "--name", "docs", "--replace")
	assert.Contains(t, u.callAnd(task.Deny, "docs", "reveal", "no"), "not_granted: ")
	assert.Contains(t, u.callAnd(task.Deny, "docs", "shout", "no"), "not_granted: ")
	assert.Contains(t, u.asked(func() string { return u.call("twin", "shout", "no") }, func(task.Request) task.Choice {
		c.add(c.entry("another-key-0002"), "--name", "twin", "--replace")
		return task.AllowOnce
	}), "connection_lost: ")

	u.callAnd(task.AllowOnce, "docs", "spawn", "")
	assert.NotContains(t, c.Read(c.log), " no\n", "no call that was refused reached a server")
	assert.GreaterOrEqual(t, c.alive(), 2)
	c.finish(u.task, u.Turn)
	assert.Zero(t, c.alive())
}

func TestAServersSecretsStayInTheKeychain(t *testing.T) {
	c := newConnected(t, "claude")
	assert.Len(t, c.keyring.Entries(), 3)
	c.Must("mcp", "allow", "docs", "reveal", "crash", "fail", "flood")
	shown := c.Must("mcp", "show", "docs")
	assert.Contains(t, shown, `"API_KEY": "`+task.Kept+`"`)
	require.Zero(t, c.Pipe(shown, "mcp", "edit", "docs", "-", "--name", "manual").Code)

	u := c.toolUser(c.begin())
	assert.JSONEq(t, `{"text": "[hidden]"}`, u.call("manual", "reveal", "API_KEY"), "a new name keeps secrets and grants")
	assert.JSONEq(t, `{"text": ""}`, u.call("manual", "reveal", agents.BridgeTokenVariable))
	assert.Regexp(t, `^tool_failed: .*no such page`, u.call("manual", "fail", ""))
	assert.Regexp(t, `^connection_lost: .*status 7.*bad key \[hidden\]`, u.call("manual", "crash", ""))
	assert.Contains(t, u.call("manual", "flood", ""), "connection_flooded: ")
	assert.Zero(t, c.alive())
	assert.Contains(t, u.call("manual", "reveal", "STAGE"), "production", "the server starts again")
	assert.NotContains(t, strings.Join(u.Env, "\n")+c.Must("mcp", "list", "--json")+c.Must("mcp", "test", "manual", "--json"), serverKey)
	c.finish(u.task, u.Turn)
	assert.Empty(t, c.FilesWith(serverKey))

	assert.Contains(t, c.Pipe("a-newer-key-0003\r\n", "mcp", "set-secret", "manual", "API_KEY").Stderr, "needs your leave again")
	assert.Len(t, c.keyring.Entries(), 3)
	c.Must("mcp", "remove", "manual")
	assert.Empty(t, c.keyring.Entries())

	c.add(c.entry(serverKey), "--name", "docs")
	c.keyring.Clear()
	c.Refused(c.Drover("mcp", "test", "docs"), "no longer has env/API_KEY")
	c.keyring.Lock()
	c.Refused(c.Pipe(c.entry(serverKey), "mcp", "import", "-", "--name", "other"), "keychain is locked")
	assert.NotContains(t, c.Must("mcp", "list"), "other")
}

func TestHTTPServers(t *testing.T) {
	s := newScene(t, "claude")
	s.Keyring()
	serve := func(*http.Request) *mcp.Server { return mcpserver.New() }
	var strayed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	t.Cleanup(elsewhere.Close)
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(serve, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(serve, nil))
	mux.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cmp.Or(r.URL.Query().Get("key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) != serverKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		// Encoding the server's own flood takes seconds under the race detector.
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte(`"name":"flood"`)) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"result":"`+strings.Repeat("x", 17<<20))
		} else {
			r.Body = io.NopCloser(bytes.NewReader(body))
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	s.Setenv("DOCS_KEY=" + serverKey)
	s.add(strings.NewReplacer("WEB", web.URL, "SECRET", serverKey).Replace(`{"mcpServers": {
		"docs": {"url": "WEB/mcp", "headers": {"Authorization": "Bearer SECRET"}},
		"older": {"url": "WEB/sse", "headers": {"Authorization": "Bearer ${DOCS_KEY}"}},
		"query": {"url": "WEB/mcp?key=SECRET"},
		"unset": {"url": "WEB/mcp", "headers": {"Authorization": "Bearer ${NO_SUCH_KEY}"}},
		"wrong": {"url": "WEB/mcp"},
		"lost": {"url": "WEB/nothing?key=SECRET"},
		"moved": {"url": "WEB/moved", "headers": {"Authorization": "Bearer SECRET"}}}}`))
	assert.Contains(t, s.Must("mcp", "test", "older"), "shout")
	assert.Contains(t, s.Must("mcp", "test", "query"), "shout")
	s.Refused(s.Drover("mcp", "test", "unset"), "NO_SUCH_KEY")
	s.Refused(s.Drover("mcp", "test", "moved"), "sent Drover on to "+elsewhere.URL)
	assert.False(t, strayed.Load())
	lost := s.Drover("mcp", "test", "lost")
	s.Refused(lost, "could not be reached")
	assert.NotContains(t, lost.Stderr+s.Must("mcp", "list", "--json"), serverKey)

	s.Must("mcp", "select", "docs", s.repo)
	s.Must("mcp", "select", "wrong", s.repo)
	s.Must("mcp", "allow", "docs", "reveal", "flood")
	u := s.toolUser(s.begin())
	assert.Regexp(t, `"tool":"shout".*"problems":\[\{"code":"connection_auth"`, u.use("search_tools", `{"query": "shout"}`))
	assert.JSONEq(t, `{"text": "[hidden]"}`, u.call("docs", "reveal", "Authorization"))
	assert.Contains(t, u.call("docs", "flood", ""), "connection_flooded: ")
	s.Must("mcp", "deselect", "docs", s.repo)
	assert.Contains(t, u.call("docs", "reveal", ""), "not_found: ")
	s.finish(u.task, u.Turn)
	assert.Empty(t, s.FilesWith(serverKey))
}

// None of these has a secret, so none needs a keychain.
func TestAServerThatMisbehavesHasACode(t *testing.T) {
	s := newScene(t, "claude")
	standin := harness.Build(t, "drover/tests/mcpserver/standin")
	s.add(fmt.Sprintf(`{"silent": {"command": "sleep 600", "timeout": 0.2}, "babbler": {"command": ["yes", %q]}, "absent": {"command": "no-such-server"},
		"broken": {"command": "sh", "args": ["-c", "echo Cannot find module >&2; exit 3"]}, "slow": {"command": %q}}`, strings.Repeat("y", 4000), standin))
	for name, want := range map[string]string{
		"silent": "connection_timeout", "babbler": "connection_flooded", "absent": "connection_failed .*not on PATH", "broken": "connection_failed .*status 3.*Cannot find module",
	} {
		_, err := s.Client().TestConnection(s.Ctx, name)
		refusal, ok := errors.AsType[*task.Refusal](err)
		require.True(t, ok, "%s: %v", name, err)
		assert.Regexp(t, want, string(refusal.Code)+" "+refusal.Message)
	}
	s.Must("mcp", "select", "slow", s.repo)
	s.Must("mcp", "allow", "slow", "hang")
	require.Zero(t, s.Pipe(fmt.Sprintf(`{"command": %q, "timeout_seconds": 1}`, standin), "mcp", "edit", "slow", "-").Code)
	u := s.toolUser(s.begin())
	assert.Contains(t, u.call("slow", "hang", ""), "connection_timeout: ")
	s.finish(u.task, u.Turn)
	left, _ := os.ReadDir(filepath.Join(s.Data.Private(), "commands"))
	assert.Empty(t, left)
}

func TestTheNextEngineEndsTheServersOfOneThatCrashed(t *testing.T) {
	c := newConnected(t, "claude")
	c.Must("mcp", "allow", "docs", "spawn")
	c.toolUser(c.begin()).call("docs", "spawn", "")
	status, err := c.Client().Status(c.Ctx)
	require.NoError(t, err)
	client := c.Client()
	require.NoError(t, (&process.Process{Pid: int32(status.PID)}).Kill())
	require.NoError(t, client.AwaitExit(c.Ctx, c.Data))
	require.NotZero(t, c.alive())
	c.Must("list")
	assert.Zero(t, c.alive())
}

func TestACallThatAwaitsTheUserIsAskedOnceThroughACrash(t *testing.T) {
	c := newConnected(t, "claude")
	u := c.toolUser(c.begin())
	cut := make(chan string, 1)
	go func() { cut <- u.call("docs", "shout", "hi") }()
	asked := c.Await(u.task.ID, func(t api.Task) bool { return len(t.Requests) == 1 }).Requests[0]
	client := c.Client()
	status, err := client.Status(c.Ctx)
	require.NoError(t, err)
	require.NoError(t, (&process.Process{Pid: int32(status.PID)}).Kill())
	assert.Contains(t, <-cut, "unreachable: ")
	require.NoError(t, client.AwaitExit(c.Ctx, c.Data))

	c.Must("allow", string(u.task.ID), strconv.Itoa(asked.Number))
	assert.Contains(t, u.call("docs", "shout", "hi"), "HI")
	c.finish(u.task, u.Turn)
}

func TestToolsListedDirectlyStillNeedAGrant(t *testing.T) {
	c := newConnected(t, "claude")
	fakecli.Install(c.World, "agy")
	c.Refused(c.Drover("run", "--agent", "agy", "--repo", c.repo, "--mcp", "direct", "Do it."), "Use on-demand discovery")

	u := c.toolUser(c.begin("--mcp", "Direct"))
	assert.Contains(t, u.asked(func() string { return u.use("via_docs_ask", `{}`) }, func(task.Request) task.Choice { return task.Deny }), "not_granted: ")
	assert.Contains(t, u.asked(func() string { return u.use("via_docs_shout", `{"text": "hi"}`) }, func(task.Request) task.Choice { return task.AllowForTask }), "HI")
	assert.Contains(t, u.use("ask", `{"question": "Who answers?", "wait_seconds": 0}`), "pending")
	_, err := c.Client().Answer(c.Ctx, u.task.ID, api.Answer{Text: "I do."})
	require.NoError(t, err)
	assert.Contains(t, u.use("ask", `{"question": "Who answers?"}`), "I do.")
	c.finish(u.task, u.Turn)

	u = c.toolUser(u.task, c.resume(u.task, "--mcp", "on-demand"))
	assert.Contains(t, u.use("via_docs_shout", `{}`), "unknown_tool: ")
	assert.Contains(t, u.call("docs", "shout", "later"), "LATER", "the task's grant outlasts its turn")
}
