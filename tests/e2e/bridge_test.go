package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// bearer sends requests with a token.
type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
}

// knock sends one request, and returns its status and the code of its refusal.
func knock(t *testing.T, token, method, address, body string, change func(*http.Request)) string {
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	if change != nil {
		change(request)
	}
	reply, err := bearer(token).RoundTrip(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	var refusal task.Refusal
	_ = json.NewDecoder(reply.Body).Decode(&refusal)
	return strings.TrimSpace(fmt.Sprint(reply.StatusCode, " ", refusal.Code))
}

func mount(t *testing.T, address, token string) (call func(tool, arguments string) (text string, failed bool)) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: address + "/mcp", HTTPClient: &http.Client{Transport: bearer(token)}}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return func(tool, arguments string) (string, bool) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		require.NoError(t, err)
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
}

func passOf(turn *fakecli.Turn) (address, token string) {
	return turn.Getenv(agents.BridgeURLVariable), turn.Getenv(agents.BridgeTokenVariable)
}

func TestTheBridgeAnswersBothFormsAndRefusesTheRest(t *testing.T) {
	t.Parallel()
	server, err := bridge.Listen()
	require.NoError(t, err)
	defer server.Close()
	type words struct {
		Text string `json:"text"`
	}
	entered, released := make(chan struct{}), 0
	pass := server.Issue(bridge.NewToken(), bridge.Caller{Task: "t1"}, []bridge.Tool{
		bridge.NewTool("echo", "Echo.", func(_ context.Context, caller bridge.Caller, in words) (words, error) {
			return words{string(caller.Task) + " " + in.Text}, nil
		}),
		bridge.NewTool("break", "Break.", func(context.Context, bridge.Caller, words) (words, error) { panic("broken") }),
		bridge.NewTool("hang", "Hang.", func(ctx context.Context, _ bridge.Caller, _ words) (words, error) {
			close(entered)
			<-ctx.Done()
			return words{}, ctx.Err()
		}).Finally(func() { released++ }),
	})
	client, err := bridge.NewClient(pass.URL, pass.Token)
	require.NoError(t, err)
	overMCP := mount(t, pass.URL, pass.Token)
	for _, c := range []struct{ tool, arguments, want string }{
		{"echo", `{"text":"hi"}`, `{"text":"t1 hi"}`},
		{"echo", `{"text":"` + pass.Token + `"}`, `{"text":"t1 [key hidden]"}`},
		{"echo", `{"text":"hi","task":"t2"}`, `"code":"invalid"`},
		{"mcp__drover__echo", `{}`, `"code":"unknown_tool"`},
		{"break", `{}`, `"code":"internal"`},
	} {
		text, failed := overMCP(c.tool, c.arguments)
		assert.Contains(t, text, c.want)
		plain, err := client.Call(t.Context(), c.tool, []byte(c.arguments))
		if assert.Equal(t, failed, err != nil); failed {
			plain, _ = json.Marshal(err)
		}
		assert.Equal(t, text, string(plain), "both forms give the same answer")
	}

	for _, path := range []string{"/mcp", "/tools/echo"} {
		post := func(token, body string, change func(*http.Request)) string {
			return knock(t, token, http.MethodPost, pass.URL+path, body, change)
		}
		assert.Equal(t, "401 unauthorized", post("", "{}", nil))
		assert.Equal(t, "403 foreign_origin", post(pass.Token, "{}", func(r *http.Request) { r.Host = "shop.test" }))
		for _, origin := range []string{"http://shop.test", "null", "http://127.0.0.1"} {
			assert.Equal(t, "403 foreign_origin", post(pass.Token, "{}", func(r *http.Request) { r.Header.Set("Origin", origin) }))
		}
		assert.Equal(t, "413 too_large", post(pass.Token, strings.Repeat(" ", bridge.MaxRequest+1), nil))
	}
	assert.Equal(t, "200", knock(t, pass.Token, http.MethodPost, pass.URL+"/tools/echo", strings.Repeat(" ", bridge.MaxRequest), nil))
	assert.Equal(t, "400 invalid", knock(t, pass.Token, http.MethodPost, pass.URL+"/tools/echo", `{}{}`, nil))

	cut := make(chan error)
	go func() {
		_, err := client.Call(t.Context(), "hang", nil)
		cut <- err
	}()
	<-entered
	pass.Revoke()
	pass.Revoke()
	assert.ErrorContains(t, <-cut, "expired")
	assert.Equal(t, 1, released)
	assert.Equal(t, "401 unauthorized", knock(t, pass.Token, http.MethodPost, pass.URL+"/mcp", "{}", nil))

	_, err = bridge.NewClient(strings.Replace(pass.URL, "127.0.0.1", "0.0.0.0", 1), pass.Token)
	assert.ErrorContains(t, err, "no bridge here")
}

func TestATokenOpensOnlyItsOwnAttemptAndIsKeptNowhere(t *testing.T) {
	d := newDesk(t, "claude")
	d.DetectRaces()
	engine := d.Serve()
	id, turn := d.begin()
	otherID, other := d.begin()
	address, token := passOf(turn)
	_, otherToken := passOf(other)
	assert.NotContains(t, strings.Join(turn.Args, " ")+turn.Context, token)
	assert.Regexp(t, `(?s)task `+id+`.*assignment.*MCP server "drover".*bounded request.*at once.*propose a plan`, turn.Context)

	assert.Contains(t, turn.Bridge("tools").Stdout, "send_message {text, to?}")
	d.Refused(d.Finish(turn.DroverCommand("list")), "use `drover bridge`")
	d.Refused(d.Finish(turn.DroverCommand("message", "add", otherID, "As the user")), "not offered inside an attempt")
	assert.NotContains(t, d.Finish(turn.DroverCommand("--help")).Stdout, "merge")
	d.Refused(d.Drover("bridge", "tools"), "no_bridge: ")

	call := turn.DroverCommand("bridge", "call", "send_message")
	call.Stdin = strings.NewReader("\ufeff{\"text\": \"My token is " + token + "\"}\r\n")
	assert.Equal(t, "My token is [key hidden]", harness.Decode[task.Message](d.World, d.Finish(call)).Text)
	overMCP := mount(t, address, otherToken)
	text, _ := overMCP("assignment", "{}")
	assert.True(t, strings.HasPrefix(text, `{"task":"`+otherID), text)
	text, _ = overMCP("inbox", `{"all":true}`)
	assert.JSONEq(t, `{"messages":[]}`, text)

	var endpoint api.Endpoint
	require.NoError(t, json.Unmarshal([]byte(d.Read(d.Data.EndpointFile())), &endpoint))
	tasks := fmt.Sprintf("http://127.0.0.1:%d/v1/tasks", endpoint.Port)
	assert.Equal(t, "200", knock(t, endpoint.Token, http.MethodGet, tasks, "", nil))
	assert.Equal(t, "401", knock(t, token, http.MethodGet, tasks, "", nil))
	assert.Equal(t, "404 not_found", knock(t, token, http.MethodGet, address+"/v1/tasks", "", nil))
	assert.Equal(t, "401 unauthorized", knock(t, endpoint.Token, http.MethodGet, address+"/tools", "", nil))

	folders := func() []string {
		found, _ := filepath.Glob(filepath.Join(d.Env.Get("TMPDIR"), "drover-turn*"))
		return found
	}
	require.Len(t, folders(), 2)
	require.NoError(t, filepath.Walk(folders()[0], func(path string, info fs.FileInfo, err error) error {
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return err
	}))
	turn.Warn("token " + token)
	turn.Finish("It was " + token)
	assert.Equal(t, "It was [key hidden]", d.settled(id, task.Ready, "").Result)
	assert.True(t, d.detail(id).History[0].Unmounted, "this fake never connected over MCP")
	d.Refused(turn.Bridge("assignment"), "unauthorized: ")
	assert.Len(t, folders(), 1)

	next := d.proceed(id)
	_, nextToken := passOf(next)
	mount(t, address, nextToken)
	d.Refused(turn.Bridge("assignment"), "unauthorized: ")
	next.Finish("Done.")
	d.settled(id, task.Ready, "")
	assert.False(t, d.detail(id).History[1].Unmounted)

	d.CrashAll(engine)
	require.Len(t, folders(), 1)
	d.settled(otherID, task.NeedsAttention, task.Interrupted)
	assert.Empty(t, folders())
	assert.Equal(t, harness.Result{Code: 1}, d.Finish(d.Command("grep", "-rlF", "-e", token, "-e", otherToken, d.Dir)))
}

// withheldCodes come only from what the user does, and never through the bridge.
var withheldCodes = []string{"unproven", "no_target", "changed", "no_program", "partly_merged", "markers", "diverged", "no_pull_request", "remote",
	"secret", "held", "race", "cancelled"}

func TestEveryCodeOfTheBridgeIsDocumented(t *testing.T) {
	t.Parallel()
	project, declaration := os.DirFS("../.."), regexp.MustCompile(`\bCode\w+ +(?:task\.)?Code = "(\w+)"`)
	var declared, documented []string
	require.NoError(t, fs.WalkDir(project, "convoy", func(path string, _ fs.DirEntry, err error) error {
		source, _ := fs.ReadFile(project, path)
		if !bytes.Contains(source, []byte(`Code = "`)) {
			return err
		}
		for _, found := range declaration.FindAllSubmatch(source, -1) {
			if code := string(found[1]); !slices.Contains(withheldCodes, code) {
				declared = append(declared, code)
			}
		}
		return err
	}))
	page, err := fs.ReadFile(project, "docs/reference/bridge.md")
	require.NoError(t, err)
	_, table, _ := strings.Cut(string(page), "\n## Error codes")
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|").FindAllStringSubmatch(table, -1) {
		documented = append(documented, row[1])
	}
	require.Contains(t, declared, string(bridge.CodeUnauthorized))
	assert.ElementsMatch(t, declared, documented)
}
