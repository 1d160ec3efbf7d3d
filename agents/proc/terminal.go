package proc

import "os/exec"

// Foreground returns the command for a program that takes over the caller's
// terminal. Nothing supervises it: the user ends it.
func (s Spec) Foreground() *exec.Cmd {
	cmd := s.command()
	s.isolate(cmd)
	return cmd
}
