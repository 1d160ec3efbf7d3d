package convoy

import (
	"context"
	"errors"
	"time"

	"drover/convoy/internal/ledger"
	"drover/store"
)

// backupPause is the most that the backup lags behind a running engine. One that quits backs up too.
const backupPause = 10 * time.Minute

// watchStore keeps the backup recent, and picks the work up again after a full disk.
func (e *Engine) watchStore(ctx context.Context) {
	ticks := time.Tick(tickPause)
	tried := e.store.BackedUp()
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
			ledger.LogFailure(e.store.BackUp())
		}
		troubled := e.store.Trouble() != nil
		if !troubled {
			e.settleStranded(ctx)
		}
		if troubled || announced {
			e.Ledger.Feed.StatusChanged()
		}
		announced = troubled
	}
}

// settleStranded takes up the tasks whose turn ended while the store could not be written to.
func (e *Engine) settleStranded(ctx context.Context) {
	for _, id := range e.Queue.Stranded() {
		t, release, err := e.Ledger.Claim(ctx, id.Whole())
		if err != nil {
			ledger.Log(id).Error("could not be taken up again", "error", err)
			continue
		}
		e.Queue.Rescue(t)
		release()
	}
}
