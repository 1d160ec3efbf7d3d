package convoy

import (
	"context"
	"errors"
	"time"

	"drover/agents"
	"drover/convoy/task"
	"drover/store"
)

// backupPause is the most that the backup lags behind a running engine. One that quits backs up too.
const backupPause = 10 * time.Minute

// tendStore keeps the backup recent, and picks the work up again after a full disk.
func (e *Engine) tendStore(ctx context.Context) {
	ticks, tried := time.Tick(tickPause), e.store.BackedUp()
	for announced := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if trouble := e.store.Trouble(); trouble != nil && !errors.Is(trouble, store.ErrDamaged) {
			_ = e.store.TryWriting() // Trouble has the outcome.
		} else if trouble == nil && time.Since(tried) > backupPause {
			tried = time.Now()
			logFailure(e.store.BackUp())
		}
		troubled := e.store.Trouble() != nil
		if !troubled {
			e.settleStranded(ctx)
		}
		if troubled || announced {
			e.feed.statusChanged()
		}
		announced = troubled
	}
}

func (e *Engine) settleStranded(ctx context.Context) {
	e.mu.Lock()
	stranded := e.stranded
	e.stranded = nil
	e.mu.Unlock()
	for _, id := range stranded {
		// A second opinion waits for the next engine.
		if id == ownerOf(id) {
			logFailure(e.rescue(ctx, id))
		}
	}
}

func (e *Engine) rescue(ctx context.Context, id task.ID) error {
	t, release, err := e.claim(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.closing || e.runs[id] != nil || !t.State.Active():
	case t.State == task.Queued:
		e.lineUp(id)
	default:
		e.occupy(id, t, func(ctx context.Context, _ task.ID) error { return e.settleFromJournal(ctx, t, agents.HaltInterrupt) })
	}
	return nil
}

func (r *round) storeInTrouble(*turn) hold {
	if trouble := r.store.Trouble(); trouble != nil && !errors.Is(trouble, store.ErrDamaged) {
		return hold{rule: task.HoldDisk, why: "Waiting until Drover's data folder can be written to"}
	}
	return hold{}
}
