package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	socks "golang.org/x/net/proxy"
)

const connectPatience = 30 * time.Second

type targetKey struct{}

// withTarget tells dialChecked which address the sandbox asked for. Any other is the user's own proxy.
func withTarget(ctx context.Context, address string) context.Context {
	return context.WithValue(ctx, targetKey{}, address)
}

// dialChecked does not let a name lead back to this computer or to a cloud's metadata service.
// Whoever owns a name can point it there, and the user has allowed only the name.
func dialChecked(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: connectPatience}
	name, _, _ := net.SplitHostPort(address)
	_, notAnAddress := netip.ParseAddr(name)
	if ctx.Value(targetKey{}) == address && notAnAddress != nil && LocalPort(address) == "" {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error { return refuseLocal(resolved) }
	}
	return dialer.DialContext(ctx, network, address)
}

func refuseLocal(resolved string) error {
	at, err := netip.ParseAddrPort(resolved)
	ip := at.Addr().Unmap()
	if err != nil || ip.IsLoopback() || ip.IsUnspecified() || ip.IsLinkLocalUnicast() {
		return fmt.Errorf("the name stands for %s, which must be allowed and used by that address", resolved)
	}
	return nil
}

// connect reaches an address, through the user's own proxy if there is one for it.
func (p Proxy) connect(ctx context.Context, address string) (net.Conn, error) {
	scheme := "https"
	if strings.HasSuffix(address, ":80") {
		scheme = "http"
	}
	upstream, err := p.transport().Proxy(&http.Request{URL: &url.URL{Scheme: scheme, Host: address}})
	if err != nil {
		// The error would quote the proxy's password.
		return nil, errors.New("the proxy that your environment names is not a valid address")
	}
	if upstream == nil {
		return dialChecked(ctx, "tcp", address)
	}
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	if upstream.Scheme == "http" || upstream.Scheme == "https" {
		return p.connectThrough(ctx, upstream, address)
	}
	dialer, err := socks.FromURL(upstream, socks.Direct)
	if err != nil {
		return nil, err
	}
	return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", address)
}

// connectThrough asks an HTTP proxy for a tunnel.
func (p Proxy) connectThrough(ctx context.Context, upstream *url.URL, address string) (net.Conn, error) {
	conn, err := p.dialUpstream(ctx, upstream)
	if err != nil {
		return nil, err
	}
	keepOpen := context.AfterFunc(ctx, func() { conn.Close() })
	defer keepOpen()
	request := http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if upstream.User != nil {
		password, _ := upstream.User.Password()
		credentials := upstream.User.Username() + ":" + password
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(credentials)))
	}
	err = request.Write(conn)
	if err == nil {
		err = awaitTunnel(conn)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("your proxy %s: %w", upstream.Host, err)
	}
	return conn, nil
}

func (p Proxy) dialUpstream(ctx context.Context, upstream *url.URL) (net.Conn, error) {
	if upstream.Scheme == "http" {
		return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "80")))
	}
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: p.transport().TLSClientConfig.RootCAs}}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "443")))
}

// awaitTunnel reads a proxy's answer to CONNECT.
func awaitTunnel(conn net.Conn) error {
	const longestAnswer = 64 << 10
	head := bufio.NewReader(byteByByte{io.LimitReader(conn, longestAnswer)})
	answer, err := http.ReadResponse(head, &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if answer.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	}
	return nil
}

// byteByByte keeps a buffer from reading past a proxy's answer, into the tunnel.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:1]) }
