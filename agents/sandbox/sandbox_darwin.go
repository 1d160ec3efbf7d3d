package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"drover/agents/proc"
)

const seatbelt = "/usr/bin/sandbox-exec"

var system = Policy{
	Read: []string{
		"/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library", "/Applications", "/opt", "/nix/store",
		"/private/etc", "/private/var/db", "/private/var/select", "/private/var/run/resolv.conf", "/dev/autofs_nowait",
	},
	Write: []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/fd", "/dev/dtracehelper"},
}

// Supported says why this system cannot confine a process, or returns nil.
func Supported() error {
	if _, err := os.Stat(seatbelt); err != nil {
		return errors.New("this Mac has no " + seatbelt)
	}
	return nil
}

// Caveat says what this system leaves open that others close, or returns "".
func Caveat() string {
	return "The sandbox is unverified on macOS: its Seatbelt profile has not been tested on a Mac. Services on this computer's own ports stay open to it."
}

// Complete says why this system is not known to confine both files and network.
func Complete() error {
	return errors.New("the sandbox has never been tested on a Mac")
}

// open serves the proxy until ctx ends. Seatbelt has no network to give a process,
// so it shares this computer's loopback interface, and may connect to nothing else.
func (n Network) open(ctx context.Context, spec proc.Spec) (proc.Spec, isolation, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return spec, isolation{}, err
	}
	go n.proxy(spec.Env).Serve(ctx, listener)
	spec.Env = throughProxy(spec.Env, listener.Addr().String())
	return spec, isolation{}, nil
}

func (p Policy) enter(_ isolation, argv []string) error {
	argv = append([]string{seatbelt, "-p", seatbeltProfile(p.grants(), p.Sealed)}, argv...)
	return fmt.Errorf("the sandbox could not be entered: %w", syscall.Exec(seatbelt, argv, os.Environ()))
}

func runConnector() error { return errNotForUsers }

// ClosedPorts returns none, since only Linux closes this computer's own ports.
func (Network) ClosedPorts() []int { return nil }
