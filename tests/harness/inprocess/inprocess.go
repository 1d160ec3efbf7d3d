// Package inprocess runs a world's engine inside the test, which can then move its
// clock or count its goroutines. It stands apart so that other suites link no engine.
package inprocess

import (
	"context"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
	"drover/convoy/server"
	"drover/tests/harness"
)

// Serve returns once the engine listens. It ends with stop, or with the test.
func Serve(w *harness.World, cfg server.Config) (endpoint api.Endpoint, stop func()) {
	ctx, cancel := context.WithCancel(w.Ctx)
	listening, ended := make(chan api.Endpoint), make(chan struct{})
	cfg.Home, cfg.Env, cfg.Self, cfg.Listening = w.Data, w.Env, w.Program, func(e api.Endpoint) { listening <- e }
	go func() {
		defer close(ended)
		assert.NoError(w.T, server.Serve(ctx, cfg))
	}()
	stop = func() { cancel(); <-ended }
	w.T.Cleanup(stop)
	select {
	case endpoint = <-listening:
	case <-ended:
		w.T.FailNow()
	}
	return endpoint, stop
}
