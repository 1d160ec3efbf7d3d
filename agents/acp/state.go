package acp

import (
	"path/filepath"
	"slices"

	"drover/agents"
)

// State lets the agent read the files that its arguments name. Nothing more is
// known of it, so the project must list the folders that it writes.
func (c Custom) State(agents.Turn) agents.State {
	return agents.State{Read: slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return !filepath.IsAbs(arg) })}
}
