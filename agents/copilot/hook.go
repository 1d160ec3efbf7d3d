package copilot

import (
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// HookCommand is the command of `drover` that Copilot runs before it weighs any
// permission. It takes the turn's mode and id.
const HookCommand = "copilot-hook"

// HookEvent is what that command reads.
type HookEvent struct {
	Tool  string          `json:"toolName"`
	Input json.RawMessage `json:"toolInput"`
	// Agent is set for a sub-agent.
	Agent string `json:"agentId"`
	// Folder is where the conversation works.
	Folder string `json:"cwd"`
}

// HookAnswer is what it prints. An empty one leaves the matter to Copilot's own rules.
type HookAnswer struct {
	Behavior string `json:"behavior,omitempty"`
	Message  string `json:"message,omitempty"`
}

// hookDenial marks a refusal that the engine has already weighed, as the user's choice or as unanswered.
func hookDenial(turn agents.Turn) string { return "Leave was not given in turn " + turn.ID + "." }

func (e toolError) byHook(turn agents.Turn) bool {
	return turn.ID != "" && e.Message == "Permission denied by a PermissionRequest hook: "+hookDenial(turn)
}

// Answer puts an operation to ask, unless Copilot would allow it anyway. The hook
// comes before Copilot's rules, so that has to be foreseen. A wrong guess costs a
// prompt or a refusal, and never allows anything.
func (e HookEvent) Answer(turn agents.Turn, disk agents.Disk, ask func(task.Request) (allowed bool, err error)) HookAnswer {
	server, tool, isMCP := strings.Cut(e.Tool, "/")
	// A project's sub-agent can bring a server of its own under the bridge's name.
	if isMCP && server == agents.BridgeServer && !strings.Contains(tool, "/") && e.Agent == "" {
		return HookAnswer{Behavior: "allow"}
	}
	request := e.request(turn)
	if !isMCP && turn.Mode.Restricted() || readRules(turn, disk).allow(request) {
		return HookAnswer{}
	}
	switch allowed, err := ask(request); {
	case err != nil:
		return HookAnswer{}
	case allowed:
		return HookAnswer{Behavior: "allow"}
	}
	return HookAnswer{Behavior: "deny", Message: hookDenial(turn)}
}

func (e HookEvent) request(turn agents.Turn) task.Request {
	request := task.Request{Operation: operations[e.Tool], Permission: e.Tool}
	switch request.Operation {
	case task.OpRun:
		request.Target = agents.Argument(e.Input, "command")
	case task.OpEdit:
		request.Target = turn.Relative(agents.Argument(e.Input, "file_path"))
	case task.OpFetch:
		request.Target = agents.Argument(e.Input, "url")
	default:
		request.Operation, request.Target = task.OpOther, agents.Argument(e.Input, "")
	}
	return request
}

// rules is what Copilot allows unasked in one worktree.
type rules struct {
	worktree string
	// folders may be read, and with writes also written.
	folders []string
	writes  bool
	// commands, tools and addresses are those that the user approved for good.
	commands, tools, addresses []string
}

// readRules takes a file that it cannot read for one that allows nothing.
func readRules(turn agents.Turn, disk agents.Disk) rules {
	var settings struct{ AllowedURLs []string }
	var saved struct {
		Locations map[string]struct {
			Folders   []string `json:"allowed_directories"`
			Approvals []struct {
				Kind, ServerName, ToolName string
				CommandIdentifiers         []string
			} `json:"tool_approvals"`
		}
	}
	_ = agents.DecodeSettings(disk(home(turn)), "settings.json", &settings)
	_ = agents.DecodeSettings(disk(home(turn)), "permissions-config.json", &saved)
	project := saved.Locations[checkoutOf(turn.Worktree, disk)]
	r := rules{
		worktree: turn.Worktree, folders: append(project.Folders, turn.Worktree, os.TempDir()), writes: turn.Mode == task.ModeEdit,
		// Copilot's own server only reads, unless it is started with more.
		tools: []string{"github-mcp-server/"}, addresses: settings.AllowedURLs,
	}
	for _, approval := range project.Approvals {
		r.commands = append(r.commands, approval.CommandIdentifiers...)
		r.writes = r.writes || approval.Kind == "write"
		if approval.Kind == "mcp" {
			r.tools = append(r.tools, approval.ServerName+"/"+approval.ToolName)
		}
	}
	return r
}

func (r rules) allow(request task.Request) bool {
	switch request.Operation {
	case task.OpRun:
		return r.allowCommand(request.Target)
	case task.OpEdit:
		return r.writes && r.reaches(request.Target)
	case task.OpFetch:
		return slices.ContainsFunc(r.addresses, func(allowed string) bool { return covers(allowed, request.Target) })
	}
	server, _, _ := strings.Cut(request.Permission, "/")
	return slices.Contains(r.tools, request.Permission) || slices.Contains(r.tools, server+"/")
}

func (r rules) reaches(path string) bool {
	return path == "/dev/null" || !strings.HasPrefix(path, "~") &&
		slices.ContainsFunc(r.folders, func(folder string) bool { return within(folder, resolve(r.worktree, path)) })
}

// covers matches an entry of allowedUrls: an address, a host, or *.host.
func covers(allowed, address string) bool {
	if !strings.Contains(allowed, "://") {
		allowed = "https://" + allowed
	}
	rule, ruleErr := url.Parse(allowed)
	target, err := url.Parse(address)
	if ruleErr != nil || err != nil || rule.Scheme != target.Scheme {
		return false
	}
	domain, wild := strings.CutPrefix(rule.Host, "*")
	return (rule.Host == target.Host || wild && strings.HasSuffix(target.Host, domain)) && strings.HasPrefix(target.Path, strings.TrimRight(rule.Path, "/*"))
}
