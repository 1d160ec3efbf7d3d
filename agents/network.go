package agents

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"drover/agents/hosts"
	"drover/agents/proc"
	"drover/agents/sandbox"
)

// Networked is an adapter that knows which hosts its CLI needs inside a sandbox.
// The CLI of any other must ask for each of them.
type Networked interface {
	Hosts(user hosts.User, turn Turn) hosts.Needs
}

// withNetwork adds to the whole policy of the job's CLI the registries, the bridge and
// what the CLI itself needs. It returns the CLI's environment too.
func (job Job) withNetwork(policy sandbox.Policy, env proc.Env) (sandbox.Policy, proc.Env) {
	var needs hosts.Needs
	if networked, ok := job.Adapter.(Networked); ok {
		needs = networked.Hosts(hosts.User{Env: env, Sandbox: policy}, job.Turn)
	}
	policy = hosts.WithRegistries(policy, env)
	policy.Network.Hosts = slices.Concat(policy.Network.Hosts, needs.Allowed)
	if job.Turn.Bridge != nil {
		policy.Network.Hosts = append(policy.Network.Hosts, hosts.Of(job.Turn.Bridge.URL)...)
	}
	policy.Network.Publish = true

	var logged sync.Map
	policy.Network.Decide = func(ctx context.Context, host string) bool {
		if !needs.IsQuiet(host) {
			return job.askAboutHost != nil && job.askAboutHost(ctx, host)
		}
		if _, again := logged.LoadOrStore(host, true); !again {
			slog.Info("a host that is only called in the background was refused", "worktree", job.Turn.Worktree, "host", host)
		}
		return false
	}
	return policy, env.With(needs.Env...)
}
