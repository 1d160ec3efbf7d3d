package agents

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"drover/convoy/task"
)

// mostHosts bounds the hosts that one turn may ask about. Any further one is refused unseen.
const mostHosts = 500

// hostRequests turns a sandbox's connections to hosts that it does not list into permission
// requests. All connections to one host share one request, whose answer holds for the turn.
type hostRequests struct {
	// began is closed once live is set.
	began chan struct{}
	live  Live

	mu            sync.Mutex
	byHost, byKey map[string]*hostRequest
}

type hostRequest struct {
	key string
	// decided is closed once allowed is set.
	decided chan struct{}
	allowed bool
}

func newHostRequests() *hostRequests {
	return &hostRequests{began: make(chan struct{}), byHost: map[string]*hostRequest{}, byKey: map[string]*hostRequest{}}
}

// begin lets the requests through to a turn that can now take them.
func (h *hostRequests) begin(live Live) {
	h.live = live
	close(h.began)
}

// ask waits for the answer about a host. If the connection gives up first, the request stays open for the next.
func (h *hostRequests) ask(ctx context.Context, host string) bool {
	select {
	case <-h.began:
	case <-ctx.Done():
		return false
	}
	request, isNew := h.requestFor(host)
	if request == nil {
		return false
	}
	if isNew && !h.live.Ask(request.key, task.HostRequest(host)) {
		h.decide(task.Decision{Key: request.key})
	}
	select {
	case <-request.decided:
		return request.allowed
	case <-ctx.Done():
		return false
	}
}

func (h *hostRequests) requestFor(host string) (request *hostRequest, isNew bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.byHost[host]; known != nil || len(h.byHost) >= mostHosts {
		return known, false
	}
	// The CLI cannot guess the key, so the answer to none of its own requests can open a host.
	request = &hostRequest{key: "host-" + uuid.NewString(), decided: make(chan struct{})}
	h.byHost[host] = request
	h.byKey[request.key] = request
	return request, true
}

// decide passes a decision on to the connections that wait for it, if it is about a host.
func (h *hostRequests) decide(d task.Decision) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if request := h.byKey[d.Key]; request != nil {
		delete(h.byKey, d.Key)
		request.allowed = d.Allow
		close(request.decided)
	}
}
