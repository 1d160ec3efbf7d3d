package browser

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"drover/convoy/task"
)

// Policy says what a browser may reach: this machine's loopback interface, and Hosts.
type Policy struct {
	// Hosts are names such as example.com, *.example.com and example.com:8443.
	Hosts []string
	// Local returns the loopback port that stands for one which a page names, or 0 if no page may reach that.
	Local func(port int) int
}

// Admit reads an address as people type it, and refuses one that a page may not have.
func (p Policy) Admit(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	page, err := url.Parse(address)
	if err != nil || page.Scheme == "" || page.Opaque != "" && page.Opaque[0] >= '0' && page.Opaque[0] <= '9' {
		page, err = url.Parse("http://" + address)
	}
	switch {
	case err != nil:
		return nil, task.Refuse(task.CodeInvalid, "%q is not an address; give one such as http://localhost:3000/.", task.OneLine(address, 100))
	case page.Scheme != "http" && page.Scheme != "https" || page.Hostname() == "":
		return nil, task.Refuse(CodeBlocked, "The browser opens only http and https addresses; serve the file on localhost.")
	}
	return page, p.admit(endpoint(page))
}

func endpoint(page *url.URL) string {
	usual := "80"
	if page.Scheme == "https" || page.Scheme == "wss" {
		usual = "443"
	}
	return net.JoinHostPort(page.Hostname(), cmp.Or(page.Port(), usual))
}

func isLocalhost(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// admit goes by the name alone, so that a refused one is not even looked up.
func (p Policy) admit(endpoint string) error {
	host, port, _ := net.SplitHostPort(strings.ToLower(endpoint))
	ip, _ := netip.ParseAddr(host)
	allows := func(pattern string) bool {
		name, only, _ := strings.Cut(pattern, ":")
		domain, wild := strings.CutPrefix(name, "*")
		return (only == "" || only == port) && (host == name || wild && strings.HasSuffix(host, domain))
	}
	switch {
	case isLocalhost(host) || ip.IsLoopback():
		_, err := p.localPort(port)
		return err
	case slices.ContainsFunc(p.Hosts, allows):
		return nil
	}
	return task.Refuse(CodeBlocked, "The browser may not reach %s. Use localhost, or ask the user to add that host in the project's settings.", task.OneLine(host, 100))
}

func (p Policy) localPort(port string) (string, error) {
	if number, err := strconv.Atoi(port); err == nil {
		if local := p.Local(number); local != 0 {
			return strconv.Itoa(local), nil
		}
	}
	return "", task.Refuse(CodeBlocked, "No server of this task listens on the port %s; open your own dev server.", task.OneLine(port, 10))
}

// dial connects if the policy allows it.
func (p Policy) dial(ctx context.Context, endpoint string) (net.Conn, error) {
	if err := p.admit(endpoint); err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(strings.ToLower(endpoint))
	dialer := net.Dialer{Timeout: 10 * time.Second}
	ip, _ := netip.ParseAddr(host)
	if !isLocalhost(host) && !ip.IsLoopback() {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error { return p.admitResolved(resolved) }
		return dialer.DialContext(ctx, "tcp", endpoint)
	}
	local, err := p.localPort(port)
	if err != nil {
		return nil, err
	}
	if ip.IsValid() {
		if conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, local)); err == nil {
			return conn, nil
		}
	}
	// A sandbox's servers are all at this address, wherever they listen inside.
	if conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", local)); err == nil {
		return conn, nil
	}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort("::1", local))
}

// admitResolved is for an allowed name, which may still lead back to this machine.
func (p Policy) admitResolved(resolved string) error {
	at, err := netip.ParseAddrPort(resolved)
	if err != nil {
		return err
	}
	isLocal := at.Addr().IsLoopback() || at.Addr().Unmap().IsUnspecified()
	if port := int(at.Port()); isLocal && p.Local(port) != port {
		return task.Refuse(CodeBlocked, "No server of this task listens on the port %d; open your own dev server at localhost.", port)
	}
	return nil
}

// Reach reports whether a server answers at an admitted address.
func (p Policy) Reach(ctx context.Context, page *url.URL) error {
	conn, err := p.dial(ctx, endpoint(page))
	if err == nil {
		return conn.Close()
	}
	return orRefusal(err, CodeUnreachable, "Nothing answers at %s; start the server, then try again.", page.Host)
}
