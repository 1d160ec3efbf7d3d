package sandbox

import (
	"fmt"
	"maps"
	"sync"
)

// Ports gives the port on this computer of each server in a sandbox, by its port inside.
type Ports map[int]int

// PortWatch keeps track of [Network.Published]. It is safe for concurrent use.
type PortWatch struct {
	mu    sync.Mutex
	ports Ports
}

// Update takes a call of [Network.Published]. It returns a note for the user if the server is not where it says itself.
func (w *PortWatch) Update(inside, outside int) (note string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if outside == 0 {
		delete(w.ports, inside)
		return ""
	}
	if w.ports == nil {
		w.ports = Ports{}
	}
	w.ports[inside] = outside
	if outside == inside {
		return ""
	}
	return fmt.Sprintf("Port %d is in use on this computer, so the sandbox's server on that port is at http://localhost:%d/.", inside, outside)
}

// Now returns the servers that are running.
func (w *PortWatch) Now() Ports {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.ports)
}
