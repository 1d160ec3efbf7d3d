// Package hosts works out which hosts a sandbox may reach without asking: the package
// registries, and the providers that the user's own settings choose.
package hosts

import (
	"cmp"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/agents/sandbox/proxy"
	"drover/convoy/task"
)

// Needs is what a CLI does on the network by itself.
type Needs struct {
	// Allowed are its provider, its sign-in and the user's own MCP servers.
	Allowed []string
	// Quiet are those that it calls and can do without, such as for telemetry and
	// updates. They are refused, and nobody is asked.
	Quiet []string
	// Env holds NAME=value pairs to set: the proxy in its settings, and what stops its background
	// calls to a host that cannot be quiet, because the agent's commands may have a real need of it.
	Env []string
	// Args, if set, returns further arguments, given the environment inside the sandbox.
	Args func(inside proc.Env) []string
}

// IsQuiet reports whether a host that is not allowed should be refused without a word.
func (n Needs) IsQuiet(host string) bool {
	return proxy.Lists(n.Quiet, host) || proxy.Lists(quiet, host)
}

// Of returns the hosts of some addresses. It leaves out all that is no address.
func Of(addresses ...string) (hosts []string) {
	for _, address := range addresses {
		host, err := task.CleanHost(address)
		if err == nil && !strings.HasPrefix(host, "*") && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// Endpoint returns the host of the address that the user configured, or else the usual hosts.
func Endpoint(configured string, usual ...string) []string {
	if strings.TrimSpace(configured) == "" {
		return slices.Clone(usual)
	}
	return Of(configured)
}

// Server is an MCP server as most CLIs' settings describe one. A local one has no address.
type Server struct {
	URL string `json:"url" toml:"url"`
	// HTTPURL is Gemini CLI's name for it, and ServerURL Antigravity's.
	HTTPURL   string `json:"httpUrl"`
	ServerURL string `json:"serverUrl"`
	Enabled   *bool  `json:"enabled" toml:"enabled"`
	Disabled  bool   `json:"disabled"`
}

// Servers returns the hosts of the remote MCP servers that are switched on.
func (u User) Servers(servers map[string]Server) (hosts []string) {
	for _, server := range servers {
		if !server.Disabled && (server.Enabled == nil || *server.Enabled) {
			hosts = append(hosts, Of(u.Fill(cmp.Or(server.HTTPURL, server.ServerURL, server.URL)))...)
		}
	}
	return hosts
}

// ServersIn is Servers for the files that list them under "mcpServers".
func (u User) ServersIn(paths ...string) (hosts []string) {
	for _, path := range paths {
		var file struct {
			Servers map[string]Server `json:"mcpServers"`
		}
		u.ReadJSON(path, &file)
		hosts = append(hosts, u.Servers(file.Servers)...)
	}
	return hosts
}

// Collectors returns the hosts to which the user has OpenTelemetry data sent.
func (u User) Collectors() []string {
	return u.Named("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
}
