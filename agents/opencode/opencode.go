// Package opencode adapts OpenCode, over `run --format json`.
package opencode

import (
	"fmt"
	"time"

	"drover/agents"
	"drover/agents/acp"
	"drover/convoy/task"
)

// Adapter is the adapter for OpenCode.
type Adapter struct{}

// Info describes OpenCode.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID:            "opencode",
		Name:          "OpenCode",
		Program:       "opencode",
		Folders:       []string{"$OPENCODE_INSTALL_DIR", "~/.opencode/bin"},
		Identity:      []string{"opencode run [message..]"},
		MinVersion:    "1.19.0",
		Unguarded:     true,
		InstallURL:    "https://opencode.ai/docs",
		Modes:         task.Modes(),
		LooseTerminal: true,
		PreferredMode: task.ModeFull,
		Efforts:       []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"},
		MCP:           true,
		Asks:          true,
		Steers:        true,
		Providers: []task.Provider{
			{ID: "anthropic", Name: "Anthropic", KeyVariable: "ANTHROPIC_API_KEY"},
			{ID: "openai", Name: "OpenAI", KeyVariable: "OPENAI_API_KEY"},
			{ID: "google", Name: "Google", KeyVariable: "GOOGLE_GENERATIVE_AI_API_KEY"},
			{ID: "openrouter", Name: "OpenRouter", KeyVariable: "OPENROUTER_API_KEY"},
		},
		Notice: "OpenCode runs commands without asking, unless its own settings say otherwise. " +
			"With no sign-in and no model chosen, it may send your code to one of its own free hosted models.",
		SignInHelp:     "Run `opencode auth login` in a terminal, or correct the provider's API key",
		PermissionHelp: "Allow it under `permission` in `~/.config/opencode/opencode.json`",
	}
}

const noUpdate = "OPENCODE_DISABLE_AUTOUPDATE=1"

// pluginPatience leaves time for OpenCode to fetch its plugin library.
const pluginPatience = 2 * time.Minute

// Launch starts one headless turn.
func (Adapter) Launch(turn agents.Turn) agents.Launch {
	// Without --dir an inherited PWD beats the working folder. The log holds the causes that the events leave out.
	args := []string{"run", "--format", "json", "--thinking", "--dir", turn.Worktree, "--print-logs", "--log-level", "ERROR"}
	if turn.Resume == "" {
		// OpenCode would spend a model call, which it never reports, on a title.
		args = append(args, "--title", "Drover task")
	}
	args = append(args, agents.Flag("--session", turn.Resume)...)
	args = append(args, agents.Flag("--model", turn.Model)...)
	args = append(args, agents.Flag("--variant", turn.Effort)...)
	launch := agents.Launch{
		Args:    args,
		Env:     []string{noUpdate, "DROVER_OPENCODE_TURN=" + ordersFor(turn), contentVariable + "=" + withPlugin(turn)},
		Unset:   []string{"DROVER_OPENCODE_PID"},
		Files:   []agents.File{{Name: pluginFile, Content: plugin}},
		Stamp:   schemaStamp,
		Mailbox: true,
	}
	applyMode(turn, &launch)
	return launch
}

// Interactive opens the conversation in OpenCode's own interface.
func (Adapter) Interactive(turn agents.Turn) agents.Launch {
	args := append([]string{turn.Worktree, "--session", turn.Resume}, agents.Flag("--model", turn.Model)...)
	return agents.Launch{Args: args, Env: []string{noUpdate}}
}

// AccountSetup enables one provider alone, or OpenCode would take any that it
// finds a key for, or its own free models.
func (Adapter) AccountSetup(_ string, provider task.Provider) agents.AccountSetup {
	return agents.AccountSetup{
		Env:   []string{fmt.Sprintf(`%s={"enabled_providers":[%q]}`, contentVariable, provider.ID)},
		Unset: []string{"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_AUTH_CONTENT", "OPENCODE_DB", "ANTHROPIC_AUTH_TOKEN"},
	}
}

// NewDecoder returns a decoder for one turn. A recording may also be of `opencode acp`.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder {
	return acp.Beside(&decoder{turn: turn, seen: map[string]bool{}, requests: map[callID]string{}}, turn, acpQuirks)
}
