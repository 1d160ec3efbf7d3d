package attempt

import (
	"context"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/task"
)

// RecoveryPatience is how long a starting engine waits for recovery before it
// serves clients anyway. Usually the first request sees every task settled.
const RecoveryPatience = 10 * time.Second

// RecoverAll settles the attempts that were under way when an engine died.
func (s *Service) RecoverAll(working []task.Task) {
	var recovering []<-chan struct{}
	for _, t := range working {
		recovering = append(recovering, s.Queue.Recover(queue.Key{Task: t.ID}, t, func(ctx context.Context) error {
			if t.State == task.Preparing {
				ledger.LogFailure(s.Workspace.DropHalfMade(context.WithoutCancel(ctx), t))
			}
			return s.SettleFromJournal(ctx, t, agents.HaltInterrupt)
		}))
	}
	patience := time.After(RecoveryPatience)
	for _, done := range recovering {
		select {
		case <-done:
		case <-patience:
			return
		}
	}
}

// SettleFromJournal settles an active task that nothing is running. If its
// agent never started, halt is the verdict.
func (s *Service) SettleFromJournal(ctx context.Context, t task.Task, halt agents.Halt) error {
	// Checks that were cut short are not started again unasked, and cannot pass.
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	cancel(halt)
	if t.Last().Verdict != nil {
		return s.recheck(ctx, t)
	}
	transcript, err := s.Ledger.OpenTranscript(t)
	if err != nil {
		// For the sake of ending its processes.
		s.Replay(t, halt, func([]task.Event) {})
		return s.settle(ctx, t.ID, ledger.CannotRecord(err), nil)
	}
	defer transcript.Close()
	keepReceipts := s.receiptKeeper(t)
	// A write that fails here fails again in settle, which reports it.
	show := func(events []task.Event) { _, _ = transcript.Append(events...), keepReceipts(events) }
	return s.settle(ctx, t.ID, s.Replay(t, halt, show), transcript)
}

// Replay ends what is left of the last attempt's processes, and judges its journal.
func (s *Service) Replay(t task.Task, halt agents.Halt, show func([]task.Event)) task.Verdict {
	journal := s.Store.Records(t.ID, t.Last().Number)
	started := false
	for first := range journal {
		if start, err := agents.ReadStart(first); err == nil {
			proc.Sweep(start.Marker)
		}
		started = true
		break
	}
	if !started {
		return agents.Halted(halt)
	}
	adapter, err := s.Roster.Adapter(t.Last().Agent)
	if err != nil {
		return ledger.Unavailable(err)
	}
	verdict, err := agents.Replay(adapter, journal, show)
	if err != nil {
		return ledger.CannotRecord(err)
	}
	return verdict
}
