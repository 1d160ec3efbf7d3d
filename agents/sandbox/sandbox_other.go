//go:build !linux && !darwin

package sandbox

import (
	"context"
	"errors"

	"drover/agents/proc"
)

var system Policy

// Supported says why this system cannot confine a process.
func Supported() error { return errors.New("Drover has one only on Linux and macOS") }

// Caveat has nothing to add where there is no sandbox.
func Caveat() string { return "" }

// Complete says why this system cannot confine both files and network.
func Complete() error { return Supported() }

func (Network) open(_ context.Context, spec proc.Spec) (proc.Spec, isolation, error) {
	return spec, isolation{}, Supported()
}

func (Policy) enter(isolation, []string) error { return Supported() }

func runConnector() error { return errNotForUsers }

// ClosedPorts returns none, since only Linux closes this computer's own ports.
func (Network) ClosedPorts() []int { return nil }
