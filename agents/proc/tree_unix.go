//go:build unix

package proc

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

type tree struct {
	leader *os.Process
	marker string
}

// apart gives a child its own session and group, and so no terminal to prompt on.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func askToLeave(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func startTree(cmd *exec.Cmd, marker string) (tree, error) {
	if err := cmd.Start(); err != nil {
		return tree{}, err
	}
	brand(cmd.Process.Pid, marker)
	return tree{leader: cmd.Process, marker: marker}, nil
}

// Adopt marks a process that a library has started with [Env.Marked], and its
// descendants, so that [Sweep] finds them even if they overwrite their environment.
func Adopt(pid int, marker string) {
	brand(pid, marker)
	// The second round catches what was forked during the first.
	for range 2 {
		for _, p := range members(marker) {
			brand(int(p.Pid), marker)
		}
	}
}

func (t tree) has(pid int32) bool { return marked(pid, t.marker) }

func (t Tree) has(pid int32) bool { return marked(pid, t.Marker) }

func (t tree) end(exited <-chan struct{}) {
	// Taken first: once a parent has gone, nothing but the marker leads to its children.
	before := membersLedBy(t.leader.Pid, t.marker)
	halted := slices.ContainsFunc(before, func(p *process.Process) bool { return int(p.Pid) == t.leader.Pid })
	askToLeave(t.leader)
	deadline := time.Now().Add(termGrace)
	select {
	case <-exited:
	case <-time.After(termGrace):
	}
	// A launcher leaves at once, while the CLI that it started still saves its conversation.
	for halted && slices.ContainsFunc(before, t.inGroup) && time.Now().Before(deadline) {
		time.Sleep(5 * time.Millisecond)
	}
	_ = syscall.Kill(-t.leader.Pid, syscall.SIGKILL)
	kill(before)
	Sweep(t.marker)
}

func (t tree) inGroup(p *process.Process) bool {
	group, err := syscall.Getpgid(int(p.Pid))
	return err == nil && group == t.leader.Pid && !dead(p)
}

// Sweep ends every process of the tree that was started with marker, whoever
// started it. It never goes by a process id or a name alone.
func Sweep(marker string) {
	// Each round catches what was forked during the one before.
	for deadline := time.Now().Add(termGrace); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		left := members(marker)
		if len(left) == 0 {
			return
		}
		kill(left)
	}
}

// AwaitTools gives the runs of a program that [RunTool] started with marker,
// perhaps for an engine that has died, some time to finish.
func AwaitTools(marker, program string, patience time.Duration) {
	running := func(p *process.Process) bool {
		name, _ := p.Name()
		return name == program
	}
	for deadline := time.Now().Add(patience); slices.ContainsFunc(members(marker), running) && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

func kill(processes []*process.Process) {
	for _, p := range processes {
		// IsRunning compares start times, in case the id has been used again.
		if running, _ := p.IsRunning(); running {
			_ = p.Kill()
		}
	}
}

// members returns the live processes that carry marker, and their descendants.
func members(marker string) []*process.Process { return membersLedBy(0, marker) }

// membersLedBy is members for a caller that knows the tree's leader, whose own marker may be unreadable.
func membersLedBy(leader int, marker string) []*process.Process {
	pids, _ := process.Pids()
	var found, others []int32
	for _, pid := range pids {
		if marked(pid, marker) && int(pid) != os.Getpid() {
			found = append(found, pid)
		} else {
			others = append(others, pid)
		}
	}
	unmarked := hiddenMembers(pids, found, leader)
	others = slices.DeleteFunc(others, func(pid int32) bool { return slices.Contains(unmarked, pid) })
	found = append(found, unmarked...)
	if len(found) == 0 {
		return nil
	}
	children := map[int32][]int32{}
	for _, pid := range others {
		if parent, err := (&process.Process{Pid: pid}).Ppid(); err == nil && int(pid) != os.Getpid() {
			children[parent] = append(children[parent], pid)
		}
	}
	var live []*process.Process
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		if p, err := process.NewProcess(found[i]); err == nil && !dead(p) {
			live = append(live, p)
		}
	}
	return live
}
