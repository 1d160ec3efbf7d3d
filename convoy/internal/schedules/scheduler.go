package schedules

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"drover/convoy/claim"
	"drover/convoy/internal/ledger"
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
	// Enabled counts the schedules that need the engine to stay, and troubled those that paused themselves.
	Enabled, Troubled atomic.Int64

	// changing is held over each read and write of a schedule and of the fields
	// below, and never over Git or the network.
	changing claim.One
	watch    schedule.Watch
	launches map[string]*launch
	removed  map[string]task.Schedule
}

// launch is a run whose tasks are being made.
type launch struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func (s *Service) Start() {
	scheduler := &s.State
	scheduler.now = s.Queue.Now
	scheduler.launches = map[string]*launch{}
	scheduler.removed = map[string]task.Schedule{}
	scheduler.ctx, scheduler.cancel = context.WithCancel(context.Background())
	s.schedulesChanged()
	changes, unsubscribe := s.Ledger.Feed.Subscribe()
	scheduler.working.Go(func() {
		defer unsubscribe()
		for scheduler.ctx.Err() == nil {
			release, err := scheduler.changing.Take(scheduler.ctx)
			if err != nil {
				return
			}
			_, err = s.runSchedules()
			release()
			if err != nil {
				slog.Error("the schedules could not be run", "error", err)
			}
			time.Sleep(ledger.UpdatePause)
			// Every occurrence is on a whole tick.
			now := scheduler.now()
			tick, cancel := context.WithTimeout(scheduler.ctx, now.Truncate(schedule.Tick).Add(schedule.Tick).Sub(now))
			_ = s.Ledger.Feed.NextStored(tick, changes) // The tick will do as well.
			cancel()
		}
	})
}

// Stop leaves a run that is starting to the next engine.
func (s *scheduler) Stop() {
	// With the claim, no run is launched between the two steps. This context never ends.
	release, _ := s.changing.Take(context.Background())
	s.cancel()
	release()
	s.working.Wait()
}

func (s *Service) putSchedule(saved task.Schedule) error {
	if err := s.Store.PutSchedule(saved); err != nil {
		return err
	}
	s.schedulesChanged()
	return nil
}

func (s *Service) schedulesChanged() {
	all, _ := s.Store.Schedules()
	var enabled, troubled int64
	for _, saved := range all {
		if run := schedule.Live(&saved); !saved.Paused || run != nil && run.State == task.RunStarting {
			enabled++
		}
		if saved.Trouble != "" {
			troubled++
		}
	}
	s.State.Enabled.Store(enabled)
	s.State.Troubled.Store(troubled)
	s.Ledger.Feed.StatusChanged()
}

// runSchedules brings every schedule up to date with its tasks and the clock,
// and returns them. The caller holds scheduler.changing.
func (s *Service) runSchedules() ([]task.Schedule, error) {
	all, err := s.Store.Schedules()
	if s.State.ctx.Err() != nil {
		return all, err
	}
	now := s.State.now()
	steady := s.State.watch.Look(now)
	for i := range all {
		saved := &all[i]
		concluded := s.concludeRun(saved)
		if recorded := steady && s.recordDue(saved); concluded || recorded {
			if failed := s.putSchedule(*saved); failed != nil {
				err = errors.Join(err, failed)
				continue
			}
		}
		if run := schedule.Live(saved); steady && run != nil && run.State == task.RunStarting && !schedule.Waits(*run, now) {
			s.launchRun(*saved)
		}
	}
	return all, err
}

// recordDue adds to the history what has come due, and reports whether the schedule changed.
func (s *Service) recordDue(saved *task.Schedule) bool {
	if saved.Paused {
		return false
	}
	rule, err := schedule.Parse(saved.Cron, saved.Zone)
	if err != nil {
		saved.Paused = true
		saved.Trouble = err.Error()
		return true
	}
	runs, changed := s.State.watch.Due(rule, &saved.Ledger, saved.SkipMissed)
	for _, run := range runs {
		if run.State == task.RunStarting {
			run = s.admitRun(saved, run)
		}
		schedule.Record(saved, run)
	}
	return changed
}

// admitRun names the task or convoy of a run, or skips the run.
func (s *Service) admitRun(saved *task.Schedule, run task.Run) task.Run {
	switch spent := s.overBudget(*saved); {
	case s.overlaps(saved):
		run.State = task.RunSkipped
		run.Reason = "The run before was still going."
	case spent != "":
		run.State = task.RunSkipped
		run.Reason = spent + "."
	case saved.Convoy():
		run.Convoy = s.Convoys.NewConvoyID()
	default:
		run.Task = s.Ledger.NewID()
	}
	return run
}

// overlaps also counts a run that had ended, and that the user has continued.
func (s *Service) overlaps(saved *task.Schedule) bool {
	for _, run := range saved.Runs {
		if run.State.Live() {
			return true
		}
		if tasks := s.tasksOf(run); len(tasks) > 0 {
			return anyGoingOn(tasks)
		}
	}
	return false
}

// RunSchedule makes a run now, and returns it once it has its tasks or has failed to start.
func (s *Service) RunSchedule(ctx context.Context, name string) (task.Run, error) {
	var run task.Run
	var starting *launch
	changed, err := s.changeSchedule(ctx, name, func(saved *task.Schedule) error {
		if waiting := schedule.Live(saved); waiting != nil && waiting.State == task.RunStarting && s.State.launches[saved.ID] == nil {
			// It waits to fetch again, and need wait no longer.
			run = *waiting
		} else {
			run = s.admitRun(saved, task.Run{State: task.RunStarting, Due: s.State.now().UTC(), Manual: true, Count: 1})
			if run.State == task.RunSkipped {
				return task.Refuse(task.CodeWrongState, "No run was started. %s Try again later, or see `drover schedule show %s`.", run.Reason, saved.ID)
			}
			run = schedule.Record(saved, run)
		}
		if err := s.putSchedule(*saved); err != nil {
			return err
		}
		starting = s.launchRun(*saved)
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
	changed, err = s.Schedule(ctx, changed.ID)
	for _, now := range changed.Runs {
		if now.Number == run.Number {
			run = now
		}
	}
	return run, err
}
