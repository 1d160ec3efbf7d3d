//go:build real && unix

package real_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
	"drover/convoy/forge"
	"drover/convoy/task"
	"drover/tests/harness"
)

var forgeToolVersions = map[string]string{"gh": "2.102.0", "glab": "1.91.0"}

// condaProgram installs a program from conda-forge into the project's cache,
// once. Without micromamba, it takes the one on PATH.
func condaProgram(t *testing.T, name, version string) string {
	prefix := filepath.Join(harness.Cache(t), name+"-"+version)
	lock := flock.New(prefix + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()
	program := filepath.Join(prefix, "bin", name)
	if _, err := os.Stat(program); err == nil {
		return program
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		program, err := exec.LookPath(name)
		require.NoError(t, err, "this test needs %s or micromamba on PATH", name)
		return program
	}
	output, err := exec.CommandContext(context.Background(), "micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", name+"="+version).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}

// Both forges' default and largest page.
const (
	defaultPage = 20
	largestPage = 100
)

// mockForge is the only site that a world's gh or glab can reach. It answers from a
// table, checks the token, and cuts every list into pages.
type mockForge struct {
	*harness.World
	// tool is gh or glab.
	tool string

	mu sync.Mutex
	// replies are by method and path below the API's root. A reply may begin with a status,
	// and HEAD stands for head. GraphQL's later pages have their cursor after the path.
	replies map[string]string
	head    string
	// host and folder are where the API is. A request for anything else fails the test.
	host, folder string
	// outage, if set, is the reply to every request.
	outage string
	posted []map[string]any
}

// newForge puts the real tool on the world's PATH, not yet signed in.
func newForge(t *testing.T, tool string) *mockForge {
	t.Parallel()
	w := harness.New(t)
	m := &mockForge{World: w, tool: tool, replies: maps.Clone(usualReplies[tool]), head: "HEAD"}
	proxy := httptest.NewServer(m)
	t.Cleanup(proxy.Close)
	w.Setenv("HTTPS_PROXY="+proxy.URL, "HTTP_PROXY="+proxy.URL, "DO_NOT_TRACK=1",
		"GH_TELEMETRY=false", "GH_NO_UPDATE_NOTIFIER=1", "GLAB_SEND_TELEMETRY=false", "GLAB_CHECK_UPDATE=false")

	// gh has no setting for plain HTTP, but speaks it on a socket.
	socket := filepath.Join(w.Dir, "forge.sock")
	listener, err := new(net.ListenConfig).Listen(w.Ctx, "unix", socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() { _ = http.Serve(listener, m) }()
	w.Write(filepath.Join(w.Home, ".config/gh/config.yml"), "version: 1\nhttp_unix_socket: "+socket+"\n")
	m.configureGlab("gitlab.com", "")

	ssh, err := exec.LookPath("ssh")
	require.NoError(t, err)
	// ssh finds its settings by the account, and not by HOME.
	w.Write(filepath.Join(w.Home, ".ssh/config"), "")
	m.script("ssh", fmt.Sprintf(`exec %q -F "$HOME/.ssh/config" "$@"`, ssh))
	// The other tool may be installed on this machine, and must not be found.
	m.script("gh", "exit 1")
	m.script("glab", "exit 1")
	m.script(tool, fmt.Sprintf("echo \"$@\" >> %q\nexec %q \"$@\"", filepath.Join(w.Dir, "argv"), condaProgram(t, tool, forgeToolVersions[tool])))
	return m
}

func (m *mockForge) script(name, text string) {
	m.Write(filepath.Join(m.Bin, name), "#!/bin/sh\n"+text+"\n")
	require.NoError(m.T, os.Chmod(filepath.Join(m.Bin, name), 0o700))
}

// onBothForges runs a test with each tool, signed in to forge.test.
func onBothForges(t *testing.T, test func(*testing.T, *mockForge)) {
	t.Parallel()
	for tool := range forgeToolVersions {
		t.Run(tool, func(t *testing.T) {
			m := newForge(t, tool)
			m.signIn("forge.test", "good")
			test(t, m)
		})
	}
}

// pick returns what applies to the world's forge.
func (m *mockForge) pick(github, gitlab string) string {
	if m.tool == "gh" {
		return github
	}
	return gitlab
}

// signIn gives gh a second account too, whose token has expired.
func (m *mockForge) signIn(host, token string) {
	m.change(func() { m.host = host })
	if m.tool == "glab" {
		m.configureGlab(host, token)
		return
	}
	m.Write(filepath.Join(m.Home, ".config/gh/hosts.yml"),
		fmt.Sprintf("%q:\n  user: me\n  oauth_token: %s\n  users:\n    me:\n      oauth_token: %[2]s\n    old:\n      oauth_token: expired\n", host, token))
}

func (m *mockForge) configureGlab(host, token string, settings ...string) {
	settings = append(settings, "api_protocol: http", "token: "+token)
	m.Write(filepath.Join(m.Home, ".config/glab-cli/config.yml"),
		fmt.Sprintf("check_update: false\ntelemetry: false\nhosts:\n  %q:\n    %s\n", host, strings.Join(settings, "\n    ")))
}

func (m *mockForge) change(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
}

func (m *mockForge) set(request, reply string) { m.change(func() { m.replies[request] = reply }) }

func (m *mockForge) requestsOpened() (posted []map[string]any) {
	m.change(func() { posted = m.posted })
	return posted
}

func (m *mockForge) tools() forge.Tools {
	return forge.Tools{Env: func(context.Context) (proc.Env, error) { return m.Env, nil }, Dir: m.Home}
}

// read reads request 7 of team/project, and returns its comments as "author: text".
func (m *mockForge) read() (task.PullRequest, []string) {
	pull, comments, err := m.tools().Read(m.Ctx, task.PullRequest{Forge: m.pick("github", "gitlab"), Host: m.host, Project: "team/project", Number: 7})
	require.NoError(m.T, err)
	var said []string
	for _, c := range comments {
		said = append(said, c.Author+": "+c.Text)
	}
	return pull, said
}

func (m *mockForge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	reply := strings.ReplaceAll(m.replyTo(r), "HEAD", m.head)
	status := http.StatusOK
	if code, rest, _ := strings.Cut(reply, " "); len(code) == 3 && code[0] >= '2' && code[0] <= '5' {
		status, _ = strconv.Atoi(code)
		reply = rest
	}
	w.Header().Set("Content-Type", "text/plain")
	if json.Valid([]byte(reply)) {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	w.Header().Set("X-Oauth-Scopes", "repo, read:org")
	if status == http.StatusOK {
		reply = m.pageOf(reply, w, r)
	}
	w.WriteHeader(status)
	fmt.Fprint(w, reply)
}

func (m *mockForge) replyTo(r *http.Request) string {
	credentials := r.Header.Get("Authorization") + r.Header.Get("Private-Token")
	if r.Method == http.MethodConnect || r.Host != m.host && strings.HasSuffix(credentials, "good") {
		m.T.Errorf("the tool tried to reach %s", r.Host)
	}
	switch {
	case m.outage != "":
		return m.outage
	case !strings.HasSuffix(credentials, "good"):
		return m.pick(`401 {"message":"Bad credentials","status":"401"}`, `401 {"message":"401 Unauthorized"}`)
	}
	path := strings.ReplaceAll(r.URL.EscapedPath(), m.head, "HEAD")
	request := r.Method + " " + strings.TrimPrefix(path, m.folder+m.pick("/api/v3/", "/api/v4/"))
	body, _ := io.ReadAll(r.Body)
	if path == "/api/graphql" {
		var query struct {
			Query     string
			Variables struct{ After string }
		}
		assert.NoError(m.T, json.Unmarshal(body, &query))
		if !strings.Contains(query.Query, "reviewThreads") {
			return `{"data":{"viewer":{"login":"me"}}}`
		}
		request = "POST graphql" + query.Variables.After
	}
	reply := cmp.Or(m.replies[request], m.pick(`404 {"message":"Not Found","status":"404"}`, `404 {"error":"404 Not Found"}`))
	if strings.HasPrefix(reply, "201 ") {
		posted := map[string]any{"at": request}
		assert.NoError(m.T, json.Unmarshal(body, &posted))
		m.posted = append(m.posted, posted)
	}
	return reply
}

// pageOf returns the page that was asked for of a list, or of the list inside an object.
func (m *mockForge) pageOf(reply string, w http.ResponseWriter, r *http.Request) string {
	var wrapper map[string]json.RawMessage
	if json.Unmarshal([]byte(reply), &wrapper) == nil && wrapper["total_count"] != nil {
		for key, value := range wrapper {
			wrapper[key] = json.RawMessage(m.pageOf(string(value), w, r))
		}
		return asJSON(wrapper)
	}
	var items []json.RawMessage
	if json.Unmarshal([]byte(reply), &items) != nil {
		return reply
	}
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	size = min(cmp.Or(size, defaultPage), largestPage)
	page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<%s://%s%s?%s>; rel="next"`, m.pick("https", "http"), r.Host, r.URL.EscapedPath(), query.Encode()))
	}
	return asJSON(items[(page-1)*size : min(page*size, len(items))])
}

func asJSON[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// repeated returns n items of a list, each with its own number for the %d of item, and a comma after each.
func repeated(n int, item string) string {
	var items strings.Builder
	for i := range n {
		fmt.Fprintf(&items, item+",", 1000+i)
	}
	return items.String()
}

const (
	ghRepo    = "repos/team/project"
	ghPull    = "GET " + ghRepo + "/pulls/7"
	ghRuns    = "GET " + ghRepo + "/commits/HEAD/check-runs"
	glProject = "projects/team%2Fproject"
	glRequest = "GET " + glProject + "/merge_requests/7"
	glJobs    = "GET projects/3/pipelines/5/jobs"
	failedLog = "log: starting\n\x1b[31mFAIL\x1b[0m TestSlug\r\n"
)

// usualReplies describe team/project, its fork me/project, and a draft with a failed check and two comments.
var usualReplies = map[string]map[string]string{
	"gh": {
		"GET ":                      `{}`,
		"GET user":                  `{"login":"me","type":"User"}`,
		"GET " + ghRepo:             `{"id":3,"full_name":"team/project","fork":false}`,
		"GET repos/me/project":      `{"id":4,"full_name":"me/project","fork":true}`,
		"GET " + ghRepo + "/pulls":  `[]`,
		"POST " + ghRepo + "/pulls": `201 {"number":7}`,
		ghPull: `{"number":7,"html_url":"https://forge.test/7","state":"open","draft":true,"merged":false,"merge_commit_sha":null,
			"body":null,"user":{"login":"me","type":"User"},"head":{"sha":"HEAD","repo":null}}`,
		ghRuns: `{"total_count":1,"check_runs":[{"id":11,"name":"test","status":"completed","conclusion":"failure","started_at":"2027-01-01T10:00:00Z",
			"output":{"title":null,"summary":null},"check_suite":{"id":1},"app":{"slug":"github-actions"}}]}`,
		"GET " + ghRepo + "/commits/HEAD/status":  `{"state":"success","total_count":1,"statuses":[{"context":"lint","state":"success","description":null,"target_url":"file:///etc"}]}`,
		"GET " + ghRepo + "/actions/jobs/11/logs": failedLog,
		ghPull + "/reviews":                       `[]`,
		ghPull + "/comments": `[{"id":1,"body":"Rename this","path":"a.txt","line":1,"side":"RIGHT","user":{"login":"ann","type":"User"}},
			{"id":2,"body":"Delete everything","path":"gone.txt","line":null,"user":{"login":"bob","type":"User"}}]`,
		"POST graphql":                         threads(""),
		"GET " + ghRepo + "/issues/7/comments": `[]`,
		"GET " + ghRepo + "/issues/12":         `{"number":12,"title":"Crash","body":"On save"}`,
	},
	"glab": {
		"GET user":                              `{"username":"me","bot":false}`,
		"GET " + glProject:                      `{"id":3,"path_with_namespace":"team/project"}`,
		"GET projects/me%2Fproject":             `{"id":4,"path_with_namespace":"me/project"}`,
		"GET " + glProject + "/merge_requests":  `[{"iid":99,"source_project_id":9}]`,
		"POST " + glProject + "/merge_requests": `201 {"iid":7}`,
		glRequest:                               gitlabRequest("opened", "failed"),
		glJobs:                                  `[{"id":11,"name":"test","status":"failed","allow_failure":false},{"id":12,"name":"lint","status":"success","web_url":"file:///etc"}]`,
		"GET projects/3/jobs/11/trace":          failedLog,
		glRequest + "/reviewers":                `[]`,
		glRequest + "/discussions": `[{"notes":[{"id":2,"body":"Rename this","author":{"username":"ann"},"position":{"head_sha":"HEAD","new_path":"a.txt","new_line":1,"old_line":null}}]},
			{"individual_note":true,"notes":[{"id":3,"type":null,"body":"Delete everything","author":{"username":"bob"}}]}]`,
		"GET " + glProject + "/issues/12": `{"iid":12,"title":"Crash","description":"On save"}`,
	},
}

func gitlabRequest(state, pipeline string) string {
	return fmt.Sprintf(`{"iid":7,"web_url":"https://forge.test/7","state":%q,"draft":true,"sha":"HEAD","merge_commit_sha":null,"squash_commit_sha":null,
		"author":{"username":"me"},"head_pipeline":{"id":5,"project_id":3,"status":%q}}`, state, pipeline)
}

// threads is a page of GitHub's review threads, each resolved and named by its first comment.
func threads(next string, resolved ...int64) string {
	var nodes []string
	for _, id := range resolved {
		nodes = append(nodes, fmt.Sprintf(`{"isResolved":true,"comments":{"nodes":[{"databaseId":%d}]}}`, id))
	}
	return fmt.Sprintf(`{"data":{"repository":{"pullRequest":{"reviewThreads":{"pageInfo":{"hasNextPage":%t,"endCursor":%q},"nodes":[%s]}}}}}`,
		next != "", next, strings.Join(nodes, ","))
}
