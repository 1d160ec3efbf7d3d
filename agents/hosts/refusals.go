package hosts

import (
	"context"
	"slices"
	"sync"

	"drover/agents/proc"
	"drover/agents/sandbox"
)

// mostRefusals bounds the hosts that are kept in one log.
const mostRefusals = 50

// refusals are the hosts that were kept from programs for which nobody is asked.
type refusals struct {
	// grew holds a value once there is a host that NewRefusal has not told of.
	grew chan struct{}

	mu    sync.Mutex
	hosts []string
}

type refusalsKey struct{}

// WithRefusalLog returns a context in which [ForCommand] notes the hosts that it refuses.
func WithRefusalLog(ctx context.Context) context.Context {
	return context.WithValue(ctx, refusalsKey{}, &refusals{grew: make(chan struct{}, 1)})
}

// Refused returns the hosts in the context's log, in the order that they were tried.
func Refused(ctx context.Context) []string {
	log, kept := ctx.Value(refusalsKey{}).(*refusals)
	if !kept {
		return nil
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	return slices.Clone(log.hosts)
}

// NewRefusal receives when the context's log has grown. It is for one reader.
func NewRefusal(ctx context.Context) <-chan struct{} {
	log, kept := ctx.Value(refusalsKey{}).(*refusals)
	if !kept {
		return nil
	}
	return log.grew
}

// ForCommand adds the registries to the sandbox of a project's command or a hook. Any other host is refused at once.
func ForCommand(ctx context.Context, policy sandbox.Policy, env proc.Env) sandbox.Policy {
	policy = WithRegistries(policy, env)
	if log, kept := ctx.Value(refusalsKey{}).(*refusals); kept {
		policy.Network.Decide = log.refuse
	}
	return policy
}

func (r *refusals) refuse(_ context.Context, host string) bool {
	if (Needs{}).IsQuiet(host) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.hosts) < mostRefusals && !slices.Contains(r.hosts, host) {
		r.hosts = append(r.hosts, host)
		select {
		case r.grew <- struct{}{}:
		default:
		}
	}
	return false
}
