package copilot

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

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
	top := cmp.Or(turn.Env.Get(topVariable), turn.Worktree)
	project := saved.Locations[disk.CheckoutOf(top)]
	r := rules{
		worktree: turn.Worktree, folders: append(project.Folders, top, os.TempDir()), writes: turn.Mode == task.ModeEdit,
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
