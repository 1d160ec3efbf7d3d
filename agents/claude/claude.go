// Package claude adapts Claude Code, over stream JSON in both directions.
package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// Adapter is the adapter for Claude Code.
type Adapter struct{}

// Info describes Claude Code.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID:             "claude",
		Name:           "Claude Code",
		Program:        "claude",
		Folders:        []string{"~/.claude/local"},
		Identity:       []string{"Usage: claude"},
		MinVersion:     "2.0.0",
		InstallURL:     "https://code.claude.com/docs/en/setup",
		Modes:          task.Modes(),
		MCP:            true,
		Asks:           true,
		Steers:         true,
		PreferredMode:  task.ModeFull,
		Efforts:        []string{"low", "medium", "high", "xhigh", "max"},
		Providers:      []task.Provider{{ID: "anthropic", Name: "Anthropic", KeyVariable: "ANTHROPIC_API_KEY"}},
		SignInHelp:     "Run `claude` in a terminal and sign in, or correct `ANTHROPIC_API_KEY`",
		PermissionHelp: "Add a rule for it to `permissions.allow` in `~/.claude/settings.json`",
	}
}

var headless = []string{"-p", "--output-format", "stream-json", "--verbose", "--input-format", "stream-json"}

// screenTools need the CLI's own screen, and two of them would let the model change its mode.
var screenTools = []string{"AskUserQuestion", "EnterPlanMode", "ExitPlanMode"}

// hosted has Drover answer prompts.
var hosted = []string{"--replay-user-messages", "--permission-prompt-tool=stdio", "--disallowedTools=" + strings.Join(screenTools, ",")}

const settingsFile = "settings.json"

// An engine that was started from inside Claude Code must not pass for its child.
var parentMarks = []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"}

// Launch starts one headless turn.
func (Adapter) Launch(turn agents.Turn) agents.Launch {
	launch := agents.Launch{Args: slices.Concat(headless, hosted, turnFlags(turn)), Unset: parentMarks}
	if turn.Bridge != nil {
		launch.Files = append(launch.Files, agents.File{Name: mcpFile, Content: mcpConfig(*turn.Bridge)})
		launch.Args = append(launch.Args, "--mcp-config="+filepath.Join(turn.Folder, mcpFile))
	}
	launch.Env = append(launch.Env, modeEnv(turn.Mode)...)
	if permissionModes[turn.Mode] == "" {
		launch.Pin = func(disk agents.Disk) []string { return pinDefault(turn, disk) }
	}
	if permissionModes[turn.Mode] == unasked {
		launch.Files = append(launch.Files, agents.File{Name: settingsFile, Content: []byte(fullSettings(nil))})
		launch.Args = append(launch.Args, "--settings="+filepath.Join(turn.Folder, settingsFile))
	}
	return launch
}

// Interactive opens the conversation in the CLI's own screen.
func (Adapter) Interactive(turn agents.Turn) agents.Launch {
	launch := agents.Launch{Args: turnFlags(turn), Env: modeEnv(turn.Mode), Unset: parentMarks}
	if turn.Mode == task.ModeFull {
		launch.Args = append(launch.Args, "--settings", fullSettings(nil))
	}
	return launch
}

func turnFlags(turn agents.Turn) []string {
	return slices.Concat(agents.Flag("--add-dir", turn.Top), agents.Flag("--resume", turn.Resume), agents.Flag("--model", turn.Model), agents.Flag("--effort", turn.Effort), modeArgs(turn.Mode))
}

// AccountSetup removes every credential that would outrank the key.
func (Adapter) AccountSetup(home string, _ task.Provider) agents.AccountSetup {
	return agents.AccountSetup{
		// On macOS this also names the keychain entry, so the user's sign-in is not found.
		Env:     []string{"CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude")},
		Unset:   []string{"ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"},
		Folders: []string{".claude"},
	}
}

// NewDecoder returns a decoder for one turn.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder {
	return &decoder{
		turn: turn, calls: map[string]task.Tool{}, commands: map[string]bool{}, seen: map[[32]byte]bool{},
		asked: map[string]controlRequest{}, unread: map[string]bool{},
	}
}
