// Package hook enforces Antigravity's restricted modes. The CLI has no list of
// allowed tools, so a hook in the workspace is asked about every call.
package hook

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// Command is the subcommand of drover that calls [Answer].
const Command = "agy-hook"

// Patience is how long the hook waits for its input. The CLI's own limit is twice that.
const Patience = 5 * time.Second

var (
	controlTools = []string{"finish", "wait", "wait_5_seconds", "list_permissions", "ask_question"}
	mcpTools     = []string{"call_mcp_tool", "list_resources", "read_resource"}
	readTools    = []string{"view_file", "list_dir", "find_by_name", "grep_search"}
	webTools     = []string{"search_web", "read_url_content"}

	// hookPath matches a JSON string that is a path to a hook file or its folder.
	hookPath = lazy.Regexp(`(?i)(["/\\][._]agents?[/\\]*|[._]agents?[/\\]+hooks\.json)"`)
)

// Allows reports whether a restricted mode lists a tool. Releases add tools, so an unknown one is not.
func Allows(mode task.Mode, tool string) bool {
	return mode.Restricted() && (slices.Contains(controlTools, tool) || isMCP(tool)) ||
		mode == task.ModeHybrid && (slices.Contains(readTools, tool) || slices.Contains(webTools, tool))
}

func isMCP(tool string) bool {
	return slices.Contains(mcpTools, tool) || strings.HasPrefix(tool, "mcp_")
}

// Decision is the hook's output.
type Decision struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason,omitempty"`
}

func deny(reason string) Decision { return Decision{"deny", reason} }

// Answer decides the tool call on stdin. It denies whatever it cannot read in time.
func Answer(mode task.Mode, stdin io.Reader, expired <-chan time.Time) Decision {
	decided := make(chan Decision, 1)
	go func() {
		var event struct {
			Call struct {
				Name string
				Args json.RawMessage
			} `json:"toolCall"`
		}
		err := json.NewDecoder(io.LimitReader(stdin, task.MaxEvent)).Decode(&event)
		if err == nil && event.Call.Name == "" {
			err = errors.New("it names no tool")
		}
		if err != nil {
			decided <- deny("Drover could not read this call: " + err.Error())
			return
		}
		decided <- decide(mode, event.Call.Name, event.Call.Args)
	}()
	select {
	case decision := <-decided:
		return decision
	case <-expired:
		return deny("Drover was not told of this call in time.")
	}
}

func decide(mode task.Mode, tool string, args json.RawMessage) Decision {
	switch {
	case !Allows(mode, tool):
		return deny("Drover's mode " + string(mode) + " does not allow " + task.OneLine(tool, 60) + ".")
	case isMCP(tool) && hookPath().Match(args):
		return deny("Drover lets no tool reach the workspace's hook files.")
	case slices.Contains(webTools, tool):
		// The mode promises the web, and "allow" grants nothing.
		return Decision{Decision: "auto_approve"}
	}
	return Decision{Decision: "allow"}
}
