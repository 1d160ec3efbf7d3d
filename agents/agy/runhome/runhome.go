// Package runhome makes a home for one run of Antigravity on a named account.
// The CLI takes MCP servers and trusted folders only from files in its home, and
// the account's own is shared by all of its attempts. So a run gets those files
// to itself, and links to the rest.
package runhome

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

const (
	state        = ".gemini/antigravity-cli"
	config       = ".gemini/config"
	settingsFile = state + "/settings.json"
	serversFile  = config + "/mcp_config.json"
	// toolCache is where the CLI keeps what its MCP servers offer.
	toolCache = state + "/mcp"
	// callSeconds outlasts any tool of the bridge, which may wait on a person.
	callSeconds = 24 * 60 * 60
)

// lasting must outlive the run, so they are made in the account's home first.
var lasting = []string{state + "/conversations", state + "/brain", state + "/cache", state + "/log", state + "/bin", config}

// Server is an entry of the CLI's MCP configuration.
type Server struct {
	URL     string            `json:"serverUrl,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Timeout int               `json:"timeoutSeconds"`
}

// Plan says what a run needs beyond the account's own settings.
type Plan struct {
	// Bridge, if set, is mounted, and its tools need no approval.
	Bridge *Server
	// Terminal, if set, is the one folder that the CLI's own screen may trust.
	Terminal string
}

// Make fills a new folder. Removing that folder harms nothing of the account's.
func Make(home, account string, plan Plan) error {
	for _, name := range lasting {
		if err := os.MkdirAll(filepath.Join(account, name), 0o700); err != nil {
			return err
		}
	}
	if err := mirror(home, account, "."); err != nil {
		return fmt.Errorf("the account's home could not be linked (on Windows that takes Developer Mode): %w", err)
	}
	return errors.Join(
		derive(home, account, settingsFile, plan.settings),
		derive(home, account, serversFile, plan.servers))
}

func mirror(home, account, folder string) error {
	if err := os.MkdirAll(filepath.Join(home, folder), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(account, folder))
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case name == settingsFile, name == serversFile, name == toolCache:
		case strings.HasSuffix(name, "-wal"), strings.HasSuffix(name, "-shm"):
			// SQLite finds these beside the file that a link leads to.
		case name == ".gemini", name == state, name == config:
			err = errors.Join(err, mirror(home, account, name))
		default:
			err = errors.Join(err, os.Symlink(filepath.Join(account, name), filepath.Join(home, name)))
		}
	}
	return err
}

// object leaves the values that are not ours exactly as they are.
type object map[string]json.RawMessage

// change decodes one field, lets edit change it, and puts it back.
func change[T any](o *object, key string, edit func(*T) error) (err error) {
	if *o == nil {
		*o = object{}
	}
	var value T
	if raw := (*o)[key]; raw != nil {
		err = json.Unmarshal(raw, &value)
	}
	if err == nil {
		err = edit(&value)
	}
	if err == nil {
		(*o)[key], err = json.Marshal(value)
	}
	return err
}

func to[T any](value T) func(*T) error {
	return func(field *T) error {
		*field = value
		return nil
	}
}

func derive(home, account, name string, edit func(*object) error) error {
	source := filepath.Join(account, name)
	data, err := os.ReadFile(source)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	fields := object{}
	text := strings.TrimSpace(task.CleanText(string(data)))
	err = json.Unmarshal([]byte(cmp.Or(text, "{}")), &fields)
	if err == nil {
		err = edit(&fields)
	}
	if err == nil {
		data, err = json.MarshalIndent(fields, "", "  ")
	}
	if err != nil {
		return fmt.Errorf("%s is not valid: %w", source, err)
	}
	return os.WriteFile(filepath.Join(home, name), data, 0o600)
}

func (p Plan) settings(settings *object) (err error) {
	if p.Bridge != nil {
		err = change(settings, "permissions", func(permissions *object) error {
			return change(permissions, "allow", func(rules *[]string) error {
				*rules = append(*rules, "mcp("+agents.BridgeServer+"/*)")
				return nil
			})
		})
	}
	if err != nil || p.Terminal == "" {
		return err
	}
	real, err := filepath.EvalSymlinks(p.Terminal)
	return errors.Join(err,
		change(settings, "trustedWorkspaces", to(slices.Compact([]string{p.Terminal, real}))),
		change(settings, "queuedMessages", to("send-immediately")))
}

func (p Plan) servers(config *object) error {
	return change(config, "mcpServers", func(servers *object) error {
		if *servers == nil {
			*servers = object{}
		}
		if p.Bridge == nil {
			return nil
		}
		bridge := *p.Bridge
		bridge.Timeout = callSeconds
		delete(*servers, agents.BridgeServer)
		return change(servers, agents.BridgeServer, to(bridge))
	})
}
