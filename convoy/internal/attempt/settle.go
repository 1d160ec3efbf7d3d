package attempt

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"drover/agents"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/subtasks"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// conclude settles a task. In the same stored step it parks one that met a usage limit, takes the
// autopilot's next step, or turns the oldest follow-up of a ready one into its next attempt. So a crash
// can neither lose that turn nor send it twice, and nobody who waits sees a failure as the end.
func (s *Service) conclude(ctx context.Context, id task.ID, next *nextStep, settle func(*task.Task) error) error {
	stopped := ctx.Err() != nil && agents.HaltOf(ctx) == agents.HaltStop
	quitting := s.Queue.Closing()
	settings := s.Queue.Settings()
	t, err := s.Ledger.NextTurn(id, s.Subtasks.OrAwaitSubtasks(id, func(t *task.Task) (string, error) {
		if err := settle(t); err != nil || stopped {
			return "", err
		}
		if quitting && keepsChecksForNextEngine(t) {
			return "", t.Become(task.Checking)
		}
		if settings.Allowance(t).Spent() {
			return next.take(t)
		}
		if queue.MayPark(t) {
			t.Parked = s.Queue.Now().UTC()
		}
		if prompt, err := asking.ContinueIfAnswered(t); prompt != "" || err != nil {
			return prompt, err
		}
		if t.State == task.Ready && len(t.FollowUps) > 0 {
			return t.SendFollowUp(task.CauseFollowUp)
		}
		return next.take(t)
	}))
	if err == nil && !t.Parked.IsZero() {
		s.Queue.Park(t)
	}
	return err
}

// settle takes the checkpoint, runs the checks after a valid turn and stores the
// verdict, however the attempt ended. The transcript may be nil.
func (s *Service) settle(ctx context.Context, id task.ID, verdict task.Verdict, transcript *store.Transcript) error {
	t, err := s.Ledger.Update(id, func(t *task.Task) error {
		if err := t.EndAsking(); err != nil {
			return err
		}
		if t.State == task.Running {
			return t.Become(task.Checking)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var checkpoints []worktree.Checkpoint
	var warnings []string
	if t.Last().From != nil {
		checkpoints, err = s.Workspace.Checkpoint(context.WithoutCancel(ctx), t, strconv.Itoa(t.Last().Number))
		if err != nil {
			err = fmt.Errorf("The worktree could not be saved in a checkpoint: %w", err)
			verdict = verdict.Overruled(ledger.SetupFailed(err))
			warnings = []string{err.Error()}
		}
	}
	verdict = s.Land.JudgeResolution(context.WithoutCancel(ctx), t, checkpoints, verdict)
	verdict = t.Heed(verdict)
	p := checks.Proof{Standing: t.CheckStanding()}
	unchanged := false
	if verdict.State == task.Ready {
		unchanged = s.changedNothing(context.WithoutCancel(ctx), t, checkpoints)
		verdict.Detail = ledger.ReadyDetail(unchanged)
	}
	verdict, plan := subtasks.HoldPlan(t, verdict, unchanged)
	judged := checkpoints
	// The checks wait for the turn that has the subtasks' work.
	checked := verdict.State == task.Ready && !s.Subtasks.OwedNews(id)
	if checked {
		p = s.Checks.Prove(ctx, t, checkpoints, transcript, s.Land.RetryTrial)
	}
	next, p := s.findNextStep(ctx, t, verdict, p, transcript)
	if checked {
		judged = p.Saved
		warnings = append(warnings, s.Subtasks.SubtaskWarnings(t)...)
	}
	if p.Checkpoints != nil {
		judged = p.Checkpoints
	}
	found := s.Reviews.FindingsAt(context.WithoutCancel(ctx), t, judged)
	now := time.Now().UTC()
	strayFiles := workspace.Strays(t)
	if transcript != nil {
		// Before the state changes, so that a reader who sees it settled has all of it.
		if err := transcript.Append(task.Event{Kind: task.EventVerdict, At: now}); err != nil {
			verdict = verdict.Overruled(ledger.CannotRecord(err))
		}
	}
	verdict.Result = task.Clip(verdict.Result, ledger.MaxResult)
	record := func(t *task.Task) error {
		attempt := t.Last()
		attempt.Verdict = &verdict
		attempt.Ended = now
		attempt.Unchanged = unchanged
		attempt.Warnings = append(attempt.Warnings, warnings...)
		attempt.Warnings = append(attempt.Warnings, strayFiles...)
		for i, checkpoint := range checkpoints {
			attempt.Checkpoints = append(attempt.Checkpoints, checkpoint.Commit)
			attempt.Warnings = append(attempt.Warnings, t.Workspaces[i].Say(checkpoint.Warnings...)...)
		}
		workspace.RecordCheckpoints(t, checkpoints)
		reviews.RecordFindings(t, found)
		t.CloseReceipts()
		t.Proposal = cmp.Or(plan, t.Proposal)
		return p.Apply(t)
	}
	if err := s.Queue.NoteVerdict(&t, verdict); err != nil {
		return err
	}
	defer s.Reviews.WishReadAhead(id, checkpoints)
	return s.conclude(ctx, id, next, record)
}

func (s *Service) changedNothing(ctx context.Context, t task.Task, checkpoints []worktree.Checkpoint) bool {
	for i, checkpoint := range checkpoints {
		repo, err := s.Git.Open(ctx, t.Workspaces[i].Repo)
		if err != nil {
			return false
		}
		if found, err := repo.Trees(ctx, t.Last().From[i]); err != nil || found[0] != checkpoint.Tree {
			return false
		}
	}
	return true
}
