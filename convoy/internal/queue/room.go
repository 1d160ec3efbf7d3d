package queue

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/shirou/gopsutil/v4/mem"

	"drover/agents/proc"
	"drover/convoy/awake"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
)

// room is the free space and memory, in bytes. A nil amount is unknown. The map is replaced, never changed.
type room struct {
	disk   map[string]*int64
	memory *int64
}

// diskFolders are where a task's turn writes: its worktree, and each repository's objects.
func diskFolders(t task.Task) []string {
	written := []string{filepath.Dir(t.Folder())}
	for _, w := range t.Workspaces {
		written = append(written, w.Repo)
	}
	return written
}

// measureRoom measures for all waiting work, and reports whether there is any.
func (q *Queue) measureRoom() bool {
	var written []string
	q.mu.Lock()
	for _, e := range q.waiting {
		written = append(written, diskFolders(e.task)...)
	}
	q.mu.Unlock()
	if len(written) > 0 {
		q.measureFolders(written)
	}
	return len(written) > 0
}

// measureFolders runs on its caller, because a dead network drive must not hold up the dispatcher.
func (q *Queue) measureFolders(written []string) {
	measured := room{disk: map[string]*int64{}}
	for _, folder := range written {
		if _, done := measured.disk[folder]; !done {
			measured.disk[folder] = folders.FreeBytes(context.Background(), folder)
		}
	}
	if stat, err := mem.VirtualMemory(); err == nil && stat.Total > 0 {
		measured.memory = new(int64(stat.Available))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for folder, free := range q.room.disk {
		if _, fresh := measured.disk[folder]; !fresh {
			measured.disk[folder] = free
		}
	}
	q.room = measured
}

// MeasureLoads samples the processor time and memory of each task's processes.
func (q *Queue) MeasureLoads() {
	loads := q.meter.Sample()
	q.mu.Lock()
	before := q.loads
	q.loads = loads
	q.mu.Unlock()
	for id, load := range loads {
		if load != before[id] {
			q.Ledger.Feed.OutputGrew(id)
		}
	}
}

// Metered returns the hook that counts a process tree as a task's.
func (q *Queue) Metered(id task.ID) func(*proc.Process) {
	return func(p *proc.Process) { q.meter.Watch(id, p) }
}

// MeterTree counts a runner's process tree as a task's, until stop is called.
func (q *Queue) MeterTree(id task.ID, tree proc.Tree) (stop func()) {
	return q.meter.WatchTree(id, tree)
}

// KeepAwake returns a step that keeps the computer awake while any work runs, a batch waits for its start,
// or a task on autopilot waits for something that will come by itself.
func (q *Queue) KeepAwake(ctx context.Context, session proc.Env) (step func()) {
	var release context.CancelFunc
	return func() {
		wanted := q.needsComputerAwake()
		switch {
		case wanted && release == nil:
			held, cancel := context.WithCancel(ctx)
			release = cancel
			// A bus that does not answer must not keep the release waiting.
			go q.stayAwake(held, session)
		case !wanted && release != nil:
			release()
			release = nil
		}
	}
}

func (q *Queue) needsComputerAwake() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	waitsUnattended := func(e *entry) bool {
		return e.hold.Rule == task.HoldBatchStart || e.task.Autopilot.On() && e.startsByItself()
	}
	return q.limits.settings().KeepAwake && (len(q.running) > 0 || slices.ContainsFunc(q.waiting, waitsUnattended))
}

func (q *Queue) stayAwake(ctx context.Context, session proc.Env) {
	problem := ""
	if err := awake.Hold(ctx, session); err != nil && ctx.Err() == nil {
		problem = "Drover could not keep the computer awake: " + err.Error() + ". Turn off automatic sleep for unattended work."
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sleepProblem = problem
}
