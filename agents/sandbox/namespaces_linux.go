package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"drover/agents/proc"
)

// Complete says why this system cannot confine both files and network, or returns nil.
func Complete() error { return complete() }

var complete = sync.OnceValue(func() error {
	if err := Supported(); err != nil {
		return err
	}
	if proc.CanIsolate() {
		return nil
	}
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	return whyNoNamespaces(strings.TrimSpace(string(restricted)) == "1")
})

func whyNoNamespaces(byAppArmor bool) error {
	if byAppArmor {
		return errors.New("AppArmor forbids the user namespace that confines the network. Drover's .deb has a profile that allows it; see “Where namespaces are forbidden” in the manual")
	}
	return errors.New("this system forbids the user namespace that confines the network, as most containers do; see “Where namespaces are forbidden” in the manual")
}

// isolate sets up the namespaces that the helper was started in. It returns the grants as they are in the new root.
func (p Policy) isolate(plan isolation, program string) ([]grant, error) {
	// Capabilities belong to a thread, and the program must start from the one that gave them up.
	runtime.LockOSThread()
	outside, err := linkOf(linkNumber)
	if err != nil {
		return nil, err
	}
	defer outside.conn.Close()
	if err := setUpNetwork(outside, plan); err != nil {
		return nil, err
	}

	home := os.Getenv("HOME")
	if os.Getuid() != 0 {
		// A browser's own sandbox sets itself up through files there. Only root's could change the system.
		p.Records = append(p.Records, "/proc")
	}
	grants := p.grants()
	root := planRoot(grants, p.Sealed, slices.Concat(p.Read, p.Write, p.Records, p.Locks, p.StandIns, []string{program, home}))
	for _, substitute := range p.Substitutes {
		grants = append(grants, root.substitute(substitute))
	}
	if filepath.IsAbs(home) {
		root.folders = append(root.folders, resolved(filepath.Clean(home)))
	}
	place, err := os.MkdirTemp("", "root")
	if err != nil {
		return nil, err
	}
	if err := root.enter(resolved(place)); err != nil {
		return nil, err
	}
	if err := dropCapabilities(); err != nil {
		return nil, fmt.Errorf("giving up its capabilities: %w", err)
	}
	if plan.publish {
		// Without a connector a dev server is out of reach, which is no reason to refuse the work.
		_ = startConnector(outside, os.Args[0])
	}
	return slices.Concat(grants, root.scratch, []grant{{"/dev/pts", true, writing}}), nil
}

// dropCapabilities also keeps root from getting them back when it starts a program.
func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) {
			break // That was past the last one.
		}
		if err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}
