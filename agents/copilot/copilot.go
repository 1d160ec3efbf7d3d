// Package copilot adapts the GitHub Copilot CLI, over its JSON stream. It also
// judges recordings of its ACP mode.
package copilot

import (
	"path/filepath"
	"slices"

	"drover/agents"
	"drover/agents/acp"
	"drover/convoy/task"
)

var (
	github = task.Provider{ID: "github", Name: "GitHub", KeyVariable: "COPILOT_GITHUB_TOKEN"}
	custom = task.Provider{ID: "custom", Name: "The provider at COPILOT_PROVIDER_BASE_URL", KeyVariable: "COPILOT_PROVIDER_API_KEY"}
)

// Adapter is the adapter for GitHub Copilot.
type Adapter struct{}

// Info describes GitHub Copilot.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID:             "copilot",
		Name:           "GitHub Copilot",
		Program:        "copilot",
		Folders:        []string{"$LOCALAPPDATA/Microsoft/WinGet/Links"},
		Identity:       []string{"GitHub Copilot CLI"},
		MinVersion:     "1.0.102",
		InstallURL:     "https://github.com/github/copilot-cli",
		Modes:          task.Modes(),
		MCP:            true,
		Asks:           true,
		AsksByHook:     true,
		PreferredMode:  task.ModeFull,
		Efforts:        []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"},
		Providers:      []task.Provider{github, custom},
		SignInHelp:     "Run `copilot login` in a terminal, or correct its token or provider key",
		PermissionHelp: "Run `copilot` in the project and approve it for good there",
	}
}

// allowAll would grant every tool whatever the mode, and trust the project's hooks.
const allowAll = "COPILOT_ALLOW_ALL"

// topVariable gives the hook [agents.Turn.Top], of which Copilot tells it nothing.
const topVariable = "DROVER_WORKTREE_TOP"

// Launch starts one headless turn.
func (Adapter) Launch(turn agents.Turn) agents.Launch {
	args := []string{"--output-format", "json", "--no-ask-user", "--usage-output-file", filepath.Join(turn.Folder, usageFile)}
	launch := agents.Launch{Args: append(args, turnFlags(turn)...), Unset: []string{allowAll}}
	if turn.Bridge != nil {
		mount(turn, &launch)
	}
	if turn.Top != "" {
		launch.Env = append(launch.Env, topVariable+"="+turn.Top)
	}
	if turn.Mode.Restricted() {
		// These would load a project's programs without its being trusted.
		launch.Unset = append(launch.Unset, "GITHUB_COPILOT_PROMPT_MODE_*")
		launch.Vet = func(disk agents.Disk) error { return vet(turn, disk) }
	}
	return launch
}

// Interactive opens the conversation in the CLI's own screen.
func (Adapter) Interactive(turn agents.Turn) agents.Launch {
	return agents.Launch{Args: turnFlags(turn)}
}

func turnFlags(turn agents.Turn) []string {
	// Given an id that it does not know, --session-id starts afresh and says nothing.
	conversation := "--session-id=" + turn.ID
	if turn.Resume != "" {
		conversation = "--resume=" + turn.Resume
	}
	// Without -C, a resumed conversation works where it first did.
	args := slices.Concat([]string{"--no-auto-update", "-C", turn.Worktree, conversation}, agents.Flag("--add-dir", turn.Top),
		agents.Flag("--model", turn.Model), agents.Flag("--reasoning-effort", turn.Effort), modeArgs(turn.Mode))
	if turn.Account != "" {
		args = append(args, "--secret-env-vars="+github.KeyVariable, "--secret-env-vars="+custom.KeyVariable)
	}
	return args
}

// AccountSetup removes every credential that would outrank the key, or stand in for it.
func (Adapter) AccountSetup(home string, provider task.Provider) agents.AccountSetup {
	setup := agents.AccountSetup{
		Env:     []string{"COPILOT_HOME=" + filepath.Join(home, ".copilot")},
		Unset:   []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_CONFIG_DIR"},
		Folders: []string{".copilot"},
	}
	if provider.ID == custom.ID {
		// Offline, it cannot fall back on the user's GitHub sign-in.
		setup.Env = append(setup.Env, "COPILOT_OFFLINE=true")
		setup.Unset = append(setup.Unset, github.KeyVariable, "COPILOT_PROVIDER_API_KEY_COMMAND", "COPILOT_PROVIDER_BEARER_TOKEN")
	} else {
		setup.Unset = append(setup.Unset, "COPILOT_PROVIDER_*", "COPILOT_OFFLINE")
	}
	return setup
}

// NewDecoder returns a decoder for one turn.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder {
	return acp.Beside(&decoder{turn: turn, calls: map[string]task.Tool{}}, turn, acpQuirks)
}
