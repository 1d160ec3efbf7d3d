package attempt

import (
	"context"
	"errors"
	"fmt"

	"drover/agents"
	"drover/convoy/account"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tools"
	"drover/convoy/runner"
	"drover/convoy/task"
	"drover/store"
)

// isOpinion reports whether t stands for a second opinion, which has no bridge, no transcript and nobody to ask.
func isOpinion(t task.Task) bool { return t.ID != ledger.OwnerOf(t.ID) }

func (s *Service) journalOf(t task.Task) string { return s.Store.JournalPath(t.ID, t.Last().Number) }

// Supervise has the runner run a job as the last attempt of t, and follows it to its verdict.
func (s *Service) Supervise(ctx context.Context, t task.Task, job agents.Job, visit *account.Visit, transcript *store.Transcript) task.Verdict {
	own, err := s.Runners.Own()
	if err != nil {
		return ledger.CannotRecord(err)
	}
	follower := runner.Follower{Adapter: job.Adapter}
	if !isOpinion(t) {
		pass, revoke := s.Tools.OpenBridge(ctx, t, job.Adapter.Info())
		defer revoke()
		follower.Pass = pass
		tools.OfferBridge(t, &job, own.BridgeURL(), pass)
	}
	job.Secrets = taskenv.SecretsOf(job.Turn.Env)
	job.Started = s.Queue.Metered(t.ID)
	return s.Agy.RunTurn(ctx, t.ID, job, func(job agents.Job) task.Verdict {
		spec := runner.Spec{Journal: s.journalOf(t), Job: job, Traces: visit.Traces()}
		return s.follow(t, transcript, follower, func(f runner.Follower) runner.Outcome { return own.Run(ctx, spec, f) })
	})
}

// follow keeps the transcript, the receipts and the open requests in step with a
// turn, whether run starts or adopts it. The transcript may be nil.
func (s *Service) follow(t task.Task, transcript *store.Transcript, f runner.Follower, run func(runner.Follower) runner.Outcome) task.Verdict {
	defer s.Turns.Begin(t.ID)()
	var recordErr error
	keepReceipts := s.receiptKeeper(t)
	f.Show = func(events []task.Event) {
		if recordErr == nil && transcript != nil {
			recordErr = errors.Join(transcript.Append(events...), keepReceipts(events))
		}
		s.Turns.NoteOutput(t.ID, events)
	}
	stopMetering := func() {}
	began := f.Began
	f.Began = func(live *runner.Live) {
		stopMetering = s.Queue.MeterTree(t.ID, live.Tree())
		s.Turns.SetLive(t.ID, live)
		if began != nil {
			began(live)
		}
	}
	if !isOpinion(t) {
		requests := s.Asking.OpenRequestsFor(t.ID, &f)
		defer requests.Close()
	}

	outcome := run(f)
	stopMetering()
	verdict := s.verdictOf(t, f.Adapter.Info(), outcome)
	if recordErr != nil {
		return verdict.Overruled(ledger.CannotRecord(recordErr))
	}
	return verdict
}

// verdictOf adds to the journal's verdict what the runner knew besides.
func (s *Service) verdictOf(t task.Task, info agents.Info, outcome runner.Outcome) task.Verdict {
	verdict := outcome.Verdict
	if outcome.NotStarted != "" {
		return ledger.Unavailable(fmt.Errorf("%s could not be started: %s", info.Name, outcome.NotStarted))
	}
	if outcome.NotRecorded != "" {
		// The turn is not ready, and its conversation and usage are kept.
		failure := ledger.CannotRecord(errors.New(outcome.NotRecorded))
		verdict.State = failure.State
		verdict.Reason = failure.Reason
		verdict.Detail = failure.Detail
		verdict.Advice = failure.Advice
		verdict.Action = failure.Action
	}
	if isOpinion(t) {
		return verdict
	}
	// A CLI whose own policy forbids MCP servers never mounts the bridge.
	if outcome.Unmounted && info.MCP && verdict.Conversation != "" {
		// A store that fails is reported when the attempt settles.
		_, _ = s.Ledger.Update(t.ID, func(t *task.Task) error {
			t.Last().Unmounted = true
			return nil
		})
	}
	return s.Workspace.ReviewSandbox(t, info, verdict, outcome.ChangedSettings)
}
