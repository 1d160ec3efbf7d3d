package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// UpdateFromBase merges the base into a settled task's worktree, and starts its checks again.
func (s *Service) UpdateFromBase(ctx context.Context, ref task.Ref, request api.UpdateFromBase) (api.Updated, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpUpdate)
	if err != nil {
		return api.Updated{}, err
	}
	var u worktree.Update
	if err = s.foreseeUpdates(ctx, t, request); err == nil {
		t, u, err = s.updateEach(t, func(part task.Task) (worktree.Update, error) {
			_, u, err := s.takeIn(ctx, part, request)
			return u, err
		})
	}
	release()
	if err != nil {
		return api.Updated{}, err
	}
	return api.Updated{Task: s.afterUpdate(ctx, t, u), From: u.From, Commits: u.Commits, Conflicts: u.Conflicts}, nil
}

// foreseeUpdates refuses a conflict in any project of a linked task before one of them is changed.
func (s *Service) foreseeUpdates(ctx context.Context, t task.Task, request api.UpdateFromBase) error {
	if request.Pushed {
		return t.RequireChoice()
	}
	parts := t.ChosenParts()
	if len(parts) == 1 {
		return nil
	}
	for _, part := range parts {
		_, u, err := s.planUpdate(ctx, part, request)
		if err == nil && !request.ByHand {
			err = u.Conflict()
		}
		if err != nil {
			return ledger.InProject(*part.Workspace(), err)
		}
	}
	return nil
}

// updateEach updates the chosen workspaces of a claimed task, and adds their updates up.
func (s *Service) updateEach(t task.Task, update func(part task.Task) (worktree.Update, error)) (_ task.Task, all worktree.Update, err error) {
	var sources []string
	for _, part := range t.ChosenParts() {
		// Updating the one before may have changed the task's state.
		if part, err = s.Store.FindRef(part.Ref()); err != nil {
			return t, all, err
		}
		u, err := update(part)
		if err != nil {
			return t, all, ledger.InProject(*part.Workspace(), err)
		}
		if u.From != "" && !slices.Contains(sources, u.From) {
			sources = append(sources, u.From)
		}
		commits := all.Commits + u.Commits
		conflicts := append(all.Conflicts, part.Workspace().Paths(u.Conflicts...)...)
		if all.Commits == 0 || u.Conflict() != nil {
			all = u
		}
		all.From = strings.Join(sources, " and ")
		all.Commits = commits
		all.Conflicts = conflicts
	}
	t, err = s.Store.FindRef(t.Ref())
	return t, all, err
}

func (s *Service) afterUpdate(ctx context.Context, t task.Task, u worktree.Update) api.Task {
	if u.Commits > 0 && u.Conflict() == nil {
		// Refused for a task with no checks. Any others stay stale, which a merge sees.
		if checking, err := s.Checks.RunChecks(ctx, t.ID.Whole()); err == nil {
			return checking
		}
	}
	return s.Ledger.Summarize(t)
}

func (s *Service) planUpdate(ctx context.Context, t task.Task, request api.UpdateFromBase) (p snapshot, u worktree.Update, err error) {
	p, err = s.takeSnapshot(ctx, t, "before-update")
	if err == nil && request.Pushed {
		request.From, err = p.fetchPushed(ctx)
	}
	if err == nil {
		u, err = p.repo.PlanUpdate(ctx, t.ID, p.w, p.checkpoint.Commit, request.From)
	}
	return p, u, err
}

// takeIn updates one workspace of a claimed task.
func (s *Service) takeIn(ctx context.Context, t task.Task, request api.UpdateFromBase) (task.Task, worktree.Update, error) {
	p, u, err := s.planUpdate(ctx, t, request)
	if err == nil && !request.ByHand {
		err = u.Conflict()
	}
	if err != nil || u.Commits == 0 {
		return t, u, err
	}
	ctx = context.WithoutCancel(ctx)
	// First, so that markers are never found without a record, even after a crash.
	if err := s.noteConflicts(t.Ref(), u.Conflicts); err != nil {
		return t, u, err
	}
	if err := p.repo.ApplyUpdate(ctx, p.w, u); err != nil {
		return t, u, err
	}
	after, err := p.repo.Checkpoint(ctx, t.ID, p.w, "updated")
	if err != nil {
		return t, u, err
	}
	t, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		workspace.RecordCheckpoint(t.Workspace(), after)
		t.Notices = append(t.Notices, p.w.Say(fmt.Sprintf("%s of %s were merged into your worktree, so read a file again before you edit it.", task.Count(u.Commits, "commit"), u.From))...)
		w := t.Workspace()
		w.MergeQueue = nil
		if u.Conflict() != nil {
			return holdForConflict(t, u)
		}
		// Commits from anywhere but the base are changes that nobody has validated.
		if request.From == "" && !request.Pushed {
			w.NoteUpdate(p.checkpoint.Tree, u.Tree())
		}
		return nil
	})
	if err == nil {
		t, err = s.Reviews.RefreshPart(ctx, p.repo, t)
	}
	return t, u, err
}

func (s *Service) noteConflicts(ref task.Ref, files []string) error {
	if len(files) == 0 {
		return nil
	}
	_, err := s.Ledger.UpdateRef(ref, func(t *task.Task) error {
		t.Workspace().Conflicted = files
		return nil
	})
	return err
}

func (p snapshot) fetchPushed(ctx context.Context) (string, error) {
	remote, _, err := p.repo.Remotes(ctx, p.w, "")
	if err != nil {
		return "", err
	}
	return p.repo.FetchPushed(ctx, p.w, remote.Name)
}

// holdForConflict takes a ready task's readiness away.
func holdForConflict(t *task.Task, u worktree.Update) error {
	return t.Rejudge(ledger.InConflict("Updating from %s left conflicts in %s.", u.From, task.Names(t.Workspace().Paths(u.Conflicts...), 5)))
}
