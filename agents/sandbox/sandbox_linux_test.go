package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

// TestMain lets the test program stand in for drover, and for the programs that are confined.
func TestMain(m *testing.M) {
	switch strings.Join(os.Args[1:min(2, len(os.Args))], "") {
	case Command:
		fmt.Fprintln(os.Stderr, Enter(os.Args[2:]))
		os.Exit(126)
	case "serve":
		listener, _ := new(net.ListenConfig).Listen(context.Background(), "tcp", os.Args[2])
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "inside") }))
	}
	os.Exit(m.Run())
}

// box is a home folder, and a policy that opens only its folder work.
type box struct {
	t      *testing.T
	home   string
	policy Policy
	env    proc.Env
}

func newBox(t *testing.T) *box {
	t.Parallel()
	require.NoError(t, Complete())
	self, err := os.Executable()
	require.NoError(t, err)
	b := &box{t: t, home: resolved(t.TempDir())}
	b.env = proc.Env{"HOME=" + b.home, "PATH=/usr/bin:/bin"}
	b.policy = Policy{Helper: self, Write: []string{b.at("work")}}
	b.write("work/a", "closed/key")
	return b
}

func (b *box) at(name string) string { return filepath.Join(b.home, name) }

func (b *box) write(names ...string) {
	for _, name := range names {
		require.NoError(b.t, os.MkdirAll(filepath.Dir(b.at(name)), 0o700))
		require.NoError(b.t, os.WriteFile(b.at(name), []byte("the user's"), 0o600))
	}
}

func (b *box) confine(program string, args ...string) proc.Spec {
	spec, release, err := b.policy.Confine(proc.Spec{Path: program, Args: args, Dir: b.at("work"), Env: b.env})
	require.NoError(b.t, err)
	b.t.Cleanup(release)
	return spec
}

// try runs commands in one sandbox, and checks which of them succeed.
func (b *box) try(succeed, fail []string) {
	b.t.Helper()
	var script strings.Builder
	for _, command := range append(succeed, fail...) {
		fmt.Fprintf(&script, "if (%s) >&2; then echo %s; fi\n", command, proc.QuoteForSh(command))
	}
	result, err := proc.Capture(b.t.Context(), b.confine("/bin/bash", "-c", script.String()))
	require.NoError(b.t, err)
	assert.Equal(b.t, succeed, strings.Split(strings.TrimSpace(string(result.Stdout)), "\n"), string(result.Stderr))
}

func TestOnlyWhatIsGrantedIsThere(t *testing.T) {
	b := newBox(t)
	b.write("docs/a", "repo/config", "repo/objects/a", "dotfiles/tool", "state/settings", "state/deep/er/hook", "state/log")
	require.NoError(t, os.Symlink("dotfiles", b.at("linked")))
	require.NoError(t, os.Symlink("../docs/a", b.at("state/link")))
	b.policy = b.policy.With(Policy{
		Read: []string{b.at("docs"), b.at("repo"), b.at("linked/tool")}, Write: []string{b.at("state")}, Records: []string{b.at("repo/objects")},
		Sealed: []string{b.at("state/settings"), b.at("state/deep/er/hook"), b.at("state/link"), b.at("state/missing")},
	})
	socket, err := new(net.ListenConfig).Listen(t.Context(), "unix", b.at("bus"))
	require.NoError(t, err)
	defer socket.Close()

	b.try([]string{
		"echo x >a && ln -s a link", "cat ~/docs/a ~/linked/tool ~/state/link", "echo x >~/repo/objects/b", "echo x >~/state/log", "ls / ~",
		"echo x >$TMPDIR/x", "echo x >/dev/stderr", "cat <(echo x)", "exec 9<>/dev/ptmx", "grep -q 'CapEff:.0*$' /proc/self/status", "grep -q 'CapBnd:.0*$' /proc/self/status",
	}, []string{
		"test -e ~/closed", "test -e ~/bus", "echo x >~/new", "echo x >~/docs/a", "chmod 0 ~/docs/a", "touch ~/repo/config", "ln -s a ~/repo/objects/link",
		"echo x >~/state/settings", "mv ~/state/log ~/state/settings", "rm ~/state/link", "mv ~/state/deep ~/state/away", "echo x >~/state/deep/er/hook",
		"test -e /proc/self/fd/3", "cat /proc/" + strconv.Itoa(os.Getpid()) + "/environ",
	})
}

func TestScratchFoldersArePrivate(t *testing.T) {
	b := newBox(t)
	turn, err := os.MkdirTemp("/tmp", "drover-test") //nolint:usetesting // Its place is what is tested.
	require.NoError(t, err)
	defer os.RemoveAll(turn)
	b.policy.Records = []string{turn}
	name := filepath.Base(turn) + "-x"
	b.try([]string{
		"echo x >" + turn + "/mail", "ln -s a /tmp/" + name, "echo x >/dev/shm/" + name, "echo x >/var/tmp/" + name,
	}, []string{"ln -s a " + turn + "/link"})
	assert.FileExists(t, filepath.Join(turn, "mail"))
	for _, folder := range scratchFolders {
		assert.NoFileExists(t, filepath.Join(folder, name))
	}
}

func answering(t *testing.T, text string) (address string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, text, " ", r.Host) }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestTheNetworkIsAnAllowList(t *testing.T) {
	b := newBox(t)
	listed := answering(t, "listed")
	other := answering(t, "other")
	b.env = b.env.With("http_proxy=http://user:secret@" + answering(t, "upstream"))
	b.policy.Network = Network{
		Hosts:  []string{listed, "listed.test"},
		Decide: func(_ context.Context, host string) bool { return host == "asked.test" },
	}
	b.try([]string{
		"curl -fs " + listed + " | grep listed", "curl -fs listed.test | grep 'upstream listed.test'", "curl -fs asked.test | grep upstream",
		"curl -s other.test | grep 'not allow the host other.test'", "test $(grep -c : /proc/net/dev) = 1",
	}, []string{
		"curl -fs " + other, "curl -fs --noproxy '' " + other, "curl -fs listed.test:8080", "env | grep secret",
	})
}

type published struct{ inside, outside int }

// serve starts a server in the sandbox, and returns its process and the news of its ports.
func (b *box) serve(address string) (*proc.Process, <-chan published) {
	news := make(chan published, 2)
	b.policy.Network = Network{Publish: true, Published: func(inside, outside int) { news <- published{inside, outside} }}
	process, err := proc.Start(b.confine("/bin/sh", "-c", `"$0" serve "$1" & read -r _; kill $!; read -r _`, b.policy.Helper, address))
	require.NoError(b.t, err)
	b.t.Cleanup(func() {
		process.End()
		process.Close()
	})
	return process, news
}

func fetch(t *testing.T, port int) string {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", "localhost:"+strconv.Itoa(port))
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "GET / HTTP/1.0\r\n\r\n")
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	return string(body)
}

func TestAServerInsideIsReachedFromOutside(t *testing.T) {
	b := newBox(t)
	process, news := b.serve("[::1]:0")
	port := <-news
	assert.Equal(t, "inside", fetch(t, port.outside))
	fmt.Fprintln(process.Stdin)
	assert.Equal(t, published{port.inside, 0}, <-news)
}

func TestAServerWhosePortIsTakenGetsAnother(t *testing.T) {
	b := newBox(t)
	_, taken, _ := strings.Cut(answering(t, "outside"), ":")
	_, news := b.serve("0.0.0.0:" + taken)
	port := <-news
	assert.Equal(t, taken, strconv.Itoa(port.inside))
	assert.Equal(t, "inside", fetch(t, port.outside))
	assert.Contains(t, fetch(t, port.inside), "outside")
}

func TestWithoutNamespacesFilesAreStillConfined(t *testing.T) {
	b := newBox(t)
	args := append(append([]string{Command}, b.policy.args()...), "--", "/bin/sh", "-c", "echo x >a && ! cat ../closed/key")
	result, err := proc.Capture(t.Context(), proc.Spec{Path: b.policy.Helper, Args: args, Dir: b.at("work"), Env: b.env})
	require.NoError(t, err)
	assert.Zero(t, result.Code, string(result.Stderr))
	assert.Contains(t, string(result.Stderr), "Permission denied")
}
