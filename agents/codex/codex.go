// Package codex adapts the Codex CLI, over its app-server protocol. It also
// judges recordings of `codex exec --json`.
package codex

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

const (
	keyVariable = "CODEX_API_KEY"
	// forgetSignIn keeps a key off the disk, where it would replace the user's stored sign-in.
	forgetSignIn = "cli_auth_credentials_store=ephemeral"
)

// Adapter is the adapter for Codex.
type Adapter struct{}

// Info describes Codex.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID:             "codex",
		Name:           "Codex",
		Program:        "codex",
		Folders:        []string{"$LOCALAPPDATA/Programs/OpenAI/Codex/bin"},
		HelpSuffices:   true,
		Identity:       []string{"Codex CLI"},
		MinVersion:     "0.130.0",
		InstallURL:     "https://developers.openai.com/codex/cli",
		Modes:          task.Modes(),
		MCP:            true,
		Asks:           true,
		ReadsByShell:   true,
		Steers:         true,
		PreferredMode:  task.ModeFull,
		Efforts:        []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"},
		Providers:      []task.Provider{{ID: "openai", Name: "OpenAI", KeyVariable: keyVariable}},
		SignInHelp:     "Run `codex login` in a terminal, or correct `CODEX_API_KEY`",
		PermissionHelp: "Allow it in `~/.codex/config.toml`, or with a rule in `~/.codex/rules`",
	}
}

// Launch starts a server for one turn. The turn's options travel on stdin.
func (Adapter) Launch(turn agents.Turn) agents.Launch {
	launch := agents.Launch{Args: []string{"app-server"}, Env: []string{logLevels}}
	if turn.Env.Get(keyVariable) != "" {
		launch.Args = append(launch.Args, "-c", forgetSignIn)
	}
	if turn.Account != "" {
		// Codex saves its environment in a file, and hands it to every command.
		launch.Unset = append(launch.Unset, keyVariable)
	}
	return launch
}

// Interactive opens the conversation in the CLI's own screen.
func (Adapter) Interactive(turn agents.Turn) agents.Launch {
	mode := policies[turn.Mode]
	if stale(turn) {
		// The user's settings cannot be asked for here, so Codex's own defaults stand in.
		mode.sandbox = cmp.Or(mode.sandbox, readOnly.sandbox)
		mode.approvals = readOnly.approvals
	}
	args := slices.Concat([]string{"resume", turn.Resume, "--cd", turn.Worktree}, agents.Flag("--model", turn.Model),
		agents.Flag("--sandbox", mode.sandbox), agents.Flag("--ask-for-approval", mode.approvals))
	settings := overrides(turn.Mode)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", name+"="+strings.Trim(string(settings[name]), `"`))
	}
	if turn.Effort != "" {
		args = append(args, "-c", "model_reasoning_effort="+turn.Effort)
	}
	if turn.Account == "" {
		return agents.Launch{Args: args}
	}
	// This screen ignores a key in the environment, and asks for one.
	return agents.Launch{Args: append(args, "--no-daemon", "-c", forgetSignIn), Unset: []string{keyVariable}}
}

// AccountSetup gives the account its own settings and conversations.
func (Adapter) AccountSetup(home string, _ task.Provider) agents.AccountSetup {
	return agents.AccountSetup{
		Env:     []string{"CODEX_HOME=" + filepath.Join(home, ".codex")},
		Unset:   []string{"OPENAI_API_KEY", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_ACCESS_TOKEN", "CODEX_SQLITE_HOME"},
		Folders: []string{".codex"},
	}
}

// NewDecoder returns a decoder for one turn.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder {
	d := &decoder{
		turn: turn, calls: map[string]task.Tool{}, spentBefore: map[string]task.Usage{},
		patched: map[string]string{}, asked: map[string]approval{}, lastAsked: map[string]string{}, unread: map[string]bool{},
		spent: map[task.LimitScope]time.Time{}, rollout: rollout{named: map[string]bool{}},
	}
	if turn.Bridge != nil {
		d.server = agents.BridgeServer
	}
	return d
}
