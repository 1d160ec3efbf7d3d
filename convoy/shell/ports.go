package shell

import "drover/agents/sandbox"

// Ports returns the servers that the command has started in its sandbox.
func (r *Run) Ports() sandbox.Ports { return r.ports.Now() }

func (r *Run) notePort(inside, outside int) {
	if note := r.ports.Update(inside, outside); note != "" {
		r.add("\nDrover: " + note + "\n")
	}
}
