package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

func TestLists(t *testing.T) {
	hosts := []string{"Example.test", "*.cdn.test", "db.test:5432", "127.0.0.1:8080", "[2001:db8::1]:99"}
	for address, want := range map[string]bool{
		"example.test:443": true, "EXAMPLE.test.:80": true, "example.test": true, "example.test:22": false, "a.example.test:443": false, "badexample.test:443": false,
		"a.b.cdn.test:443": true, "cdn.test:443": false, "evilcdn.test:443": false, "a.cdn.test:8443": false,
		"db.test:5432": true, "db.test:443": false,
		"localhost:8080": true, "[::1]:8080": true, "0.0.0.0:8080": true, "localhost:80": false, "127.0.0.2:8080": false,
		"[2001:db8::1]:99": true, "[2001:db8::1]:443": false,
	} {
		assert.Equal(t, want, Lists(hosts, address), address)
	}
}

// start serves a proxy that allows some hosts, and returns its address.
func start(ctx context.Context, t *testing.T, env proc.Env, hosts ...string) string {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	allows := func(_ context.Context, host string) bool { return Lists(hosts, host) }
	go Proxy{Allows: allows, Env: env}.Serve(ctx, listener)
	return listener.Addr().String()
}

// send writes to a proxy, and returns the connection with the first line of the answer.
func send(t *testing.T, proxy, text string) (net.Conn, *bufio.Reader, string) {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", proxy)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	fmt.Fprint(conn, text)
	reader := bufio.NewReader(conn)
	status, _ := reader.ReadString('\n')
	return conn, reader, strings.TrimSpace(status)
}

func connect(address string) string {
	return "CONNECT " + address + " HTTP/1.1\r\nHost: " + address + "\r\n\r\n"
}

func TestHTTPSPassesUnread(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	defer server.Close()
	client := server.Client()
	client.Transport.(*http.Transport).Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: start(t.Context(), t, nil, server.Listener.Addr().String())})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	answer, err := client.Do(request)
	require.NoError(t, err)
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	assert.Equal(t, "hello", string(body))
}

func TestAStreamArrivesAsItIsWritten(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s %q\n", r.URL.RawQuery, r.Header.Get("X-Forwarded-For"))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	conn, reader, status := send(t, start(t.Context(), t, nil, server.Listener.Addr().String()), "GET "+server.URL+"/?a=1;b HTTP/1.0\r\n\r\n")
	defer conn.Close()
	require.Equal(t, "HTTP/1.0 200 OK", status)
	for line := ""; !strings.HasPrefix(line, "a="); {
		var err error
		line, err = reader.ReadString('\n')
		require.NoError(t, err)
		status = line
	}
	assert.Equal(t, "a=1;b \"\"\n", status)
}

func TestRefusals(t *testing.T) {
	proxy := start(t.Context(), t, nil, "example.test")
	for request, want := range map[string]string{
		connect("other.test:443"):                                       "403",
		connect("example.test:22"):                                      "403",
		"GET http://other.test/ HTTP/1.1\r\nHost: example.test\r\n\r\n": "403",
		"GET / HTTP/1.1\r\nHost: example.test\r\n\r\n":                  "400",
		connect("*.test:443"):                                           "400",
		connect("a.test:99999"):                                         "400",
		connect("[fe80::1%25x]:80"):                                     "400",
	} {
		_, _, status := send(t, proxy, request)
		assert.Contains(t, status, want, request)
	}
}

func TestANameMayNotLeadBackToThisComputer(t *testing.T) {
	for _, resolved := range []string{"127.0.0.1:80", "127.9.9.9:443", "[::1]:80", "[::ffff:127.0.0.1]:80", "0.0.0.0:80", "169.254.0.1:80"} {
		require.Error(t, refuseLocal(resolved), resolved)
	}
	require.NoError(t, refuseLocal("10.0.0.1:443"), "a company's registry may be on its own network")
}

// upstream is a proxy that wants a password, speaks first in its tunnels, and then says back all that it got.
func upstream(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic bWU6cEBzcw==" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n\r\n%s\n", r.Host)
		got, _ := io.ReadAll(buffered)
		_, _ = conn.Write(got)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestTheUsersOwnProxyIsHonoured(t *testing.T) {
	for _, variable := range []string{"HTTPS_PROXY", "https_proxy", "ALL_PROXY"} {
		proxy := start(t.Context(), t, proc.Env{variable + "=http://me:p%40ss@" + upstream(t)}, "example.test")
		conn, reader, _ := send(t, proxy, connect("example.test:443")+"early ")
		fmt.Fprint(conn, "late")
		require.NoError(t, conn.(*net.TCPConn).CloseWrite())
		rest, _ := io.ReadAll(reader)
		assert.Equal(t, "\r\nexample.test:443\nearly late", string(rest), variable)
	}
}

func TestARefusalOfTheUsersProxyIsPassedOnWithoutItsPassword(t *testing.T) {
	proxy := start(t.Context(), t, proc.Env{"HTTPS_PROXY=http://me:secret@" + upstream(t)}, "example.test")
	_, reader, status := send(t, proxy, strings.Replace(connect("example.test:443"), "1.1", "1.0", 1))
	rest, _ := io.ReadAll(reader)
	assert.Contains(t, status, "502")
	assert.Contains(t, string(rest), "407 Proxy Authentication Required")
	assert.NotContains(t, string(rest), "secret")
}

func TestTunnelsEndWithTheSandbox(t *testing.T) {
	ctx, end := context.WithCancel(t.Context())
	proxy := start(ctx, t, proc.Env{"HTTPS_PROXY=http://me:p%40ss@" + upstream(t)}, "example.test")
	_, reader, status := send(t, proxy, connect("example.test:443"))
	require.Contains(t, status, "200")
	end()
	_, err := reader.ReadString('!')
	require.Error(t, err)
}
