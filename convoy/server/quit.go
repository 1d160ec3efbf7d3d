package server

import (
	"net/http"

	"drover/convoy"
)

// Quit stops the agents that have outlived their engine, while no engine runs.
func Quit(cfg convoy.Config) (err error) {
	cfg.Home, err = prepareHome(cfg.Home)
	if err != nil {
		return err
	}
	lock, err := lockHome(cfg.Home)
	if err != nil {
		return err
	}
	defer lock.Close()
	return convoy.StopLeftovers(cfg)
}

// breakOffIfDetached ends the requests that an upgrade cuts short with a broken
// connection, and not an error, so that a waiting client goes on with the next engine.
func (s *server) breakOffIfDetached(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(detachable{ResponseWriter: w, engine: s.engine}, r)
	})
}

type detachable struct {
	http.ResponseWriter
	engine *convoy.Engine
}

func (d detachable) WriteHeader(status int) {
	if status == http.StatusInternalServerError && d.engine.Replaced() {
		panic(http.ErrAbortHandler)
	}
	d.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an [http.ResponseController] flush.
func (d detachable) Unwrap() http.ResponseWriter { return d.ResponseWriter }
