package acp

import (
	"cmp"
	"slices"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

// Patience is how long an agent may take to answer the first request. It
// leaves time for a launcher that downloads the agent first.
const Patience = 2 * time.Minute

// Custom is the adapter for any program that speaks ACP on stdin and stdout.
type Custom struct {
	ID task.AgentID
	// Name defaults to the id.
	Name    string
	Program string
	Args    []string
}

// Info describes the agent.
func (c Custom) Info() agents.Info {
	return agents.Info{
		ID:             c.ID,
		Name:           cmp.Or(c.Name, string(c.ID)),
		Program:        c.Program,
		AnyProgram:     true,
		Modes:          []task.Mode{task.ModeDefault, task.ModeEdit, task.ModeFull, task.ModeFullUnconfined},
		PreferredMode:  task.ModeEdit,
		WhyNoOtherMode: "ACP has no way to take a tool from an agent that does not ask",
		MCP:            true,
		Asks:           true,
		Caveat:         agents.CustomAgentCaveat,
		SignInHelp:     "Run the agent in a terminal and sign in",
		PermissionHelp: "Allow it in the agent's own settings",
	}
}

// Launch starts the program with the user's arguments. All else is said over ACP.
func (c Custom) Launch(agents.Turn) agents.Launch {
	return agents.Launch{
		Args:         slices.Clone(c.Args),
		AnswerWithin: Patience,
		SilenceHelp:  "Check that its arguments make it speak ACP, and that it is signed in",
	}
}

// NewDecoder returns a decoder for one turn.
func (Custom) NewDecoder(turn agents.Turn) agents.Decoder {
	return NewDecoder(turn, Quirks{Authenticates: true})
}
