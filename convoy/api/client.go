package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"drover/convoy/task"
)

// ErrDisconnected means that the engine has gone. Connect again.
var ErrDisconnected = errors.New("the connection to Drover's engine was lost")

// Client talks to one engine. It is safe for concurrent use.
type Client struct {
	endpoint Endpoint
	http     *http.Client
	// environment is the value of [EnvironmentHeader], if this client acts for a shell.
	environment string
}

// NewClient returns a client of the engine at endpoint. Most programs want [Connect].
func NewClient(endpoint Endpoint) *Client {
	// A transport of our own, so that the token never goes to a configured proxy.
	return &Client{endpoint: endpoint, http: &http.Client{Transport: &http.Transport{}}}
}

// Close releases the client's idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

type request struct {
	method string
	path   string
	query  url.Values
	body   any
}

// open sends a request and returns the body of a successful reply.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return nil, err
		}
	}
	address := fmt.Sprintf("http://127.0.0.1:%d/v1/%s?%s", c.endpoint.Port, r.path, r.query.Encode())
	req, err := http.NewRequestWithContext(ctx, r.method, address, &body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.endpoint.Token)
	req.Header.Set("Content-Type", "application/json")
	if c.environment != "" {
		req.Header.Set(EnvironmentHeader, c.environment)
	}
	reply, err := c.http.Do(req)
	if err != nil {
		return nil, lost(ctx)
	}
	if reply.StatusCode == http.StatusOK {
		return reply.Body, nil
	}
	defer reply.Body.Close()
	var refusal task.Refusal
	if json.NewDecoder(reply.Body).Decode(&refusal) != nil {
		return nil, fmt.Errorf("the engine answered %s", reply.Status)
	}
	if refusal.Code == "" {
		return nil, errors.New(refusal.Message)
	}
	return nil, &refusal
}

func lost(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return ErrDisconnected
}

func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var reply T
	body, err := c.open(ctx, r)
	if err != nil {
		return reply, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return reply, lost(ctx)
	}
	err = json.Unmarshal(data, &reply)
	return reply, err
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return call[T](ctx, c, request{method: http.MethodGet, path: path, query: query})
}

func post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return call[T](ctx, c, request{method: http.MethodPost, path: path, body: body})
}

// send makes a request whose reply holds nothing.
func (c *Client) send(ctx context.Context, method, path string, body any) error {
	_, err := call[struct{}](ctx, c, request{method: method, path: path, body: body})
	return err
}

// download copies a reply that is not JSON to w.
func (c *Client) download(ctx context.Context, w io.Writer, path string, query url.Values) error {
	body, err := c.open(ctx, request{method: http.MethodGet, path: path, query: query})
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(w, body)
	return err
}
