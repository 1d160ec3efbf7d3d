// Package gemini adapts Gemini CLI, over ACP. In its headless mode a model can
// raise its own permissions, so that format is read only in recordings.
package gemini

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"drover/agents"
	"drover/agents/acp"
	"drover/convoy/task"
)

// Adapter is the adapter for Gemini CLI.
type Adapter struct{}

// Info describes Gemini CLI.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID:             "gemini",
		Name:           "Gemini CLI",
		Program:        "gemini",
		Identity:       []string{"Usage: gemini"},
		MinVersion:     "0.72.0",
		InstallURL:     "https://geminicli.com/docs/get-started/installation/",
		Modes:          task.Modes(),
		LooseTerminal:  true,
		PreferredMode:  task.ModeFull,
		MCP:            true,
		Asks:           true,
		Providers:      []task.Provider{{ID: "google", Name: "Google", KeyVariable: "GEMINI_API_KEY"}},
		SignInHelp:     "Run `gemini` in a terminal and choose how to sign in, or correct `GEMINI_API_KEY`",
		PermissionHelp: "Add a rule for it to a policy file in `~/.gemini/policies`",
	}
}

// Launch starts one turn. The mode edit is in the answers to the CLI's requests:
// auto_edit would allow web fetches too, and --policy would replace the user's rules.
func (Adapter) Launch(turn agents.Turn) agents.Launch {
	args := []string{"--acp", "--skip-trust", "--admin-policy", filepath.Join(turn.Folder, policyFile)}
	launch := agents.Launch{
		Args:         slices.Concat(args, agents.Flag("--include-directories", turn.Top), modeFlags(turn.Mode), agents.Flag("--model", turn.Model)),
		Files:        []agents.File{policy(turn.Mode), {Name: preloadFile, Content: preload}},
		Env:          preloadEnv(turn),
		AnswerWithin: acp.Patience,
		SilenceHelp:  "Check that `gemini` is signed in, and that its own sandbox (`tools.sandbox`) is off",
	}
	if turn.Mode.Restricted() {
		launch.Vet = func(disk agents.Disk) error { return vet(turn, disk) }
	}
	return launch
}

// Interactive opens the conversation in the CLI's own screen.
func (Adapter) Interactive(turn agents.Turn) agents.Launch {
	args := slices.Concat([]string{"--skip-trust"}, agents.Flag("--include-directories", turn.Top), agents.Flag("--resume", turn.Resume), agents.Flag("--model", turn.Model))
	if turn.Mode == task.ModeEdit {
		args = append(args, "--approval-mode", "auto_edit")
	}
	return agents.Launch{Args: args}
}

// NewDecoder returns a decoder for one turn.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder {
	if turn.Worktree == "" {
		return acp.Beside(&headless{}, turn, newQuirks(turn))
	}
	return acp.NewDecoder(turn, newQuirks(turn))
}

// AccountSetup pins the way of signing in, without which the CLI loads no session.
func (Adapter) AccountSetup(home string, _ task.Provider) agents.AccountSetup {
	return agents.AccountSetup{
		Env:     []string{"GEMINI_CLI_HOME=" + home},
		Unset:   []string{"GEMINI_CLI_AUTH_OVERRIDE", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA"},
		Folders: []string{".gemini"},
		Pinned:  []agents.Setting{{File: ".gemini/settings.json", Path: []string{"security", "auth", "selectedType"}, Value: "gemini-api-key"}},
	}
}

// Models lists what the CLI offers, which it does even when signed out.
func (Adapter) Models(cli agents.CLI) (catalog task.Catalog, err error) {
	reply, err := cli.Ask(agents.Query{Args: []string{"models", "list", "--output-format", "json"}})
	if err != nil {
		return catalog, err
	}
	var models []struct {
		ID   string `json:"modelId"`
		Name string `json:"displayName"`
	}
	if reply.Code != 0 || json.Unmarshal(reply.Stdout, &models) != nil {
		return catalog, agents.Complaint(reply)
	}
	for _, model := range models {
		catalog.Models = append(catalog.Models, task.Model{ID: model.ID, Label: model.Name})
	}
	return catalog, nil
}
