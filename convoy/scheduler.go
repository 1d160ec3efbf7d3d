package convoy

import (
	"context"
	"errors"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"drover/convoy/schedule"
	"drover/convoy/task"
)

// scheduler fires schedules. A run is first stored, with the id of its task, in
// the same step as the ledger that says its occurrence is dealt with; only then
// is it started. So a crash at any point neither loses nor repeats it.
type scheduler struct {
	now     func() time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup
	// enabled counts the schedules that need the engine to stay, and troubled those that paused themselves.
	enabled, troubled atomic.Int64

	// mu is held over each read and write of a schedule, and never over Git or
	// the network. It is taken before Engine.mu.
	mu       sync.Mutex
	watch    schedule.Watch
	launches map[string]*launch
	removed  map[string]task.Schedule
}

// launch is a run whose tasks are being made.
type launch struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func (e *Engine) startScheduler() {
	s := &e.scheduler
	s.now, s.launches, s.removed = e.keeper.now, map[string]*launch{}, map[string]task.Schedule{}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	e.schedulesChanged()
	changes, unsubscribe := e.feed.subscribe()
	s.working.Go(func() {
		defer unsubscribe()
		for s.ctx.Err() == nil {
			s.mu.Lock()
			_, err := e.tendSchedules()
			s.mu.Unlock()
			if err != nil {
				log.Printf("schedules: %v", err)
			}
			time.Sleep(updatePause)
			// Every occurrence is on a whole tick.
			now := s.now()
			tick, cancel := context.WithTimeout(s.ctx, now.Truncate(schedule.Tick).Add(schedule.Tick).Sub(now))
			_ = e.feed.nextStored(tick, changes) // The tick will do as well.
			cancel()
		}
	})
}

// stop leaves a run that is starting to the next engine.
func (s *scheduler) stop() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.working.Wait()
}

func (e *Engine) putSchedule(s task.Schedule) error {
	if err := e.store.PutSchedule(s); err != nil {
		return err
	}
	e.schedulesChanged()
	return nil
}

func (e *Engine) schedulesChanged() {
	all, _ := e.store.Schedules()
	var enabled, troubled int64
	for _, s := range all {
		if run := schedule.Live(&s); !s.Paused || run != nil && run.State == task.RunStarting {
			enabled++
		}
		if s.Trouble != "" {
			troubled++
		}
	}
	e.scheduler.enabled.Store(enabled)
	e.scheduler.troubled.Store(troubled)
	e.feed.statusChanged()
}

// tendSchedules brings every schedule up to date with its tasks and the clock,
// and returns them. The caller holds scheduler.mu.
func (e *Engine) tendSchedules() ([]task.Schedule, error) {
	all, err := e.store.Schedules()
	if e.scheduler.ctx.Err() != nil {
		return all, err
	}
	now := e.scheduler.now()
	steady := e.scheduler.watch.Look(now)
	for i := range all {
		s := &all[i]
		concluded := e.concludeRun(s)
		if recorded := steady && e.recordDue(s); concluded || recorded {
			if failed := e.putSchedule(*s); failed != nil {
				err = errors.Join(err, failed)
				continue
			}
		}
		if run := schedule.Live(s); steady && run != nil && run.State == task.RunStarting && !schedule.Waits(*run, now) {
			e.launchRun(*s)
		}
	}
	return all, err
}

// recordDue adds to the history what has come due, and reports whether the schedule changed.
func (e *Engine) recordDue(s *task.Schedule) bool {
	if s.Paused {
		return false
	}
	rule, err := schedule.Parse(s.Cron, s.Zone)
	if err != nil {
		s.Paused, s.Trouble = true, err.Error()
		return true
	}
	runs, changed := e.scheduler.watch.Due(rule, &s.Ledger, s.SkipMissed)
	for _, run := range runs {
		if run.State == task.RunStarting {
			run = e.admitRun(s, run)
		}
		schedule.Record(s, run)
	}
	return changed
}

// admitRun names the task or convoy of a run, or skips the run.
func (e *Engine) admitRun(s *task.Schedule, run task.Run) task.Run {
	switch spent := e.overBudget(*s); {
	case e.overlaps(s):
		run.State, run.Reason = task.RunSkipped, "The run before was still going."
	case spent != "":
		run.State, run.Reason = task.RunSkipped, spent+"."
	case s.Convoy():
		run.Convoy = e.newConvoyID()
	default:
		run.Task = e.newID()
	}
	return run
}

// overlaps also counts a run that had ended, and that the user has continued.
func (e *Engine) overlaps(s *task.Schedule) bool {
	for _, run := range s.Runs {
		if run.State.Live() {
			return true
		}
		if tasks := e.tasksOf(run); len(tasks) > 0 {
			return anyGoingOn(tasks)
		}
	}
	return false
}

// RunSchedule makes a run now, and returns it once it has its tasks or has failed to start.
func (e *Engine) RunSchedule(ctx context.Context, name string) (task.Run, error) {
	var run task.Run
	var starting *launch
	changed, err := e.changeSchedule(name, func(s *task.Schedule) error {
		if waiting := schedule.Live(s); waiting != nil && waiting.State == task.RunStarting && e.scheduler.launches[s.ID] == nil {
			// It waits to fetch again, and need wait no longer.
			run = *waiting
		} else {
			run = e.admitRun(s, task.Run{State: task.RunStarting, Due: e.scheduler.now().UTC(), Manual: true, Count: 1})
			if run.State == task.RunSkipped {
				return task.Refuse(task.CodeWrongState, "No run was started. %s Try again later, or see `drover schedule show %s`.", run.Reason, s.ID)
			}
			run = schedule.Record(s, run)
		}
		if err := e.putSchedule(*s); err != nil {
			return err
		}
		starting = e.launchRun(*s)
		return nil
	})
	if err != nil || starting == nil {
		return run, err
	}
	select {
	case <-starting.done:
	case <-ctx.Done():
		return run, context.Cause(ctx)
	}
	changed, err = e.Schedule(ctx, changed.ID)
	for _, now := range changed.Runs {
		if now.Number == run.Number {
			run = now
		}
	}
	return run, err
}
