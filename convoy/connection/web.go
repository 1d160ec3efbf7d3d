package connection

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"drover/convoy/task"
)

// serveWeb holds a session over streamable HTTP, or else the older SSE transport, until the link ends.
func (l *link) serveWeb(place Place) error {
	endpoint := l.Secrets[task.SecretURL]
	origin, err := parseAddress(endpoint)
	if err != nil {
		return err
	}
	transport := place.Env.Transport()
	client := &http.Client{Transport: courier{l, origin, transport}}
	streamable := &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}
	older := &mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: client}
	if err := l.connect(attempt{streamable, handshake}, attempt{streamable, ""}, attempt{older, handshake}); err != nil {
		l.fail(l.lost("could not be reached as an MCP server (" + err.Error() + ")"))
		return nil //nolint:nilerr // The link carries the fault.
	}
	<-l.life.Done()
	// Saying goodbye is a courtesy, which nothing waits for.
	go func() {
		_ = l.session.Close()
		transport.CloseIdleConnections()
	}()
	return nil
}

// courier adds a connection's headers to requests, and so lets none go to another origin.
type courier struct {
	link   *link
	origin *url.URL
	next   http.RoundTripper
}

func (c courier) RoundTrip(r *http.Request) (*http.Response, error) {
	l := c.link
	if r.URL.Scheme != c.origin.Scheme || r.URL.Host != c.origin.Host {
		return nil, errors.New("it sent Drover on to " + r.URL.Scheme + "://" + r.URL.Host + "; if you trust that address, make it the url")
	}
	r = r.Clone(r.Context())
	for _, name := range l.Headers {
		r.Header.Set(name, l.Secrets[task.SecretHeader(name)])
	}
	reply, err := c.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden {
		l.fail(l.fault(task.CodeConnectionAuth, "answered "+reply.Status+"; give it a valid token under headers. Drover cannot sign in with OAuth"))
	}
	reply.Body = metered{reply.Body, l}
	return reply, nil
}
