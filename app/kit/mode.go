package kit

import (
	"drover/convoy/task"
)

// ModeOption returns a mode as a choice: its name, and what it lets an agent do.
func ModeOption(mode task.Mode) Option {
	option := Option{Value: string(mode), Label: string(mode)}
	switch mode {
	case task.ModeDefault:
		option.Label = "CLI's own settings"
		option.Detail = "The agent may do what its CLI's permission settings allow."
	case task.ModeMCPOnly:
		option.Label = "MCP tools only"
		option.Detail = "The agent may use Drover's and MCP tools, but no files, shell or subagents."
	case task.ModeHybrid:
		option.Label = "Read and MCP"
		option.Detail = "The agent may also read and search files and the web, but not write or run commands."
	case task.ModeEdit:
		option.Label = "Edit files"
		option.Detail = "The agent may edit files in the task's worktree without asking."
	case task.ModeFull:
		option.Label = "Full, sandboxed"
		option.Detail = "The agent may use every tool without asking, in a sandbox that closes your other files."
	case task.ModeFullUnconfined:
		option.Label = "Full, unconfined"
		option.Detail = "The agent may use every tool without asking, with all of your own rights."
	}
	return option
}

// Unconfined adds a mark to the name of an agent that works with no sandbox and no prompts.
func Unconfined(name string, mode task.Mode) string {
	if mode == task.ModeFullUnconfined {
		return "Unconfined " + name
	}
	return name
}

// DefaultModeOptions lists the modes that can be made a default, after the choice of none.
func DefaultModeOptions(none Option) []Option {
	options := []Option{none}
	for _, mode := range task.DefaultableModes() {
		options = append(options, ModeOption(mode))
	}
	return options
}
