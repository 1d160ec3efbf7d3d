// Package agy adapts Google's Antigravity CLI, over stream JSON. It is the
// reference adapter. It follows the documented protocol, and is tested against
// a fake: the real program has not been run.
package agy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

// Adapter is the adapter for Antigravity.
type Adapter struct{}

// ID names Antigravity.
const ID task.AgentID = "agy"

var efforts = []string{"low", "medium", "high", "xhigh", "max"}

// Info describes Antigravity.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID:            ID,
		Name:          "Antigravity",
		Program:       "agy",
		Folders:       []string{"$LOCALAPPDATA/agy/bin"},
		Identity:      []string{"-print-timeout", "-prompt-interactive"},
		MinVersion:    "1.1.15",
		InstallURL:    "https://antigravity.google/",
		Modes:         task.Modes(),
		PreferredMode: task.ModeDefault,
		MaxPrompt:     maxPrompt,
		Efforts:       efforts,
		Schemas:       true,
		Sessions:      true,
		Steers:        true,
		Refuses:       refusal,
		Providers:     []task.Provider{{ID: "google", Name: "Google", KeyVariable: "GEMINI_API_KEY"}},
		NoDirectMCP:   "it takes MCP servers only from its own configuration files, which Drover never rewrites",
		Notice: "Google's consumer terms restrict driving Antigravity from other programs, and an account may be suspended for it. " +
			"To be safe, add an account with a Gemini API key instead of using a consumer sign-in.",
		SignInHelp:     "Run `agy` in a terminal and sign in, or correct `GEMINI_API_KEY`",
		PermissionHelp: "Choose a mode that allows it, or add a rule for it to `permissions.allow` in `~/.gemini/antigravity-cli/settings.json`",
	}
}

// Launch starts one headless turn. For a live one, the program is drover itself.
func (Adapter) Launch(turn agents.Turn) agents.Launch {
	vet := func(agents.Disk) error { return vetLength(turn) }
	if turn.Live {
		return agents.Launch{Args: append([]string{SessionCommand}, turnFlags(turn)...), Env: noUpdate, Vet: vet}
	}
	// The CLI's own timeout can look like success, so it must never come first.
	hours := 24 + int(turn.Timeout()/time.Hour)
	args := []string{
		"--input-format", "stream-json", "--output-format", "stream-json", "--disable-slash-commands",
		"--print-timeout", fmt.Sprintf("%dh", hours),
	}
	launch := agents.Launch{Args: append(args, turnFlags(turn)...), Env: noUpdate, Vet: vet}
	if turn.Schema != "" {
		launch.Files = []agents.File{{Name: "schema.json", Content: []byte(turn.Schema)}}
		launch.Args = append(launch.Args, "--json-schema", filepath.Join(turn.Folder, "schema.json"))
	}
	return launch
}

// noUpdate keeps the CLI from replacing itself between two attempts.
var noUpdate = []string{"AGY_CLI_DISABLE_AUTO_UPDATE=true"}

// Interactive opens the conversation in the CLI's own screen.
func (Adapter) Interactive(turn agents.Turn) agents.Launch {
	return agents.Launch{Args: turnFlags(turn)}
}

func turnFlags(turn agents.Turn) []string {
	// With only its working folder set, it works in a scratch folder of its own.
	args := append([]string{"--add-dir", cmp.Or(turn.Top, turn.Worktree)}, agents.Flag("--conversation", turn.Resume)...)
	model, effort := Adapter{}.Reconcile(turn.Model, turn.Effort)
	args = append(args, agents.Flag("--model", model)...)
	if _, suffix := splitEffort(model); suffix == "" {
		args = append(args, agents.Flag("--effort", effort)...)
	}
	if turn.Mode == task.ModeEdit {
		args = append(args, "--mode", "accept-edits")
	}
	if turn.Mode.SkipsPrompts() {
		args = append(args, "--dangerously-skip-permissions")
	}
	return args
}

// Reconcile keeps a model id's suffix and the effort in step, because the CLI
// refuses an --effort that disagrees with it.
func (Adapter) Reconcile(model, effort string) (string, string) {
	family, suffix := splitEffort(model)
	if suffix == "" {
		return model, effort
	}
	effort = cmp.Or(effort, suffix)
	return family + "-" + effort, effort
}

func splitEffort(model string) (family, effort string) {
	if dash := strings.LastIndexByte(model, '-'); dash > 0 && slices.Contains(efforts, model[dash+1:]) {
		return model[:dash], model[dash+1:]
	}
	return model, ""
}

// AccountSetup selects the key. Without that setting the CLI ignores it, and
// bills the sign-in that it finds in the system's keyring.
func (Adapter) AccountSetup(string, task.Provider) agents.AccountSetup {
	return agents.AccountSetup{
		Unset:  []string{"GOOGLE_API_KEY"},
		Pinned: []agents.Setting{{File: settingsFile, Path: []string{"modelProvider"}, Value: "gemini"}},
	}
}

const settingsFile = ".gemini/antigravity-cli/settings.json"

// Settings returns the CLI's settings file in a home.
func Settings(home string) string { return filepath.Join(home, settingsFile) }

// Conversations returns the folder of the CLI's databases in a home.
func Conversations(home string) string {
	return filepath.Join(filepath.Dir(Settings(home)), "conversations")
}

// NewDecoder returns a decoder for one turn.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder {
	if turn.Live {
		return newLiveDecoder(turn)
	}
	return &decoder{turn: turn, firstStep: -1, lastCalls: map[task.Operation]keyedCall{}}
}

// withWorkspace names the folder in every prompt, because a resumed
// conversation may otherwise go looking for another checkout.
func withWorkspace(turn agents.Turn) string {
	return "Your workspace is the Git worktree at " + cmp.Or(turn.Top, turn.Worktree) +
		"\nDo all work there, and do not look for another checkout. " + limits(turn) + "The request follows.\n\n" + turn.Prompt
}
