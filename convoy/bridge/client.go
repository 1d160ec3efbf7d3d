package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"drover/convoy/task"
)

// Client speaks the plain form of the bridge. Every error is a *task.Refusal, or the context's.
type Client struct {
	address, token string
}

// NewClient refuses an address that would take the token off this machine.
func NewClient(address, token string) (Client, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	token = strings.TrimSpace(token)
	if err != nil || token == "" || parsed.Scheme != "http" || parsed.Hostname() != "127.0.0.1" && parsed.Hostname() != "localhost" {
		return Client{}, task.Refuse(CodeNoBridge,
			"There is no bridge here: it is for an agent that Drover runs, whose environment has DROVER_BRIDGE_URL and DROVER_BRIDGE_TOKEN. If you are one, your CLI withholds them; tell the user so.")
	}
	return Client{address: "http://" + parsed.Host, token: token}, nil
}

// Tools lists what the token opens.
func (c Client) Tools(ctx context.Context) (tools []Tool, err error) {
	data, err := c.send(ctx, http.MethodGet, "/tools", nil)
	if err == nil {
		err = json.Unmarshal(data, &tools)
	}
	return tools, err
}

// Call calls a tool with a JSON object, and returns its result.
func (c Client) Call(ctx context.Context, name string, arguments []byte) (json.RawMessage, error) {
	if len(arguments) > MaxRequest {
		return nil, errTooLarge
	}
	return c.send(ctx, http.MethodPost, "/tools/"+url.PathEscape(name), arguments)
}

// relayPath is where a runner passes its agents' calls on to the engine.
const relayPath = "/relay/"

// Relay is Call with the picture too.
func (c Client) Relay(ctx context.Context, name string, arguments []byte) (reply Reply, err error) {
	data, err := c.send(ctx, http.MethodPost, relayPath+url.PathEscape(name), arguments)
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	return reply, err
}

// Await is Call, made again for as long as the user has yet to allow or deny it.
func (c Client) Await(ctx context.Context, name string, arguments []byte) (json.RawMessage, error) {
	for {
		result, err := c.Call(ctx, name, arguments)
		if err == nil || refusalOf(err).Code != CodePending {
			return result, err
		}
	}
}

var errUnreachable = task.Refuse(CodeUnreachable,
	"The bridge does not answer. Either Drover has quit, or this CLI's own sandbox blocks local connections. Do not work around that: use the MCP server \"drover\" if you have it, or else tell the user.")

func (c Client) send(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.address+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	// A bare transport, so that the token follows no proxy and no redirect.
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	var data []byte
	if err == nil {
		defer reply.Body.Close()
		data, err = io.ReadAll(reply.Body)
	}
	var refusal task.Refusal
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil && reply.StatusCode == http.StatusOK:
		return data, nil
	case err == nil && json.Unmarshal(data, &refusal) == nil && refusal.Code != "":
		return nil, &refusal
	}
	return nil, errUnreachable
}
