package convoy

import (
	"drover/convoy/internal/agy"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/terminals"
)

// The commands that work with no engine running share these with it.

// TaskVariable holds the task's id in an agent's environment.
const TaskVariable = taskenv.TaskVariable

var (
	// Adapters returns the built-in agents with the custom ones.
	Adapters = roster.Adapters
	// BuiltInTemplates returns the prompts that ship with Drover.
	BuiltInTemplates = tasks.BuiltInTemplates
	// Takeover returns how to start an agent's CLI in the user's terminal.
	Takeover = terminals.Takeover
	// GuardTakeover keeps that CLI to its task's mode.
	GuardTakeover = agy.GuardTakeover
)
