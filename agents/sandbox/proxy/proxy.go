// Package proxy is the only way from a sandbox to the network: an HTTP proxy
// that runs outside, and connects to none but the hosts that it is told to allow.
package proxy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"drover/agents/proc"
)

// Proxy serves one sandbox. It never reads what passes through a tunnel.
type Proxy struct {
	// Allows is given a [Host], before its name is looked up. It may wait for a person.
	Allows func(ctx context.Context, host string) bool
	// Env names the user's own proxy and certificates.
	Env proc.Env

	// transport is made on first use, since most programs never connect.
	transport func() *http.Transport
}

// Serve answers on a listener until ctx ends, and then closes it and all its connections.
func (p Proxy) Serve(ctx context.Context, listener net.Listener) {
	p.transport = sync.OnceValue(func() *http.Transport {
		transport := p.Env.Transport()
		transport.DisableCompression = true
		transport.DialContext = dialChecked
		context.AfterFunc(ctx, transport.CloseIdleConnections)
		return transport
	})
	server := &http.Server{
		Handler:           p,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          silent,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(listener)
}

// silent is for the library's complaints, which would quote addresses with secrets in them.
var silent = log.New(io.Discard, "", 0)

// ServeHTTP takes both forms that programs use: CONNECT, and a request with a full URL.
func (p Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	usualPort := "80"
	if r.URL.Scheme == "https" || r.Method == http.MethodConnect {
		usualPort = "443"
	}
	address := net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), usualPort))
	switch {
	case !isWellFormed(address):
		http.Error(w, "This is the proxy of Drover's sandbox. The request names no host.", http.StatusBadRequest)
	case !p.Allows(r.Context(), Host(address)):
		http.Error(w, fmt.Sprintf("Drover's sandbox does not allow the host %s. Only the user can allow it.", Host(address)), http.StatusForbidden)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, address)
	default:
		p.forward(w, r, address)
	}
}

func (p Proxy) forward(w http.ResponseWriter, r *http.Request, address string) {
	// Without this, the server stops reading a request once its answer has begun.
	_ = http.NewResponseController(w).EnableFullDuplex()
	forwarder := httputil.ReverseProxy{
		Rewrite:       func(request *httputil.ProxyRequest) { request.Out.URL.RawQuery = request.In.URL.RawQuery },
		Transport:     p.transport(),
		FlushInterval: -1,
		ErrorLog:      silent,
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { unreachable(w, address, err) },
	}
	forwarder.ServeHTTP(w, r.WithContext(withTarget(r.Context(), address)))
}

func (p Proxy) tunnel(w http.ResponseWriter, r *http.Request, address string) {
	far, err := p.connect(withTarget(r.Context(), address), address)
	if err != nil {
		unreachable(w, address, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	// A client may send its first bytes before it has the answer.
	if _, err := io.CopyN(far, buffered, int64(buffered.Reader.Buffered())); err != nil {
		return
	}
	Join(r.Context(), near, far)
}

func unreachable(w http.ResponseWriter, address string, err error) {
	http.Error(w, fmt.Sprintf("Drover's sandbox allows %s, but could not reach it: %v", Host(address), err), http.StatusBadGateway)
}
