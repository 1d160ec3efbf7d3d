package shell

import "drover/agents/sandbox"

// noteMovedPort says where a server in the sandbox can be reached, if that is not where it says itself.
func (r *Run) noteMovedPort(inside, outside int) {
	if note := sandbox.MovedPortNote(inside, outside); note != "" {
		r.add("\nDrover: " + note + "\n")
	}
}
