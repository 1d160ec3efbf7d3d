package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"drover/agents"
	"drover/convoy/account"
	"drover/convoy/blocked"
	"drover/convoy/internal/agy"
	"drover/convoy/internal/guard"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tools"
	"drover/convoy/runner"
	"drover/convoy/task"
	"drover/convoy/touched"
	"drover/store"
)

// Subject is whose turn is taken: a task's last attempt, or one of its second opinions.
// An opinion has no bridge, no transcript and nobody to ask.
type Subject struct {
	Task task.Task
	// Opinion is the number of a second opinion, or 0.
	Opinion int
}

func (of Subject) key() task.Key { return task.Key{Task: of.Task.ID, Opinion: of.Opinion} }

func (of Subject) attempt() *task.Attempt {
	if of.key().IsOpinion() {
		return &of.Task.Opinions[of.Opinion-1].Attempt
	}
	return of.Task.Last()
}

func (s *Service) journalOf(of Subject) string {
	if of.key().IsOpinion() {
		return s.Store.OpinionJournalPath(of.key())
	}
	return s.Store.JournalPath(of.Task.ID, of.attempt().Number)
}

func (s *Service) agyTurn(of Subject) agy.Turn {
	return agy.Turn{Key: of.key(), Journal: s.journalOf(of)}
}

// SaveCheckout begins to save the user's uncommitted work, ahead of a subject's turn.
func (s *Service) SaveCheckout(ctx context.Context, of Subject) *guard.Saving {
	return s.Guard.StartSaving(ctx, of.Task, s.journalOf(of))
}

// Executor takes a turn that has been prepared to its verdict. The end of ctx stops the turn.
type Executor func(ctx context.Context, of Subject, job agents.Job) task.Verdict

// Supervise has the runner run a job as the turn of a subject, and follows it to its verdict.
func (s *Service) Supervise(ctx context.Context, of Subject, job agents.Job, visit *account.Visit, transcript *store.Transcript) task.Verdict {
	if s.Execute != nil {
		return s.Execute(ctx, of, job)
	}
	own, err := s.Runners.Own()
	if err != nil {
		return ledger.CannotRecord(err)
	}
	follower := runner.Follower{Adapter: job.Adapter}
	if !of.key().IsOpinion() {
		pass, revoke := s.Tools.OpenBridge(ctx, of.Task, job.Adapter.Info())
		defer revoke()
		follower.Pass = pass
		tools.OfferBridge(of.Task, &job, own.BridgeURL(), pass)
	}
	job.Secrets = taskenv.SecretsOf(job.Turn.Env)
	job.Started = s.Queue.Metered(of.Task.ID)
	return s.Agy.RunTurn(ctx, s.agyTurn(of), job, func(job agents.Job) task.Verdict {
		spec := runner.Spec{Journal: s.journalOf(of), Job: job, Traces: visit.Traces()}
		return s.follow(of, transcript, follower, func(f runner.Follower) runner.Outcome { return own.Run(ctx, spec, f) })
	})
}

// follow keeps the transcript, the receipts and the open requests in step with a
// turn, whether run starts or adopts it. The transcript may be nil.
func (s *Service) follow(of Subject, transcript *store.Transcript, f runner.Follower, run func(runner.Follower) runner.Outcome) task.Verdict {
	defer s.Turns.Begin(of.key())()
	var recordErr error
	keepReceipts := s.receiptKeeper(of.Task)
	var calls touched.Calls
	var failed blocked.FailedCalls
	f.Show = func(events []task.Event) {
		calls.Add(events)
		failed.Add(events)
		if recordErr == nil && transcript != nil {
			recordErr = errors.Join(transcript.Append(events...), keepReceipts(events))
		}
		s.Turns.NoteOutput(of.key(), events)
		// A call of a tool proves that the model answers. The tasks behind this one need not wait for its end.
		if of.Task.Autopilot.On() && slices.ContainsFunc(events, func(e task.Event) bool { return e.Kind == task.EventTool }) {
			ledger.LogFailure(s.Queue.NoteLoginWorks(of.attempt()))
		}
	}
	stopMetering := func() {}
	began := f.Began
	f.Began = func(live *runner.Live) {
		stopMetering = s.Queue.MeterTree(of.Task.ID, live.Tree())
		s.Turns.SetLive(of.key(), live)
		if began != nil {
			began(live)
		}
	}
	if !of.key().IsOpinion() {
		requests := s.Asking.OpenRequestsFor(of.Task.ID, &f)
		defer requests.Close()
	}

	outcome := run(f)
	stopMetering()
	s.Guard.Inspect(s.TaskEnv.AsTask(context.Background(), of.Task.ID), s.journalOf(of), &calls)
	if !of.key().IsOpinion() && of.attempt().Mode == task.ModeFull {
		s.Workspace.NoteFailure(s.TaskEnv.AsTask(context.Background(), of.Task.ID), of.Task, task.ForTurn, failed.Output())
	}
	verdict := s.verdictOf(of, f.Adapter.Info(), outcome)
	if recordErr != nil {
		return verdict.Overruled(ledger.CannotRecord(recordErr))
	}
	return verdict
}

// verdictOf adds to the journal's verdict what the runner knew besides.
func (s *Service) verdictOf(of Subject, info agents.Info, outcome runner.Outcome) task.Verdict {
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
	if of.key().IsOpinion() {
		return verdict
	}
	// A CLI whose own policy forbids MCP servers never mounts the bridge.
	if outcome.Unmounted && info.MCP && verdict.Conversation != "" {
		// A store that fails is reported when the attempt settles.
		_, _ = s.Ledger.Update(of.Task.ID, func(t *task.Task) error {
			t.Last().Unmounted = true
			return nil
		})
	}
	return s.Workspace.ReviewSandbox(of.Task, info, verdict, outcome.SettingsReport)
}
