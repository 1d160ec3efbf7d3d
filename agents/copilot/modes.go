package copilot

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// readers are Copilot's tools that hybrid keeps. Which of them it has depends on the model.
var readers = []string{"view", "grep", "rg", "glob", "web_fetch", "web_search"}

func modeArgs(mode task.Mode) []string {
	const onlyMCP = "--available-tools=mcp:*"
	switch {
	case mode == task.ModeMCPOnly:
		return []string{onlyMCP}
	case mode == task.ModeHybrid:
		return []string{onlyMCP + "," + strings.Join(readers, ","), "--allow-tool=url"}
	case mode == task.ModeEdit:
		return []string{"--allow-tool=write"}
	case mode.SkipsPrompts():
		return []string{"--allow-all", "--no-sandbox"}
	}
	return nil
}

// withheld reports whether a call failed because the mode keeps that tool from the
// model, or the user's settings do: only the tools of MCP servers have a hyphen.
func (t toolData) withheld(mode task.Mode, name string) bool {
	if t.Success || t.Error.Message != "Tool '"+name+"' does not exist." {
		return false
	}
	return strings.Contains(name, "-") || mode.Restricted() && (operations[name] != "" || name == "task")
}

// runnable are the files from which Copilot starts programs, in a folder that it trusts.
var runnable = []string{".github/hooks/*", ".github/mcp.json", ".mcp.json", ".github/lsp.json"}

var projectSettings = []string{".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json", ".claude/settings.local.json"}

// vet refuses a restricted mode in which the project's own programs would run. No flag keeps them out.
func vet(turn agents.Turn, disk agents.Disk) error {
	trusted, err := trusts(turn, disk)
	if !trusted {
		return err
	}
	return disk.VetEach(turn, func(project fs.FS) error { return vetProject(turn, project) })
}

// trusts reports whether the user has told Copilot to trust the turn's project.
func trusts(turn agents.Turn, disk agents.Disk) (bool, error) {
	var state struct{ TrustedFolders []string }
	if err := agents.DecodeSettings(disk(home(turn)), "config.json", &state); err != nil {
		return false, err
	}
	checkout := disk.CheckoutOf(cmp.Or(turn.Top, turn.Worktree))
	return slices.ContainsFunc(state.TrustedFolders, func(folder string) bool {
		return within(folder, turn.Worktree) || within(folder, checkout) || within(checkout, folder) && turn.Top != ""
	}), nil
}

func vetProject(turn agents.Turn, worktree fs.FS) error {
	for _, pattern := range runnable {
		if found, _ := fs.Glob(worktree, pattern); found != nil {
			return agents.Escapes(turn.Mode, task.OneLine(found[0], 80))
		}
	}
	for _, file := range projectSettings {
		if err := agents.RefuseSettings(turn.Mode, worktree, file, func(name string) bool { return name == "hooks" || name == "enabledPlugins" }); err != nil {
			return err
		}
	}
	return nil
}

func home(turn agents.Turn) string {
	return cmp.Or(turn.Env.Get("COPILOT_HOME"), filepath.Join(turn.Env.Home(), ".copilot"))
}

func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

func within(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}
