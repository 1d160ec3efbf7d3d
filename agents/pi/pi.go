// Package pi adapts Pi, over its RPC mode. The decoder reads its JSON mode too.
package pi

import (
	_ "embed"
	"path/filepath"
	"slices"

	"drover/agents"
	"drover/convoy/task"
)

//go:embed extension.js
var extension []byte

const extensionFile = "drover.js"

// Adapter is the adapter for Pi.
type Adapter struct{}

// Info describes Pi.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID:            "pi",
		Name:          "Pi",
		Program:       "pi",
		Folders:       []string{"~/.pi/agent/bin"},
		Identity:      []string{"pi - AI coding assistant"},
		MinVersion:    "0.73.0",
		Unguarded:     true,
		InstallURL:    "https://pi.dev",
		Modes:         task.Modes(),
		LooseTerminal: true,
		PreferredMode: task.ModeFull,
		Efforts:       []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"},
		MCP:           true,
		Asks:          true,
		Steers:        true,
		Providers: []task.Provider{
			{ID: "anthropic", Name: "Anthropic", KeyVariable: "ANTHROPIC_API_KEY"},
			{ID: "openai", Name: "OpenAI", KeyVariable: "OPENAI_API_KEY"},
			{ID: "google", Name: "Google", KeyVariable: "GEMINI_API_KEY"},
			{ID: "openrouter", Name: "OpenRouter", KeyVariable: "OPENROUTER_API_KEY"},
		},
		Notice:         "Pi asks for no permission: it runs commands and can write outside its worktree, unless one of your extensions stops it.",
		SignInHelp:     "Run `pi` in a terminal and use `/login`, or correct the provider's API key",
		PermissionHelp: "Allow it in the Pi extension or setting that refused it",
	}
}

// Launch starts one turn. In the modes that may write, extensions stay on:
// they are Pi's only permission settings.
func (a Adapter) Launch(turn agents.Turn) agents.Launch {
	launch := a.Interactive(turn)
	launch.Args = slices.Concat([]string{"--mode", "rpc", "--extension", filepath.Join(turn.Folder, extensionFile)}, restrictions(turn), launch.Args)
	launch.Files = []agents.File{{Name: extensionFile, Content: extension}}
	if turn.Bridge != nil {
		launch.Env = append(launch.Env, "DROVER_PI_BRIDGE="+turn.Bridge.MCP())
	} else {
		launch.Unset = []string{"DROVER_PI_BRIDGE"}
	}
	if !turn.Mode.Restricted() && slices.ContainsFunc(turn.Earlier, task.Mode.Restricted) {
		launch.Env = append(launch.Env, "DROVER_PI_WAS_RESTRICTED=1")
	}
	if turn.Mode.Restricted() {
		launch.Vet = func(disk agents.Disk) error { return vet(turn, disk) }
	}
	return launch
}

// Interactive opens the conversation in Pi's own interface.
func (Adapter) Interactive(turn agents.Turn) agents.Launch {
	args := agents.Flag("--session", turn.Resume)
	args = append(args, agents.Flag("--model", turn.Model)...)
	args = append(args, agents.Flag("--thinking", turn.Effort)...)
	return agents.Launch{Args: args, Env: []string{noVersionCheck}}
}

const noVersionCheck = "PI_SKIP_VERSION_CHECK=1"

// AccountSetup leaves Pi its usual folder, inside the private home. Pi takes
// any provider that it finds a credential for, so the extension holds it to the account's.
func (Adapter) AccountSetup(_ string, provider task.Provider) agents.AccountSetup {
	return agents.AccountSetup{
		Env:     []string{"DROVER_PI_PROVIDER=" + provider.ID},
		Unset:   []string{"PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "ANTHROPIC_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"},
		Folders: []string{".pi/agent"},
	}
}

// NewDecoder returns a decoder for one turn.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder {
	return &decoder{turn: turn, calls: map[string]*call{}, answered: map[string]bool{}, dialogs: map[string]asked{}}
}
