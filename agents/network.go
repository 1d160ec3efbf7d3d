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

// confineWithNetwork is Confine for the whole policy of the job's CLI. It adds the
// registries, the bridge and the hosts that the CLI itself needs.
func (job Job) confineWithNetwork(policy sandbox.Policy, spec proc.Spec) (_ proc.Spec, release func(), err error) {
	var needs hosts.Needs
	if networked, ok := job.Adapter.(Networked); ok {
		needs = networked.Hosts(hosts.User{Env: spec.Env, Sandbox: policy}, job.Turn)
	}
	policy = hosts.WithRegistries(policy, spec.Env)
	policy.Network.Hosts = slices.Concat(policy.Network.Hosts, needs.Allowed)
	if job.Turn.Bridge != nil {
		policy.Network.Hosts = append(policy.Network.Hosts, hosts.Of(job.Turn.Bridge.URL)...)
	}
	policy.Network.Publish = true
	policy.Network.Decide = job.decider(needs)

	spec.Env = spec.Env.With(needs.Env...)
	spec, release, err = policy.Confine(spec)
	if err == nil && needs.Args != nil {
		spec.Args = slices.Concat(spec.Args, needs.Args(spec.Env))
	}
	return spec, release, err
}

// decider returns what decides about the hosts that are not listed.
func (job Job) decider(needs hosts.Needs) func(ctx context.Context, host string) bool {
	var logged sync.Map
	return func(ctx context.Context, host string) bool {
		if !needs.IsQuiet(host) {
			return job.askAboutHost != nil && job.askAboutHost(ctx, host)
		}
		if _, again := logged.LoadOrStore(host, true); !again {
			slog.Info("a host that is only called in the background was refused", "worktree", job.Turn.Worktree, "host", host)
		}
		return false
	}
}
