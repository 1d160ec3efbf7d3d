package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// namespaces are those that an isolated program has besides its user namespace.
const namespaces = syscall.CLONE_NEWNS | syscall.CLONE_NEWNET | syscall.CLONE_NEWIPC

// isolate makes a command start in namespaces of its own, if the spec asks for that.
func (s Spec) isolate(cmd *exec.Cmd) {
	if s.Isolated == nil {
		return
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.ExtraFiles = []*os.File{s.Isolated}
	inUserNamespace(cmd.SysProcAttr)
	cmd.SysProcAttr.Cloneflags |= namespaces
	// They count only inside the namespaces. The program must give them up before it runs another.
	cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SETPCAP}
}

// inUserNamespace keeps the user's own ids.
func inUserNamespace(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags = syscall.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
}

// CanIsolate reports whether the system lets this program start an isolated [Spec].
func CanIsolate() bool {
	// Ubuntu allows the user namespace but nothing in it, so the others are made from inside.
	attributes := &syscall.SysProcAttr{Unshareflags: namespaces}
	inUserNamespace(attributes)
	// Nothing can be below a device, so this fails at the very last step, if it gets there.
	_, err := syscall.ForkExec(os.DevNull+"/nothing", nil, &syscall.ProcAttr{Sys: attributes})
	return errors.Is(err, syscall.ENOTDIR)
}
