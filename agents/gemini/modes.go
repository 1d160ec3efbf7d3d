package gemini

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

const policyFile = "policy.toml"

var (
	// Over ACP the CLI offers subagents and then always refuses them, and leaving
	// plan mode sets a new approval mode.
	delegating = []string{"invoke_agent"}
	planning   = []string{"enter_plan_mode", "exit_plan_mode"}
	acting     = []string{"run_shell_command", "write_file", "replace", "activate_skill", "list_background_processes", "read_background_output"}
	reading    = []string{"read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search", "web_fetch", "get_internal_docs"}
)

// policy only withholds tools. It outranks every rule of the user's, so one that
// allowed anything would lift theirs.
func policy(mode task.Mode) agents.File {
	withheld := slices.Concat(delegating, planning)
	if mode.Restricted() {
		withheld = slices.Concat(withheld, acting)
	}
	if mode == task.ModeMCPOnly {
		withheld = slices.Concat(withheld, reading)
	}
	names, _ := json.Marshal(withheld)
	return agents.File{Name: policyFile, Content: fmt.Appendf(nil, "[[rule]]\ntoolName = %s\ndecision = \"deny\"\npriority = 999\n", names)}
}

func modeFlags(mode task.Mode) []string {
	switch {
	case mode.SkipsPrompts():
		return []string{"--approval-mode", "yolo"}
	case mode.Restricted():
		return []string{"--approval-mode", "default"}
	}
	return nil
}

// inertSettings are the parts of a project's settings that start no program.
var inertSettings = []string{"$schema", "context", "general", "model", "output", "privacy", "ui"}

// codeVariable finds a variable that makes the CLI's own helpers, such as ripgrep, run other code.
var codeVariable = lazy.Regexp(`(?i)\b(NODE_OPTIONS|BASH_ENV|(?:LD_|DYLD_|RIPGREP_|GIT_CONFIG|GIT_EXEC|GEMINI_CLI_|GEMINI_SANDBOX)\w*)\s*[=:]`)

// vet refuses a restricted mode that would not hold. The CLI mounts no server in
// a folder that it does not trust, and in one that it does, it runs the project's hooks.
func vet(turn agents.Turn, disk agents.Disk) error {
	if found, _ := fs.Glob(disk(systemFolder()), "policies/*.toml"); found != nil {
		return fmt.Errorf("it ignores Drover's policy while %s holds an administrator's, so the mode %s cannot be enforced; choose another mode", systemFolder(), turn.Mode)
	}
	return disk.VetEach(turn, func(project fs.FS) error { return vetProject(turn, project) })
}

func vetProject(turn agents.Turn, worktree fs.FS) error {
	for _, file := range []string{".gemini/.env", ".env"} {
		// A folder of that name, as Python's tools make, sets nothing.
		if info, err := fs.Stat(worktree, file); err == nil && info.IsDir() {
			continue
		}
		content, err := agents.ReadSettings(worktree, file)
		if err != nil {
			return err
		}
		if variable := codeVariable().FindSubmatch(content); variable != nil {
			return agents.Escapes(turn.Mode, fmt.Sprintf("%s in %s", variable[1], file))
		}
	}
	return agents.RefuseSettings(turn.Mode, worktree, ".gemini/settings.json", func(name string) bool { return !slices.Contains(inertSettings, name) })
}

func systemFolder() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/GeminiCli"
	case "windows":
		return `C:\ProgramData\gemini-cli`
	}
	return "/etc/gemini-cli"
}
