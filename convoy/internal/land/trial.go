package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"drover/convoy/gate"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// failedOutput is how much output a task's record keeps of a command that failed in a trial.
const failedOutput = 12 << 10

// proveBeforeLeaving runs a trial for a settled task, and stores what it showed.
// It stops if the task is continued or closed meanwhile, or is no longer to leave.
func (s *Service) proveBeforeLeaving(ctx context.Context, x examination, way exit) error {
	unchanged := func(t *task.Task) bool {
		return t.State.Settled() && len(t.Attempts) == len(x.Task.Attempts) && (way.wanted == nil || way.wanted(t))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	watching := make(chan struct{})
	defer func() {
		cancel(nil)
		<-watching
	}()
	go func() {
		defer close(watching)
		_ = s.Ledger.Feed.Follow(ctx, x.Task.ID, func() (bool, error) {
			now, err := s.Store.FindTask(x.Task.ID)
			return err != nil || !unchanged(&now), err
		})
		cancel(task.Refuse(task.CodeWrongState, "Task %s moved on while its checks ran, so they were stopped.", x.Task.ID))
	}()

	trial, err := s.runTrial(ctx, x, way.into, s.Queue.TakeSlot)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if way.rehearsing() && len(trial.Failed()) > 0 {
		return &trialFailed{trial}
	}
	_, err = s.Ledger.Update(x.Task.ID, func(t *task.Task) error {
		if !unchanged(t) {
			return nil
		}
		if way.rehearsing() {
			t.Proof.NotePass(trial.Key)
			return nil
		}
		return recordTrial(t, trial, way.merging)
	})
	return err
}

func recordTrial(t *task.Task, trial task.Trial, merging bool) error {
	t.Proof.NoteTrial(trial)
	if t.Proof.Failure != nil {
		t.Standing = task.StandingFailed
		return t.Rejudge(gate.Verdict(*t))
	}
	t.Standing = task.StandingPassed
	if trial.Target == "" {
		// They ran on the very files of the task's worktree.
		t.Last().Checks = trial.Checks
	}
	// Only a merge has looked for conflict markers by now.
	if t.State == task.Ready || t.Last().Verdict.Reason == task.Conflict && !merging {
		return nil
	}
	return t.Rejudge(task.Verdict{State: task.Ready})
}

// runTrial checks each tree that would leave out in a clean worktree, prepares
// that like any other, runs the checks there and removes it again. takeSlot is nil for a caller that has one.
func (s *Service) runTrial(ctx context.Context, x examination, into string, takeSlot func(context.Context, task.Task) (func(), error)) (trial task.Trial, err error) {
	unlock, err := s.trials.Take(ctx, x.Task.ID)
	if err != nil {
		return trial, err
	}
	defer unlock()
	trial = task.Trial{Key: x.Key(), Target: x.Moved(), Into: into}
	defer s.Checks.ShowTrial(x.Task.ID, checks.RunningTrial{Where: cmp.Or(x.where, trial.Where()), Why: x.Recheck})()
	if takeSlot != nil {
		release, err := takeSlot(ctx, x.Task)
		if err != nil {
			return trial, err
		}
		defer release()
	}

	var worktrees []workspace.PreparedWorktree
	defer func() { removeTrial(context.WithoutCancel(ctx), worktrees) }()
	// One project's set-up may need the others' files, so all are checked out first.
	for i, part := range x.parts {
		b, err := part.checkOut(ctx, x.Projects[i].Leaving)
		if err != nil {
			return trial, ledger.InProject(part.w, err)
		}
		worktrees = append(worktrees, b)
		trial.Work = append(trial.Work, x.Projects[i].Work)
	}
	for i := range worktrees {
		worktrees[i].Beside = slices.Delete(slices.Clone(worktrees), i, i+1)
		_, _, err := worktrees[i].Provision(ctx)
		if failure, failed := errors.AsType[*workspace.SetUpFailure](err); failed && ctx.Err() == nil {
			trial.Checks = []task.Check{{Execution: failure.Shortened(failedOutput)}}
			return trial, nil
		}
		if err != nil {
			return trial, ledger.InProject(worktrees[i].W, err)
		}
	}
	for _, b := range worktrees {
		results, _, err := b.Check(ctx)
		if err != nil {
			return trial, ledger.InProject(b.W, fmt.Errorf("The checks could not run. %w", err))
		}
		for _, result := range results {
			result.Execution = result.Shortened(failedOutput)
			trial.Checks = append(trial.Checks, result)
		}
	}
	return trial, ctx.Err()
}

// checkOut returns the part's prepared worktree, moved to a new worktree of a tree.
func (part examinedPart) checkOut(ctx context.Context, tree string) (workspace.PreparedWorktree, error) {
	b := part.prepared
	b.Scratch = true
	commit, err := part.repo.Trial(ctx, tree, cmp.Or(part.Onto, part.checkpoint.Head))
	if err != nil {
		return b, err
	}
	if b.Place, err = part.repo.Scratch(ctx, part.w, worktree.TrialPath(part.w), commit); err != nil {
		return b, err
	}
	// As for the task's own worktree, a hook that fails decides nothing. The checks do.
	_ = b.Place.RunCheckoutHook(ctx, commit)
	return b, nil
}

func removeTrial(ctx context.Context, worktrees []workspace.PreparedWorktree) {
	for _, b := range worktrees {
		b.TearDown(ctx)
	}
	for _, b := range worktrees {
		_ = b.Place.Erase(ctx) // The next trial erases what is left.
		if b.W.Name != "" {
			_ = os.Remove(filepath.Dir(b.Place.Dir()))
		}
	}
}

// RetryTrial runs a task's failed trial again, once its checks have passed in its
// own worktree. It returns nil if that trial no longer has anything to say.
func (s *Service) RetryTrial(ctx context.Context, t task.Task) (*task.Trial, error) {
	failure := t.Proof.Failure
	way := exit{merging: failure.Target != "", into: failure.Into}
	x := examination{Facts: gate.Facts{Task: t}}
	x.Recheck = "They failed " + failure.Where() + " last time."
	for _, part := range t.Parts() {
		examined, project, err := s.examinePart(ctx, part, way, "", true)
		refusal, _ := errors.AsType[*task.Refusal](err)
		// With no target, or in conflict with it, there is no tree to check. A merge says so.
		if refusal != nil && refusal.Code == task.CodeNoTarget || err == nil && project.Leaving == "" {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		x.parts = append(x.parts, examined)
		x.Projects = append(x.Projects, project)
	}
	if x.Proven() {
		return nil, nil
	}
	trial, err := s.runTrial(ctx, x, failure.Into, nil)
	return &trial, err
}
