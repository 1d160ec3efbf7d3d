package convoy

import (
	"context"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"drover/agents/proc"
	"drover/convoy/awake"
	"drover/convoy/task"
	"drover/store"
)

// tickPause is how often the keeper looks at what no command announces: the
// clock, which may have jumped in a sleep, and the computer's resources.
const tickPause = 2 * time.Second

// keeper looks after the queue between commands.
type keeper struct {
	now     func() time.Time
	ticks   <-chan time.Time
	meter   proc.Meter
	stop    func()
	started time.Time
	wishes  chan spareWish
	unread  chan task.ID
	// editing keeps two edits from closing a cycle between them.
	editing sync.Mutex

	// The rest is guarded by Engine.mu. Its slices and maps are replaced, never
	// changed in place, except for parked and unfit.
	store.Queue
	// parked holds the tasks that wait for a usage limit to reset.
	parked map[task.ID]bool
	// unfit says why a login's fallback could not take over during its pause.
	unfit map[task.Login]string
	// freeDisk is by folder. It and freeMemory are nil where unknown.
	freeDisk     map[string]*int64
	freeMemory   *int64
	loads        map[task.ID]task.Load
	sleepProblem string
}

func (k *keeper) init(cfg Config) {
	k.now, k.ticks, k.parked, k.unfit = cfg.Now, cfg.Ticks, map[task.ID]bool{}, map[task.Login]string{}
	k.started, k.wishes = time.Now(), make(chan spareWish, 4*maxSpares)
	k.unread = make(chan task.ID, mostUnread)
	if k.now == nil {
		// Without the monotonic clock, which stops while the computer sleeps.
		k.now = func() time.Time { return time.Now().Round(0) }
	}
	if k.ticks == nil {
		k.ticks = time.Tick(tickPause)
	}
}

func (e *Engine) startKeeper() {
	ctx, cancel := context.WithCancel(context.Background())
	var loops sync.WaitGroup
	e.keeper.stop = func() { cancel(); loops.Wait() }
	// onChange calls step now, and after every stored change.
	onChange := func(step func()) {
		s, unsubscribe := e.feed.subscribe()
		defer unsubscribe()
		for step(); e.feed.nextStored(ctx, s) == nil; {
			step()
		}
	}
	untidy := e.untidyTasks()
	loops.Go(func() {
		for _, id := range untidy {
			logFailure(e.tidy(ctx, id))
		}
	})
	loops.Go(func() { e.tendStore(ctx) })
	loops.Go(func() { e.tendSpares(ctx) })
	loops.Go(func() { e.tendReviews(ctx) })
	loops.Go(func() { onChange(e.redispatch) })
	loops.Go(func() { onChange(e.wakefulness(ctx)) })
	loops.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-e.keeper.ticks:
			}
			e.tendQuotas(ctx)
			e.redispatch()
			e.measureLoads()
		}
	})
}

// wakefulness returns a step that keeps the computer awake for as long as any slot is in use.
func (e *Engine) wakefulness(ctx context.Context) func() {
	var release context.CancelFunc
	return func() {
		e.mu.Lock()
		wanted := len(e.runs) > 0 && e.keeper.settings().KeepAwake
		e.mu.Unlock()
		switch {
		case wanted && release == nil:
			held, cancel := context.WithCancel(ctx)
			release = cancel
			// A bus that does not answer must not keep the release waiting.
			go e.stayAwake(held)
		case !wanted && release != nil:
			release()
			release = nil
		}
	}
}

func (e *Engine) stayAwake(ctx context.Context) {
	err := awake.Hold(ctx, e.env)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.keeper.sleepProblem = ""; err != nil && ctx.Err() == nil {
		e.keeper.sleepProblem = "Drover could not keep the computer awake: " + err.Error() + ". Turn off automatic sleep for unattended work."
	}
}

func diskFolder(t *turn) string { return filepath.Dir(t.task.Folder()) }

// gauge measures the room that queued turns need. A dead network drive must not hold e.mu.
func (e *Engine) gauge() {
	free := map[string]*int64{}
	e.mu.Lock()
	for _, t := range e.queue {
		free[diskFolder(t)] = nil
	}
	e.mu.Unlock()
	if len(free) == 0 {
		return
	}
	for folder := range free {
		free[folder] = freeBytes(context.Background(), folder)
	}
	var memory *int64
	if stat, err := mem.VirtualMemory(); err == nil && stat.Total > 0 {
		memory = new(int64(stat.Available))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	all := map[string]*int64{}
	maps.Copy(all, e.keeper.freeDisk)
	maps.Copy(all, free)
	e.keeper.freeDisk, e.keeper.freeMemory = all, memory
}

func (e *Engine) measureLoads() {
	loads := e.keeper.meter.Sample()
	e.mu.Lock()
	defer e.mu.Unlock()
	for id, load := range loads {
		if load != e.keeper.loads[id] {
			e.feed.outputGrew(id)
		}
	}
	e.keeper.loads = loads
}

// metered returns the hook that counts a process tree as a task's.
func (e *Engine) metered(key task.ID) func(*proc.Process) {
	return func(p *proc.Process) { e.keeper.meter.Watch(ownerOf(key), p) }
}
