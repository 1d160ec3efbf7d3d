//go:build !linux

package proc

import "os/exec"

// isolate does nothing, since only Linux has namespaces.
func (Spec) isolate(*exec.Cmd) {}
