package sandbox

import (
	"context"
	"slices"

	"drover/agents/proc"
	"drover/agents/sandbox/proxy"
)

// Network says what a confined process may connect to. Its zero value allows nothing.
type Network struct {
	// Hosts are reached through the proxy; see [proxy.Lists]. An entry such as
	// localhost:5432 makes that port of this computer appear inside.
	Hosts []string
	// Decide, if set, is asked about each connection to any other host. It may wait for a person.
	Decide func(ctx context.Context, host string) bool `json:"-"`
	// Publish makes the servers that listen inside reachable from this computer.
	Publish bool
	// Published, if set, is told the outer port of each such server, and 0 once the server has gone.
	// It is the same as the inner one, unless that was taken.
	Published func(inside, outside int) `json:"-"`
}

func (n Network) with(more Network) Network {
	n.Hosts = slices.Concat(n.Hosts, more.Hosts)
	n.Publish = n.Publish || more.Publish
	if more.Decide != nil {
		n.Decide = more.Decide
	}
	if more.Published != nil {
		n.Published = more.Published
	}
	return n
}

// proxy returns the way out. env is the user's, which may name a proxy of their own.
func (n Network) proxy(env proc.Env) proxy.Proxy {
	allows := func(ctx context.Context, host string) bool {
		return proxy.Lists(n.Hosts, host) || n.Decide != nil && n.Decide(ctx, host)
	}
	return proxy.Proxy{Allows: allows, Env: env}
}

// throughProxy returns an environment whose programs use the proxy at an address, and not the user's own.
func throughProxy(env proc.Env, address string) proc.Env {
	const direct = "localhost,127.0.0.1,::1,0.0.0.0"
	url := "http://" + address
	env = env.Without("ALL_PROXY", "all_proxy", "npm_config_noproxy", "NPM_CONFIG_NOPROXY", "NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY")
	return env.With(
		"HTTP_PROXY="+url, "http_proxy="+url, "HTTPS_PROXY="+url, "https_proxy="+url, "NO_PROXY="+direct, "no_proxy="+direct,
		// npm prefers its settings file to the variables above, and Node's fetch ignores them unless told.
		"npm_config_proxy="+url, "npm_config_https_proxy="+url, "NODE_USE_ENV_PROXY=1",
	)
}
