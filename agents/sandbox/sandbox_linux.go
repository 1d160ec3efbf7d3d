package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// The versions of Landlock that first stop a file from being emptied, and a connection to a named socket.
const truncationVersion, socketVersion = 3, 9

var system = Policy{
	Read: []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/proc", "/sys", "/snap", "/nix/store", "/gnu/store",
		"/run/current-system", "/home/linuxbrew/.linuxbrew", "/var/cache/fontconfig", "/var/lib/ca-certificates", "/etc/resolv.conf", "/etc/hosts",
	},
	Write: []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"},
}

// userServices hold the sockets that look up users.
var userServices = []string{"/run/systemd/userdb", "/var/lib/sss/pipes", "/var/lib/sss/mc"}

// Without namespaces a process has no terminals, shared memory or network of its own.
var (
	sharedDevices = []string{"/dev/ptmx", "/dev/pts", "/dev/shm"}
	hostServices  = []string{"/run/systemd/resolve", "/run/nscd"}
)

var version = sync.OnceValue(func() int {
	version, _ := ll.LandlockGetABIVersion()
	return version
})

// Supported says why this system cannot confine a process, or returns nil.
func Supported() error {
	switch {
	case version() < 1:
		return errors.New("this kernel has no Landlock, or has it turned off")
	case version() < truncationVersion:
		return errors.New("this kernel's Landlock cannot stop a file from being emptied, which takes Linux 6.2")
	}
	return nil
}

// Caveat says what this system leaves open that others close, or returns "".
func Caveat() string {
	err := Complete()
	if err == nil || Supported() != nil {
		return ""
	}
	caveat := fmt.Sprintf("The sandbox confines files but leaves the network open, because %v.", err)
	if version() < socketVersion {
		caveat += " The session bus is open too: through it an agent can reach the keychain, and start programs outside the sandbox."
	}
	return caveat
}

const (
	readFile    = ll.AccessFSReadFile | ll.AccessFSExecute
	writeFile   = readFile | ll.AccessFSWriteFile | ll.AccessFSTruncate
	readFolder  = readFile | ll.AccessFSReadDir
	lockFolder  = readFolder | ll.AccessFSMakeDir | ll.AccessFSRemoveDir
	plainFolder = lockFolder | writeFile | ll.AccessFSMakeReg | ll.AccessFSRemoveFile
	wholeFolder = plainFolder | ll.AccessFSMakeSym | ll.AccessFSMakeFifo | ll.AccessFSMakeSock | ll.AccessFSRefer | ll.AccessFSResolveUnix | ll.AccessFSIoctlDev
)

func (g grant) rights() landlock.AccessFSSet {
	if g.folder {
		return [...]landlock.AccessFSSet{reading: readFolder, locking: lockFolder, recording: plainFolder, writing: wholeFolder, standingIn: wholeFolder}[g.access]
	}
	return [...]landlock.AccessFSSet{reading: readFile, locking: readFile, recording: writeFile, writing: writeFile | ll.AccessFSIoctlDev, standingIn: writeFile}[g.access]
}

func (p Policy) enter(plan isolation, argv []string) error {
	if err := p.restrict(plan, argv[0]); err != nil {
		return fmt.Errorf("the sandbox could not be entered: %w", err)
	}
	return fmt.Errorf("%s could not be started in the sandbox: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
}

func (p Policy) restrict(plan isolation, program string) error {
	if plan.ports == nil {
		services := slices.Concat(userServices, hostServices)
		grants := p.With(Policy{Read: services, Write: sharedDevices}).grants()
		return restrictTo(grants, services)
	}
	grants, err := p.With(Policy{Read: userServices}).isolate(plan, program)
	if err != nil {
		return err
	}
	// The new root holds nothing but what was granted, so any of its folders may be listed.
	return restrictTo(grants, userServices, landlock.PathAccess(ll.AccessFSReadDir, "/"))
}

// restrictTo gives up all rights but those of the grants, and that to connect to the sockets in some folders.
func restrictTo(grants []grant, services []string, rules ...landlock.Rule) error {
	for _, g := range (Policy{Read: services}).grants() {
		rules = append(rules, landlock.PathAccess(g.rights()|ll.AccessFSResolveUnix, g.path).IgnoreIfMissing())
	}
	for _, g := range grants {
		rules = append(rules, landlock.PathAccess(g.rights(), g.path).IgnoreIfMissing())
	}
	// Supported has ruled out the kernels on which a best effort is none.
	config := landlock.Config{HandledAccessFS: landlock.V9.HandledAccessFS, Scoped: landlock.V9.Scoped}
	return config.BestEffort().Restrict(rules...)
}
