package proc

import (
	"maps"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"drover/convoy/task"
)

// Meter measures the process trees of tasks. The zero value is ready to use.
type Meter struct {
	mu    sync.Mutex
	trees map[*watched]task.ID

	// sampling guards the rest. A process is traced to its tree only when it is
	// first seen, which keeps a sample cheap.
	sampling sync.Mutex
	seen     map[int32]member
	sampled  time.Time
}

// watched is a tree that is being measured.
type watched struct {
	leader int32
	has    func(pid int32) bool
}

// member is a process of the system. Its owner is "" if it is in no tree.
type member struct {
	owner   task.ID
	seconds float64
}

// Watch counts a tree as the task's until its program exits.
func (m *Meter) Watch(id task.ID, p *Process) {
	stop := m.watch(id, &watched{leader: p.named.Leader, has: p.tree.has})
	go func() {
		<-p.exited
		stop()
	}()
}

// WatchTree counts a tree that another program started as the task's, until stop is called.
func (m *Meter) WatchTree(id task.ID, t Tree) (stop func()) {
	return m.watch(id, &watched{leader: t.Leader, has: t.has})
}

func (m *Meter) watch(id task.ID, w *watched) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.trees == nil {
		m.trees = map[*watched]task.ID{}
	}
	m.trees[w] = id
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.trees, w)
	}
}

// Sample returns what each task's processes take. CPU is the mean since the sample before.
func (m *Meter) Sample() map[task.ID]task.Load {
	m.sampling.Lock()
	defer m.sampling.Unlock()
	m.mu.Lock()
	trees := maps.Clone(m.trees)
	m.mu.Unlock()
	elapsed := time.Since(m.sampled).Seconds()
	m.sampled = time.Now()
	if len(trees) == 0 {
		m.seen = nil
		return nil
	}
	pids, _ := process.Pids()
	leaders := map[int32]task.ID{}
	seen := make(map[int32]member, len(pids))
	for p, id := range trees {
		leaders[p.leader] = id
	}
	loads := map[task.ID]task.Load{}
	seconds := map[task.ID]float64{}
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		one, known := m.seen[pid]
		if id, leads := leaders[pid]; leads {
			one.owner = id
		} else if !known {
			one.owner = ownerOf(pid, trees)
		}
		if one.owner != "" {
			load := loads[one.owner]
			if memory, err := p.MemoryInfo(); err == nil {
				load.MemoryBytes = load.MemoryBytes + int64(memory.RSS)
				load.Processes = load.Processes + 1
			}
			if times, err := p.Times(); err == nil {
				seconds[one.owner] += max(0, times.User+times.System-one.seconds)
				one.seconds = times.User + times.System
			}
			load.CPUPercent = int(100 * seconds[one.owner] / max(elapsed, 0.1))
			loads[one.owner] = load
		}
		seen[pid] = one
	}
	m.seen = seen
	return loads
}

func ownerOf(pid int32, trees map[*watched]task.ID) task.ID {
	for p, id := range trees {
		if p.has(pid) {
			return id
		}
	}
	return ""
}
