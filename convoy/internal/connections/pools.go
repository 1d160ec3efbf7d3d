package connections

import (
	"maps"
	"slices"

	"drover/agents/proc"
	"drover/convoy/connection"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
)

// OpenPool returns a pool, and what ends its servers.
func (s *Service) OpenPool(workspace string, env proc.Env) (pool *connection.Pool, end func()) {
	pool = connection.NewPool(connection.Place{Env: env, Workspace: workspace, Ledger: folders.CommandLedger(s.Home)}, s.unlockConnection)
	connections := &s.Pools
	connections.mu.Lock()
	defer connections.mu.Unlock()
	if connections.pools == nil {
		connections.pools = map[*connection.Pool]bool{}
	}
	connections.pools[pool] = true
	return pool, func() {
		pool.Close()
		connections.mu.Lock()
		defer connections.mu.Unlock()
		delete(connections.pools, pool)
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

func (s *connections) Close() {
	for _, pool := range s.open() {
		pool.Close()
	}
}
