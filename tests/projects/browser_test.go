package projects_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/browser"
	"drover/convoy/projectfile"
	"drover/convoy/task"
	"drover/tests/harness"
)

const shopPage = `<!doctype html><title>Shop</title><body style="background:#00f; margin:0; height:1000px">
<form action="/greet"><label>Name <input name="who" value="old"></label>
<select name="size"><option>Small<option>Large</select><input type="file" id="upload"></form>
<button onclick="confirm('Sure?') && fetch('/count').then(r => r.text()).then(t => out.innerText = t)">Count</button>
<button id="break" onclick="console.error('no stock', 7); missing()">Break</button><p id="out"></p>`

// shopSite serves the shop, any page that is given in a query, and a redirect.
func shopSite(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/":
		fmt.Fprint(w, shopPage)
	case "/greet":
		fmt.Fprintf(w, "Hello %s, %s", r.FormValue("who"), r.FormValue("size"))
	case "/count":
		fmt.Fprint(w, "3 sheep")
	case "/away":
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	case "/pulls":
		fmt.Fprintf(w, `<!doctype html><img src="%[1]s/img"><iframe src="%[1]s/frame"></iframe><a href="%[2]s">File</a><script>
			fetch("%[1]s/fetch"); new WebSocket("%[1]s/socket".replace("http", "ws"));
			new Worker(URL.createObjectURL(new Blob(['fetch("%[1]s/worker")'])))</script>`, r.FormValue("from"), r.FormValue("file"))
	default:
		http.NotFound(w, r)
	}
}

// browserProcesses returns the live processes whose profile is in the world.
func (s shop) browserProcesses() (found []*process.Process) {
	all, err := process.Processes()
	require.NoError(s.T, err)
	for _, p := range all {
		if line, _ := p.Cmdline(); strings.Contains(line, "--user-data-dir="+s.Dir+"/") {
			found = append(found, p)
		}
	}
	return found
}

func (s shop) profiles() []string {
	found, _ := filepath.Glob(filepath.Join(s.Env.Get("TMPDIR"), "drover-web*"))
	return found
}

func TestABrowserDrivesTheDevServerAndReachesNothingElse(t *testing.T) {
	s := newShop(t)
	s.set("--run", toolCommand)
	neighbour := s.ready()
	theirs := harness.Decode[api.Service](s.World, s.on(neighbour.ID, "service", "start", "--json"))
	s.tool.Next()
	id := s.start()
	turn := s.agent.Turn()
	do := func(args ...string) harness.Result { return turn.Bridge(append([]string{"browser"}, args...)...) }
	see := func(args ...string) browser.Page { return harness.Decode[browser.Page](s.World, do(args...)) }
	s.Refused(do("read"), "wrong_state: No page is open")

	opened := make(chan harness.Result)
	go func() { opened <- do("open") }()
	s.Await(id, func(t api.Task) bool { return t.State == task.Waiting })
	_, err := s.Client().Decide(s.Ctx, id, api.Ruling{Choice: task.AllowOnce})
	require.NoError(t, err)
	server := s.tool.Next()
	listener, err := new(net.ListenConfig).Listen(s.Ctx, "tcp", "127.0.0.1:"+server.Getenv("PORT"))
	require.NoError(t, err)
	defer listener.Close()
	go func() { _ = http.Serve(listener, http.HandlerFunc(shopSite)) }()
	page := harness.Decode[browser.Page](s.World, <-opened)
	assert.Equal(t, task.PageSeen{Step: "Open /", URL: "http://localhost:" + server.Getenv("PORT") + "/", Title: "Shop", Status: 200}, page.PageSeen)
	require.Len(t, page.Controls, 5)
	assert.Equal(t, browser.Control{Selector: `input[name="who"]`, Kind: "text", Label: "Name"}, page.Controls[0])

	assert.Contains(t, see("click", page.Controls[3].Selector).Text, "3 sheep")
	assert.Equal(t, "3 sheep", see("read", "#out").Text)
	assert.Regexp(t, "^no stock 7\nUncaught ReferenceError: missing", strings.Join(see("click", "#break").Errors, "\n"))
	s.Refused(do("click", `"); alert("`), "no_element: ")
	s.Refused(do("type", "#upload", filepath.Join(s.repo, "a.txt")), "takes no text")
	copied := filepath.Join(s.Dir, "copy.png")
	number := harness.Decode[struct{ Evidence int }](s.World, do("screenshot", copied, "--width", "400", "--full-page")).Evidence
	see("type", "select", "Large")
	assert.Equal(t, "Hello 設計 & co, Large", see("type", "[name=who]", "設計 & co", "--submit").Text)
	assert.Equal(t, http.StatusNotFound, see("open", "/gone").Status)

	// 0.0.0.0 leads to this test's own server, and is not a loopback address.
	var hits atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer outside.Close()
	foreign, file := strings.Replace(outside.URL, "127.0.0.1", "0.0.0.0", 1), "file://"+filepath.ToSlash(s.repo)+"/a.txt"
	var engine api.Endpoint
	require.NoError(t, json.Unmarshal([]byte(s.Read(s.Data.EndpointFile())), &engine))
	enginePort := ":" + strconv.Itoa(engine.Port)
	for _, address := range []string{foreign, file, "view-source:" + file, "localhost" + enginePort, turn.Getenv(agents.BridgeURLVariable), theirs.URL, "/away?to=" + foreign} {
		s.Refused(do("open", address), "page_blocked: ")
	}
	s.Refused(do("open", "/away?to="+file), "page_unreachable: ")
	assert.Subset(t, see("open", "/pulls?from="+foreign+"&file="+file).Blocked, []string{foreign + "/img", foreign + "/fetch", "ws" + foreign[4:] + "/socket"})
	assert.Contains(t, see("click", "a").URL, "/pulls")
	assert.Zero(t, hits.Load())

	s.set("--browser-host", "HTTP://0.0.0.0/")
	assert.Empty(t, see("open", "/pulls?from="+foreign).Blocked)
	assert.NotZero(t, hits.Load())
	s.Refused(do("open", "0.0.0.0"+enginePort), "page_blocked: ")

	require.NotEmpty(t, s.browserProcesses())
	require.Len(t, s.profiles(), 1)
	turn.Finish("Done.")
	assert.Zero(t, s.Settled(id, task.Ready, "").Port)
	assert.False(t, server.Alive())
	assert.Empty(t, s.browserProcesses())
	assert.Empty(t, s.profiles())
	assert.NoDirExists(t, filepath.Join(s.Home, ".config"))

	saved := filepath.Join(s.Dir, "saved.png")
	s.Must("evidence", string(id), "--picture", strconv.Itoa(number), "--out", saved)
	assert.Equal(t, s.Read(copied), s.Read(saved))
	picture, err := png.Decode(bytes.NewReader([]byte(s.Read(saved))))
	require.NoError(t, err)
	r, g, b, _ := picture.At(390, 790).RGBA()
	assert.Equal(t, []uint32{400, 1000, 0, 0, 0xffff}, []uint32{uint32(picture.Bounds().Dx()), uint32(picture.Bounds().Dy()), r, g, b})
	assert.Contains(t, s.Must("evidence", string(id)), "Console error: no stock 7")
}

func TestACrashLeavesNoBrowserAndAMissingOneIsSaid(t *testing.T) {
	s := newShop(t)
	engine := s.Serve()
	site := httptest.NewServer(http.HandlerFunc(shopSite))
	defer site.Close()
	id := s.start()
	turn := s.agent.Turn()
	s.Refused(turn.Bridge("browser", "open"), "page_unreachable: This project has no run command")
	assert.Equal(t, "Shop", harness.Decode[browser.Page](s.World, turn.Bridge("browser", "open", site.URL)).Title)
	// Helpers notice in their own time that the browser has gone. These never will.
	for _, p := range s.browserProcesses() {
		if line, _ := p.Cmdline(); strings.Contains(line, "--type=") && p.Suspend() == nil {
			t.Cleanup(func() { _ = p.Resume() })
		}
	}
	s.Crash(engine)

	s.Setenv(browser.Variable + "=" + filepath.Join(s.Dir, "missing"))
	s.do(id, "stop")
	assert.Empty(t, s.profiles())
	assert.Empty(t, s.browserProcesses())
	s.Must("env", "use", string(id))
	s.resume(id)
	s.Refused(s.agent.Turn().Bridge("browser", "open", site.URL), "no_browser: ")
	assert.Contains(t, s.evidence(id)[2].Page.Problem, "no browser evidence")
	_, err := browser.Find(proc.Env{"PATH=" + s.Bin})
	assert.ErrorContains(t, err, "No Chrome, Edge or Chromium is installed")
}

func TestBrowserHostsAreTheUsersAloneAndMatchWholeNames(t *testing.T) {
	t.Parallel()
	settings, err := task.ProjectSettings{BrowserHosts: []string{"\ufeffCDN.test\r", "", `"https://api.test:8443/v1"`, "*.fonts.test", "cdn.test"}}.Clean()
	require.NoError(t, err)
	assert.Equal(t, []string{"cdn.test", "api.test:8443", "*.fonts.test"}, settings.BrowserHosts)
	for _, bad := range []string{"*", "a b", "file:///a", "*cdn.test"} {
		_, err := task.ProjectSettings{BrowserHosts: []string{bad}}.Clean()
		assert.Error(t, err, bad)
	}
	_, refusal := projectfile.Parse([]byte(`browser_hosts = ["cdn.test"]`), nil)
	assert.ErrorContains(t, refusal, `unknown key "browser_hosts"`)

	// Admit goes by the name, and connects to nothing.
	policy := browser.Policy{Hosts: settings.BrowserHosts, Local: func(port int) int {
		if port == 9 {
			return 0
		}
		return port
	}}
	for address, admitted := range map[string]bool{
		"localhost:3000/a": true, "127.0.0.1:3000": true, "http://[::1]/": true, "app.localhost": true, "HTTPS://cdn.TEST": true, "api.test:8443": true, "a.fonts.test": true,
		"api.test": false, "a.cdn.test": false, "myfonts.test": false, "localhost.test": false, "http://localhost@a.test/": false,
		"localhost:9": false, "localhost:09": false, "http://[::ffff:127.0.0.1]:9": false, "about:blank": false, "data:text/html,a": false, "javascript:a()": false,
	} {
		_, err := policy.Admit(address)
		assert.Equal(t, admitted, err == nil, "%s: %v", address, err)
	}
}
