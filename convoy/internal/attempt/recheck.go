package attempt

import (
	"context"

	"drover/convoy/internal/land"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/reviews"
	"drover/convoy/task"
	"drover/worktree"
)

// recheck settles a task that is checking an attempt which was judged before.
func (s *Service) recheck(ctx context.Context, t task.Task) error {
	p := s.Checks.Prove(ctx, t, nil, nil, s.Land.RetryTrial)
	var next *nextStep
	if autopilotOwesStep(t) {
		next, p = s.findNextStep(ctx, t, task.Verdict{State: task.Ready}, p, nil)
	}
	found, marked := s.lookAfterChecks(context.WithoutCancel(ctx), t)
	return s.conclude(ctx, t.ID, next, func(t *task.Task) error {
		attempt := t.Last()
		// Checks prove a conflict that was resolved by hand, as they do any other edit.
		resolved := attempt.Verdict.Reason == task.Conflict && !marked && p.Standing != task.StandingNone
		if v := attempt.Verdict; v.AwaitsChecks() || resolved || v.Reason == task.CheckoutChanged {
			v.State = task.Ready
			v.Reason = ""
			v.Detail = ledger.ReadyDetail(attempt.Unchanged)
			v.Advice = ""
			v.Action = ""
		}
		reviews.RecordFindings(t, found)
		return p.Apply(t)
	})
}

// lookAfterChecks returns each workspace's findings, and whether an update's conflict markers may still be there.
func (s *Service) lookAfterChecks(ctx context.Context, t task.Task) (found []reviews.WorkFindings, marked bool) {
	err := s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		base, tree, err := repo.Current(ctx, w)
		if err != nil {
			return err
		}
		found = append(found, s.Reviews.FindingsOf(ctx, repo, part, base, tree))
		if len(w.Conflicted) == 0 {
			return nil
		}
		now, err := repo.Snapshot(ctx, w)
		if err != nil {
			return err
		}
		files, err := repo.Markers(ctx, w, now.Commit)
		marked = marked || len(land.Unresolved(w, files)) > 0
		return err
	})
	return found, marked || err != nil
}
