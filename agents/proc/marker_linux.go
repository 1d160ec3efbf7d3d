package proc

import (
	"bytes"
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// A process can clear its environment, so the marker is also kept in the soft
// limit on file locks: the kernel ignores that limit, and every descendant
// inherits it.
const brandLimit = unix.RLIMIT_LOCKS

func brandOf(marker string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(marker))
	return hash.Sum64()>>2 | 1<<61
}

// brand may fail, under a hard limit, and then the environment alone marks the tree.
func brand(pid int, marker string) {
	var limit unix.Rlimit
	if unix.Prlimit(pid, brandLimit, nil, &limit) == nil {
		limit.Cur = brandOf(marker)
		_ = unix.Prlimit(pid, brandLimit, &limit, nil)
	}
}

func marked(pid int32, marker string) bool {
	var limit unix.Rlimit
	if unix.Prlimit(int(pid), brandLimit, nil, &limit) == nil && limit.Cur == brandOf(marker) {
		return true
	}
	return hasVariable(pid, markerVariable+"="+marker)
}

// hasVariable is asked about every process on the computer each time that a program
// ends, so it makes only the system calls that it needs: os.ReadFile makes three times as many.
func hasVariable(pid int32, pair string) bool {
	file, err := unix.Open("/proc/"+strconv.Itoa(int(pid))+"/environ", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(file) }()
	// Each pair ends with a zero byte. This puts one before the first pair too.
	env := make([]byte, 1, 16<<10)
	for {
		env = slices.Grow(env, 4<<10)
		count, _ := unix.Read(file, env[len(env):cap(env)])
		if count <= 0 {
			return bytes.Contains(env, []byte("\x00"+pair+"\x00"))
		}
		env = env[:len(env)+count]
	}
}

// dead reports a zombie, which keeps its limits until someone reaps it.
func dead(p *process.Process) bool {
	status, _ := p.Status()
	return slices.Contains(status, process.Zombie)
}

// hiddenMembers finds none, because Linux shows the marker of every process.
func hiddenMembers([]int32, []int32, int) []int32 { return nil }
