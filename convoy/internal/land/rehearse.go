package land

import (
	"context"
	"errors"
	"slices"

	"drover/convoy/api"
	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// errUnchecked ends the rehearsal of work that nothing could prove.
var errUnchecked = errors.New("the task has no checks")

// trialFailed ends a rehearsal whose checks failed. That says nothing against the task by itself, so it stays ready.
type trialFailed struct{ trial task.Trial }

func (*trialFailed) Error() string { return "the checks failed in the rehearsal" }

// Rehearse takes a task through the gate as a squash would, but onto a private commit for each
// workspace, which holds the work of after. No branch moves. It stores only that the checks passed,
// and what a commit hook changed.
func (s *Service) Rehearse(ctx context.Context, t task.Task, onto []string, after []task.ID) task.Rehearsal {
	result := task.Rehearsal{Onto: onto}
	way := exit{merging: true, method: task.Squash, rehearseOn: onto, rehearseAfter: after}
	way.wanted = func(now *task.Task) bool { return len(now.Attempts) == len(t.Attempts) }
	way.onExamined = func(x examination) error {
		describeWork(&result, x)
		return x.checkRehearsable()
	}
	err := s.leaveWithHooks(s.TaskEnv.ForTask(ctx, t.ID), t.ID.Whole(), way, func(ctx context.Context, x examination) (err error) {
		result.Commits, err = commitRehearsal(ctx, x, way)
		return err
	})
	failure, failed := errors.AsType[*trialFailed](err)
	refusal, refused := errors.AsType[*task.Refusal](err)
	switch {
	case err == nil:
		result.Outcome = task.RehearsalPassed
	case errors.Is(err, errUnchecked):
		result.Outcome = task.RehearsalUnchecked
	case failed:
		result.Outcome = task.RehearsalFailed
		result.Failure = &failure.trial
	case refused && refusal.Code == task.CodeConflict:
		result.Outcome = task.RehearsalConflict
		result.Refusal = refusal
	case refused:
		result.Outcome = task.RehearsalRefused
		result.Refusal = refusal
	default:
		result.Outcome = task.RehearsalRefused
		result.Refusal = &task.Refusal{Code: task.CodeInvalid, Message: "The merge could not be rehearsed. " + err.Error()}
	}
	return result
}

func describeWork(result *task.Rehearsal, x examination) {
	result.Key = x.Key()
	result.Work = nil
	result.Commands = nil
	for i, project := range x.Projects {
		result.Work = append(result.Work, project.Work)
		result.Commands = append(result.Commands, project.Checks...)
		result.Repairs = max(result.Repairs, x.parts[i].prepared.CheckRetries)
	}
}

// checkRehearsable keeps out what only the user may let in. A conflict comes last, since
// no agent should be given a turn for work that could not land anyway.
func (x examination) checkRehearsable() error {
	for i, project := range x.Projects {
		if len(project.Edited) > 0 && len(project.Checks) > 0 && !x.parts[i].editPassedChecks(project) {
			return task.Refuse(task.CodeChanged, "Its files were edited after its checks ran: %s. Run the checks again.", task.Names(project.Edited, 3))
		}
	}
	for _, obstacle := range x.Obstacles {
		if obstacle.Code != task.CodeConflict {
			return &obstacle
		}
	}
	if !x.Checked && x.Task.Inclusion != task.Included {
		return errUnchecked
	}
	return nil
}

// editPassedChecks reports whether the checks have passed on the worktree's files, before any hook or update changed them.
func (part examinedPart) editPassedChecks(project gate.Project) bool {
	return slices.ContainsFunc(append([]string{project.Work}, part.w.UpdatedFrom...), func(tree string) bool {
		return part.w.SameWork(tree, project.Work) && part.OwnStanding(project.Checks, tree) == task.StandingPassed
	})
}

// commitRehearsal returns the commit that each project's rehearsal has moved on to.
func commitRehearsal(ctx context.Context, x examination, way exit) ([]string, error) {
	earlier := x.Task.Rehearsal
	sameFiles := earlier.Passed() && earlier.Key == x.Key()
	if sameFiles && slices.Equal(earlier.Onto, way.rehearseOn) {
		return earlier.Commits, nil
	}
	commits := slices.Clone(way.rehearseOn)
	for i, part := range x.parts {
		if !x.Projects[i].Due {
			continue
		}
		commit, err := part.repo.Rehearse(ctx, x.Task.ID, part.w, part.Forecast, way.commitMessage(x.Task), !sameFiles)
		if err != nil {
			return nil, ledger.InProject(part.w, err)
		}
		commits[i] = commit
	}
	return commits, nil
}

// TakeInRehearsal merges the rehearsal into the worktrees of a task whose repair is about to
// start, conflicts included. Repeating it is harmless. It does nothing for any other turn.
func (s *Service) TakeInRehearsal(ctx context.Context, t task.Task) (task.Task, error) {
	commits := t.Last().TakesIn
	if commits == nil {
		return t, nil
	}
	t, _, err := s.updateEach(t, func(part task.Task) (update, error) {
		_, u, err := s.takeIn(ctx, part, updateRequest{UpdateFromBase: api.UpdateFromBase{ByHand: true}, rehearsal: commits[part.Index()]})
		return u, err
	})
	return t, err
}

// landsAfter returns the open tasks that t was fitted to in the rehearsal.
func (s *Service) landsAfter(t task.Task) []task.ID {
	return slices.DeleteFunc(slices.Clone(t.FittedTo), func(id task.ID) bool {
		other, err := s.Store.FindTask(id)
		return err != nil || other.State.Closed() || other.Inclusion == task.Excluded
	})
}

// noteFitted comes before a worktree takes the rehearsal in, so that the others' work never counts as the task's.
func (s *Service) noteFitted(id task.ID, others []task.ID) error {
	_, err := s.Ledger.Update(id, func(t *task.Task) error {
		t.FittedTo = others
		return nil
	})
	return err
}
