package proc

import (
	"bytes"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// brand does nothing: macOS shows no process's limits to another.
func brand(int, string) {}

func marked(pid int32, marker string) bool {
	argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", int(pid))
	return bytes.Contains(argsAndEnv, []byte("\x00"+markerVariable+"="+marker+"\x00"))
}

// hiddenMembers returns the members of a tree whose marker cannot be read. macOS withholds
// the environment of its own programs, such as sh, zsh and sleep, and reports no error.
func hiddenMembers(pids, members []int32, leader int) []int32 {
	if len(members) == 0 && leader == 0 {
		return nil
	}
	var all []sessionEntry
	for _, pid := range pids {
		session, err := unix.Getsid(int(pid))
		if err != nil {
			continue
		}
		argsAndEnv, err := unix.SysctlRaw("kern.procargs2", int(pid))
		// A zombie and another user's process give an error.
		hidden := err == nil && !bytes.Contains(argsAndEnv, []byte("\x00PATH="))
		all = append(all, sessionEntry{pid: pid, session: int32(session), hidden: hidden})
	}
	own, _ := unix.Getsid(0)
	return hiddenInSessions(all, members, int32(leader), int32(own))
}

// dead is always false, because a zombie has no environment to be marked by.
func dead(*process.Process) bool { return false }
