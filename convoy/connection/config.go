// Package connection reads the configurations of MCP servers, and talks to those
// servers. Who may call what is up to the engine.
package connection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// Definition is a connection with its secrets.
type Definition struct {
	task.Connection
	Secrets map[task.SecretName]string
}

// Config is what a pasted text holds.
type Config struct {
	Servers []Definition
	// Notes say what was left out.
	Notes []string
}

// MaxServers bounds the connections of one data folder.
const MaxServers = 100

func invalid(format string, args ...any) error { return task.Refuse(task.CodeInvalid, format, args...) }

var (
	fence      = lazy.Regexp("(?s)^```\\w*(.*?)```$")
	fragment   = lazy.Regexp(`^["“][^\n]*?["”][\s\x{a0}]*:`)
	assignment = lazy.Regexp(`(?s)^([A-Za-z_]\w*)=(.*)`)
	position   = lazy.Regexp(`line \d+, column \d+`)
	// typography undoes what web pages and word processors do to JSON.
	typography = strings.NewReplacer("\u00a0", " ", "\u200b", "", "“", `"`, "”", `"`)
)

// Read reads the usual mcpServers JSON and its dialects, or one server's entry,
// address or command line. A name, if given, is for the only server. No error
// quotes a value, since any may be a secret.
func Read(text, name string) (Config, error) {
	if len(text) > task.MaxConfig {
		return Config{}, invalid("The configuration is over 1 MiB; give only its mcpServers part.")
	}
	if strings.ContainsRune(text, utf8.RuneError) {
		return Config{}, invalid("The configuration is not valid UTF-8 text; save it as UTF-8.")
	}
	text = strings.ReplaceAll(task.CleanText(text), "\r", "\n")
	text = fence().ReplaceAllString(strings.TrimSpace(text), "$1")
	entries, err := entriesOf(text)
	name = strings.TrimSpace(name)
	switch {
	case err != nil:
		return Config{}, err
	case len(entries) == 0:
		return Config{}, invalid(`No MCP server was found; give JSON such as {"mcpServers": {"docs": {"url": "https://…"}}}.`)
	case len(entries) > MaxServers:
		return Config{}, invalid("There can be at most %d connections; give fewer.", MaxServers)
	case name != "" && len(entries) > 1:
		return Config{}, invalid("The configuration has %d servers, and one name was given; leave the name out, or give one server.", len(entries))
	}
	var config Config
	for _, e := range entries {
		if err := config.add(strings.TrimSpace(cmp.Or(name, e.key)), e.value); err != nil {
			return Config{}, err
		}
	}
	if len(config.Servers) == 0 {
		return Config{}, invalid("Every server in the configuration is switched off; take out its disabled or enabled setting.")
	}
	return config, nil
}

var namePattern = lazy.Regexp(`^[\pL\pN@_][\pL\pM\pN @_./:+()-]*$`)

func (c *Config) add(name string, value node) error {
	switch {
	case name == "":
		return invalid("The server has no name; give it one.")
	case !namePattern().MatchString(name) || utf8.RuneCountInString(name) > 80:
		return invalid("%q cannot name a connection; use up to 80 letters, digits, spaces, dots and dashes.", task.OneLine(name, 40))
	case strings.EqualFold(name, agents.BridgeServer):
		return invalid("The name %s is Drover's own; choose another.", name)
	case slices.ContainsFunc(c.Servers, func(d Definition) bool { return strings.EqualFold(d.Name, name) }):
		return invalid("Two servers are called %s; rename one.", name)
	}
	e := entry{Definition: Definition{Connection: task.Connection{Name: name}, Secrets: map[task.SecretName]string{}}}
	err := e.read(value)
	if e.off {
		c.Notes = append(c.Notes, name+" is switched off in the configuration, so it was left out.")
		return nil
	}
	if err == nil {
		err = e.check()
	}
	if err != nil {
		return invalid("%s: %v", name, err)
	}
	if len(e.ignored) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("%s: Drover does not use %s.", name, task.OneLine(strings.Join(e.ignored, ", "), 200)))
	}
	c.Notes = append(c.Notes, e.unfilledNotes()...)
	c.Servers = append(c.Servers, e.Definition)
	return nil
}

func entriesOf(text string) ([]member, error) {
	start := strings.TrimSpace(text)
	switch {
	case start == "":
		return nil, nil
	case strings.HasPrefix(start, "[mcp"):
		return nil, invalid("That is TOML; give the server as JSON, or as its address or command.")
	case fragment().MatchString(start):
		text = "{" + text + "\n}"
	case !strings.ContainsAny(start[:1], "{[") && !strings.HasPrefix(start, "//") && !strings.HasPrefix(start, "/*"):
		return typedEntry(start)
	}
	// The parser recurses, and has no limit of its own.
	if strings.Count(text, "{")+strings.Count(text, "[") > 50_000 {
		return nil, invalid("The configuration has too many parts; give only its mcpServers part.")
	}
	top, err := hujson.Parse([]byte(text))
	if err != nil {
		top, err = hujson.Parse([]byte(typography.Replace(text)))
	}
	if err != nil {
		return nil, invalid("The JSON cannot be read at %s; look there for a missing comma, quote or bracket, or a backslash that is not doubled.", position().FindString(err.Error()))
	}
	return serversIn(node{top.Value}), nil
}

// typedEntry reads an address, or a command line that may begin with NAME=value words.
func typedEntry(line string) ([]member, error) {
	line = strings.ReplaceAll(line, "\\\n", " ")
	words, err := task.SplitArguments(line)
	if err != nil || len(words) == 0 || strings.Contains(line, "\n") {
		return nil, cmp.Or(err, invalid("That is neither JSON nor one line with an address or a command; give only the part from { to }."))
	}
	if len(words) == 1 && strings.Contains(words[0], "://") {
		return []member{{value: objectOf(member{"url", textOf(words[0])})}}, nil
	}
	var env []member
	for ; len(words) > 0 && assignment().MatchString(words[0]); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		env = append(env, member{name, textOf(value)})
	}
	return []member{{value: objectOf(member{"env", objectOf(env...)}, member{"command", listOf(words)})}}, nil
}

// serversIn looks under the keys that the various hosts use.
func serversIn(n node) (servers []member) {
	if n.isServer() {
		name, _ := n.field("name").text()
		return []member{{name, n}}
	}
	for _, item := range n.items() {
		servers = append(servers, serversIn(item)...)
	}
	wrapped := false
	for _, m := range n.members() {
		key := canonical(m.key)
		if m.value.isServer() || !slices.Contains([]string{"mcp", "servers", "contextservers"}, key) && !strings.HasSuffix(key, "mcpservers") {
			continue
		}
		wrapped = true
		if key == "mcp" && m.value.field("servers").members() != nil || m.value.items() != nil {
			servers = append(servers, serversIn(m.value)...)
			continue
		}
		// Gemini keeps other settings under mcp.
		servers = append(servers, slices.DeleteFunc(m.value.members(), func(s member) bool { return key == "mcp" && !s.value.isServer() })...)
	}
	// In a file of other settings, an object with a command need not be a server.
	if all := n.members(); !wrapped && !slices.ContainsFunc(all, func(m member) bool { return !m.value.isServer() }) {
		servers = append(servers, all...)
	}
	return servers
}
