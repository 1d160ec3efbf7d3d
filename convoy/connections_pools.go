package convoy

import (
	"maps"
	"slices"

	"drover/agents/proc"
	"drover/convoy/connection"
	"drover/convoy/task"
)

// openPool returns a pool, and what ends its servers.
func (e *Engine) openPool(workspace string, env proc.Env) (pool *connection.Pool, end func()) {
	pool = connection.NewPool(connection.Place{Env: env, Workspace: workspace, Ledger: commandLedger(e.home)}, e.unlockConnection)
	s := &e.connections
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pools == nil {
		s.pools = map[*connection.Pool]bool{}
	}
	s.pools[pool] = true
	return pool, func() {
		pool.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.pools, pool)
	}
}

func (s *connections) open() []*connection.Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.pools))
}

func (s *connections) drop(c task.Connection) {
	for _, pool := range s.open() {
		pool.Drop(c)
	}
}

func (s *connections) close() {
	for _, pool := range s.open() {
		pool.Close()
	}
}
