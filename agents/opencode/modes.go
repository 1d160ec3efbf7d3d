package opencode

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"

	"drover/agents"
	"drover/convoy/task"
)

var (
	acting  = []string{"bash", "edit", "task", "skill", "lsp"}
	reading = []string{"read", "glob", "grep", "list", "webfetch", "websearch"}
	// bookkeeping tools touch nothing but the conversation.
	bookkeeping = []string{"todowrite", "invalid"}
)

// orders is what plugin.js is told of the turn.
type orders struct {
	Mode    task.Mode `json:"mode"`
	Asks    bool      `json:"asks"`
	Mailbox string    `json:"mailbox"`
	Bridge  *mount    `json:"bridge"`
	// In a restricted mode, Native is all of the CLI's own tools that may run,
	// and Withheld the permissions whose tools the model is not offered.
	Native   []string `json:"native"`
	Withheld []string `json:"withheld"`
}

type mount struct {
	Server    string   `json:"server"`
	URL       string   `json:"url"`
	Tools     []string `json:"tools"`
	TimeoutMS int64    `json:"timeoutMs"`
}

func ordersFor(turn agents.Turn) string {
	o := orders{Mode: turn.Mode, Asks: turn.Asks && !turn.Mode.SkipsPrompts(), Mailbox: filepath.Join(turn.Folder, agents.MailboxFile)}
	switch turn.Mode {
	case task.ModeMCPOnly:
		o.Native = bookkeeping
		o.Withheld = slices.Concat(acting, reading)
	case task.ModeHybrid:
		o.Native = slices.Concat(bookkeeping, reading)
		o.Withheld = acting
	}
	if b := turn.Bridge; b != nil {
		o.Bridge = &mount{Server: agents.BridgeServer, URL: b.MCP(), Tools: b.PrefixedTools(), TimeoutMS: agents.BridgePatience.Milliseconds()}
	}
	text, _ := json.Marshal(o)
	return string(text)
}

func applyMode(turn agents.Turn, launch *agents.Launch) {
	switch mode := turn.Mode; {
	case mode.SkipsPrompts():
		launch.Args = append(launch.Args, "--auto")
	case mode.Restricted():
		// A project's settings outrank the user's, and its tools and servers are programs.
		launch.Env = append(launch.Env, noProjectConfig)
		launch.AnswerWithin = pluginPatience
		launch.SilenceHelp = "Check that it can load plugins, which this mode needs and `OPENCODE_PURE` forbids"
		launch.Vet = func(disk agents.Disk) error {
			return disk.VetEach(turn, func(project fs.FS) error { return vet(mode, project) })
		}
	}
}

// vet refuses a project with plugins, which OpenCode imports even with the project's settings off.
func vet(mode task.Mode, worktree fs.FS) error {
	for _, folder := range pluginFolders {
		if plugins, _ := fs.ReadDir(worktree, folder); len(plugins) > 0 {
			return agents.Escapes(mode, folder)
		}
	}
	for _, file := range projectSettings {
		if err := agents.RefuseSettings(mode, worktree, file, func(name string) bool { return slices.Contains(pluginKeys, name) }); err != nil {
			return err
		}
	}
	return nil
}
