package convoy

import (
	"context"
	"sync"
	"time"

	"drover/convoy/internal/ledger"
)

// tickPause is how often the engine looks at what no command announces: the
// clock, which may have jumped in a sleep, and the computer's resources.
const tickPause = 2 * time.Second

// startBackground starts the work that goes on between commands.
func (e *Engine) startBackground(ticks <-chan time.Time) {
	ctx, cancel := context.WithCancel(context.Background())
	var loops sync.WaitGroup
	e.stopBackground = func() {
		cancel()
		loops.Wait()
	}
	// onChange calls step now, and after every stored change.
	onChange := func(step func()) {
		s, unsubscribe := e.Ledger.Feed.Subscribe()
		defer unsubscribe()
		for step(); e.Ledger.Feed.NextStored(ctx, s) == nil; {
			step()
		}
	}
	untidy := e.Workspace.UntidyTasks()
	loops.Go(func() {
		for _, id := range untidy {
			ledger.LogFailure(e.Workspace.Tidy(ctx, id))
		}
		ledger.LogFailure(e.store.Scrub())
		e.Workspace.KeepRepositoriesTidy(ctx)
	})
	loops.Go(func() { e.watchStore(ctx) })
	loops.Go(func() { e.Workspace.KeepSpares(ctx) })
	loops.Go(func() { e.Reviews.ReadAheadLoop(ctx) })
	loops.Go(func() { e.Night.Keep(ctx) })
	// A slow webhook has a loop of its own, so that it keeps no task waiting.
	deliver := make(chan struct{}, 1)
	loops.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-deliver:
				e.Webhooks.Deliver(ctx)
			}
		}
	})
	loops.Go(func() { onChange(e.Queue.Dispatch) })
	loops.Go(func() { onChange(func() { e.Tasks.PlanJoins(ctx) }) })
	loops.Go(func() { onChange(e.Queue.KeepAwake(ctx, e.env)) })
	loops.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			e.Tasks.ResumeParked(ctx)
			e.Queue.Dispatch()
			e.Queue.MeasureLoads()
			select {
			case deliver <- struct{}{}:
			default:
			}
		}
	})
}
