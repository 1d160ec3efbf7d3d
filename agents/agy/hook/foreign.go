package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"drover/agents"
	"drover/convoy/task"
)

const maxFile = 4 << 20

// WorkspaceFolders hold a workspace's hooks and plugins, and homeFolders a home's.
var (
	WorkspaceFolders = []string{folder, ".agent", "_agents", "_agent"}
	homeFolders      = []string{".gemini/config", ".gemini/antigravity-cli"}
)

// RefuseForeign refuses a workspace in which the CLI would run anything but our
// hook: another hook, or a program that the repository names as an MCP server.
// The workspace's own File does not count, since ours takes its place.
func RefuseForeign(workspace, home string, ours []byte) error {
	real, err := filepath.EvalSymlinks(workspace)
	if err != nil {
		return err
	}
	var folders []string
	for _, name := range homeFolders {
		folders = append(folders, filepath.Join(home, name))
	}
	for _, name := range WorkspaceFolders {
		if err := refuseServers(filepath.Join(real, name, "mcp_config.json")); err != nil {
			return err
		}
		for _, start := range []string{real, workspace} {
			for dir, below := start, ""; dir != below; dir, below = filepath.Dir(dir), dir {
				folders = append(folders, filepath.Join(dir, name))
			}
		}
	}
	for _, dir := range folders {
		files := []string{filepath.Join(dir, "hooks.json")}
		if dir == filepath.Join(real, folder) || dir == filepath.Join(workspace, folder) {
			files = nil
		}
		plugins, _ := os.ReadDir(filepath.Join(dir, "plugins"))
		for _, plugin := range plugins {
			files = append(files, filepath.Join(dir, "plugins", plugin.Name(), "hooks.json"))
		}
		for _, file := range files {
			if content, err := readConfig(file); err != nil || !bytes.Equal(content, ours) && hasHooks(content) {
				return task.Refuse(task.CodeInvalid, "Antigravity could run the hooks in %s, and this mode lets no hook run but Drover's; disable or move them, or choose another mode.", file)
			}
		}
	}
	return nil
}

// readConfig returns nothing for a file that is not there.
func readConfig(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a plain file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFile))
	return []byte(task.CleanText(string(content))), err
}

// hasHooks is true of a file that cannot be understood.
func hasHooks(content []byte) bool {
	var hooks map[string]map[string]json.RawMessage
	if len(bytes.TrimSpace(content)) > 0 && json.Unmarshal(content, &hooks) != nil {
		return true
	}
	for _, hook := range hooks {
		if string(hook["enabled"]) != "false" {
			return true
		}
	}
	return false
}

func refuseServers(path string) error {
	var config struct {
		Servers map[string]struct{ Command string } `json:"mcpServers"`
	}
	content, err := readConfig(path)
	refused := err != nil || len(bytes.TrimSpace(content)) > 0 && json.Unmarshal(content, &config) != nil
	for name, server := range config.Servers {
		refused = refused || server.Command != "" || name == agents.BridgeServer
	}
	if refused {
		return task.Refuse(task.CodeInvalid, "%s could start a program or pass for Drover's bridge, which this mode does not allow; remove it, or choose another mode.", path)
	}
	return nil
}
