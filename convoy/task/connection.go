package task

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// Kept stands for a value that only the keychain holds. In an edit, it keeps that value.
const Kept = "<in the keychain>"

// MaxConfig bounds the text from which connections are read, and MaxSecret each value in it.
const (
	MaxConfig = 1 << 20
	MaxSecret = 8 << 10
)

// DefaultConnectionTimeout is how long a server may take to start, and to answer one request.
const DefaultConnectionTimeout = 2 * time.Minute

// The codes with which a connection fails.
const (
	// CodeConnectionFailed is a server that could not be started or reached, or that does not speak MCP.
	CodeConnectionFailed Code = "connection_failed"
	// CodeConnectionAuth is a server that turned its credentials down.
	CodeConnectionAuth    Code = "connection_auth"
	CodeConnectionLost    Code = "connection_lost"
	CodeConnectionTimeout Code = "connection_timeout"
	CodeConnectionFlooded Code = "connection_flooded"
	// CodeToolFailed is a call that reached its tool, which reported an error.
	CodeToolFailed Code = "tool_failed"
	// CodeNotGranted is a call that the user did not allow.
	CodeNotGranted Code = "not_granted"
)

// ToolAccess says how an agent meets the tools of its project's connections.
type ToolAccess string

// The ways. An empty value means on demand.
const (
	ToolsOnDemand ToolAccess = "on_demand"
	// ToolsDirect also lists every tool to the agent when its turn starts.
	ToolsDirect ToolAccess = "direct"
)

// Canonical returns the way as the constants spell it.
func (a ToolAccess) Canonical() ToolAccess {
	return ToolAccess(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(a))), "-", "_"))
}

// OpConnection is a call of a connection's tool. No CLI's request has it, so
// neither can stand in for the other.
const OpConnection Operation = "connection"

// Request returns what the user is asked before a call.
func (c Connection) Request(tool string, arguments json.RawMessage) Request {
	return Request{Operation: OpConnection, Permission: c.Name + " › " + tool + " (#" + c.ID + ")", Target: tool + " " + string(arguments)}
}

// Lasting returns what a grant for a task or a project covers: a connection's tool
// with any arguments, and anything else only as it was asked.
func (r Request) Lasting() Request {
	if r.Operation == OpConnection {
		r.Target = ""
	}
	return r.Subject()
}

// Connection is an MCP server that the user added. It holds no secret.
type Connection struct {
	// ID is new whenever the server or one of its secrets changes. Grants are tied to it.
	ID   string `json:"id"`
	Name string `json:"name"`
	Server
	// Projects are those whose tasks can find its tools.
	Projects []ProjectID `json:"projects"`
	// Allowed are the tools that those tasks may call without asking.
	Allowed []string `json:"allowed"`
}

// Server says how to reach an MCP server: it has a Command or a URL.
type Server struct {
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	Dir     string   `json:"cwd,omitempty"`
	// URL has [Kept] in place of any part that may be a secret.
	URL string `json:"url,omitempty"`
	// Env and Headers are names. Their values are in the keychain.
	Env            []string `json:"env,omitempty"`
	Headers        []string `json:"headers,omitempty"`
	TimeoutSeconds float64  `json:"timeout_seconds,omitempty"`
}

// Timeout returns how long the server may take to start, and to answer one request.
func (s Server) Timeout() time.Duration {
	return cmp.Or(time.Duration(s.TimeoutSeconds*float64(time.Second)), DefaultConnectionTimeout)
}

// Summary returns the address or the command.
func (s Server) Summary() string {
	return cmp.Or(s.URL, JoinArguments(append([]string{s.Command}, s.Args...)))
}

// SecretName names one of a connection's values in the keychain.
type SecretName string

// SecretURL is the whole of an address that is shown only in part.
const SecretURL SecretName = "url"

// SecretEnv names a variable's value.
func SecretEnv(name string) SecretName { return SecretName("env/" + name) }

// SecretHeader names a header's value.
func SecretHeader(name string) SecretName { return SecretName("header/" + strings.ToLower(name)) }

// SecretNames lists what the keychain holds for the server.
func (s Server) SecretNames() (names []SecretName) {
	for _, name := range s.Env {
		names = append(names, SecretEnv(name))
	}
	for _, name := range s.Headers {
		names = append(names, SecretHeader(name))
	}
	if strings.Contains(s.URL, Kept) {
		names = append(names, SecretURL)
	}
	return names
}

// Config returns the server as an entry of the usual mcpServers JSON, to edit.
// Every secret is [Kept], but for those given.
func (s Server) Config(given map[SecretName]string) string {
	values := func(names []string, secret func(string) SecretName) map[string]string {
		all := map[string]string{}
		for _, name := range names {
			all[name] = cmp.Or(given[secret(name)], Kept)
		}
		return all
	}
	entry := struct {
		Server
		Env     map[string]string `json:"env,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
	}{s, values(s.Env, SecretEnv), values(s.Headers, SecretHeader)}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(entry)
	return strings.TrimSpace(text.String())
}

// ConnectionTool is a tool as its server describes it. Nothing in it is vouched for.
type ConnectionTool struct {
	Connection  string          `json:"connection"`
	Name        string          `json:"tool"`
	Description string          `json:"description"`
	Input       json.RawMessage `json:"input_schema"`
}
