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

// update is a worktree's update, with what to tell the user about it.
type update struct {
	worktree.Update
	notes []string
}

// updateRequest says what to merge into a worktree.
type updateRequest struct {
	api.UpdateFromBase
	// rehearsal, if set, is the private commit to take in, in place of a branch.
	rehearsal string
}

// UpdateFromBase merges the base into a settled task's worktree, and starts its checks again.
func (s *Service) UpdateFromBase(ctx context.Context, ref task.Ref, request api.UpdateFromBase) (api.Updated, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpUpdate)
	if err != nil {
		return api.Updated{}, err
	}
	var u update
	if err = s.foreseeUpdates(ctx, t, request); err == nil {
		t, u, err = s.updateEach(t, func(part task.Task) (update, error) {
			_, u, err := s.takeIn(ctx, part, updateRequest{UpdateFromBase: request})
			return u, err
		})
	}
	release()
	if err != nil {
		return api.Updated{}, err
	}
	return api.Updated{Task: s.afterUpdate(ctx, t, u), From: u.From, Commits: u.Commits, Omitted: u.Omitted, Conflicts: u.Conflicts, Notes: u.notes}, nil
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
		_, u, err := s.planUpdate(ctx, part, updateRequest{UpdateFromBase: request})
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
func (s *Service) updateEach(t task.Task, updateOne func(part task.Task) (update, error)) (_ task.Task, all update, err error) {
	var sources []string
	for _, part := range t.ChosenParts() {
		// Updating the one before may have changed the task's state.
		if part, err = s.Store.FindRef(part.Ref()); err != nil {
			return t, all, err
		}
		u, err := updateOne(part)
		if err != nil {
			return t, all, ledger.InProject(*part.Workspace(), err)
		}
		if u.From != "" && !slices.Contains(sources, u.From) {
			sources = append(sources, u.From)
		}
		commits := all.Commits + u.Commits
		conflicts := append(all.Conflicts, part.Workspace().Paths(u.Conflicts...)...)
		omitted := all.Omitted + u.Omitted
		notes := append(all.notes, part.Workspace().Say(u.notes...)...)
		if !all.Needed() || u.Conflict() != nil {
			all = u
		}
		all.From = strings.Join(sources, " and ")
		all.Commits = commits
		all.Omitted = omitted
		all.notes = notes
		all.Conflicts = conflicts
	}
	t, err = s.Store.FindRef(t.Ref())
	return t, all, err
}

func (s *Service) afterUpdate(ctx context.Context, t task.Task, u update) api.Task {
	if u.Needed() && u.Conflict() == nil {
		// Refused for a task with no checks. Any others stay stale, which a merge sees.
		if checking, err := s.Checks.RunChecks(ctx, t.ID.Whole()); err == nil {
			return checking
		}
	}
	return s.Ledger.Summarize(t)
}

func (s *Service) planUpdate(ctx context.Context, t task.Task, request updateRequest) (p snapshot, u update, err error) {
	if p, err = s.takeSnapshot(ctx, t, "before-update"); err != nil {
		return p, u, err
	}
	if request.rehearsal != "" {
		u.Update, err = p.repo.PlanUpdateOn(ctx, t.ID, p.w, p.checkpoint.Commit, request.rehearsal)
		return p, u, err
	}
	// The target lacks the work that the task stands on, so an update from it would take that out of the worktree.
	if refusal := p.awaitedRefusal(); refusal != nil {
		return p, u, refusal
	}
	if request.Onto != "" {
		if p.w.Target, err = p.repo.TargetName(ctx, p.w, request.Onto); err != nil {
			return p, u, err
		}
	}
	from, warning, err := s.fetchSource(ctx, p, request.UpdateFromBase)
	if err != nil {
		return p, u, err
	}
	if warning != "" {
		u.notes = append(u.notes, warning)
	}
	u.Update, err = p.repo.PlanUpdate(ctx, t.ID, p.withEarlierWork(), p.checkpoint.Commit, from)
	return p, u, err
}

// takeIn updates one workspace of a claimed task.
func (s *Service) takeIn(ctx context.Context, t task.Task, request updateRequest) (task.Task, update, error) {
	p, u, err := s.planUpdate(ctx, t, request)
	if err != nil {
		return t, u, err
	}
	if !request.ByHand {
		err = u.Conflict()
		if err != nil {
			return t, u, err
		}
	}
	err = s.storeTarget(t, p.w.Target)
	if err != nil {
		return t, u, err
	}
	if request.Fetch {
		u.notes = append(u.notes, p.fastForwardTarget(ctx, u.From)...)
	}
	if !u.Needed() {
		return t, u, nil
	}
	ledger.Log(t.ID).Info("updating", "from", u.From, "commits", u.Commits, "omitted", u.Omitted, "conflicts", len(u.Conflicts))
	ctx = context.WithoutCancel(ctx)
	if err := s.storeTakenIn(&p, u.TakesIn); err != nil {
		return t, u, err
	}
	// First, so that markers are never found without a record, even after a crash.
	if err := s.noteConflicts(t.Ref(), u.Conflicts); err != nil {
		return t, u, err
	}
	if err := p.repo.ApplyUpdate(ctx, p.w, u.Update); err != nil {
		return t, u, err
	}
	after, err := p.repo.Checkpoint(ctx, t.ID, p.w, "updated")
	if err != nil {
		return t, u, err
	}
	t, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		workspace.RecordCheckpoint(t.Workspace(), after)
		t.Notices = append(t.Notices, p.w.Say(u.notice())...)
		if request.rehearsal != "" {
			// The turn's prompt was written before Git had said how the files conflict.
			t.Notices = append(t.Notices, p.w.Say(u.causes()...)...)
		}
		w := t.Workspace()
		if ctx.Value(partOfMerge{}) == nil {
			w.MergeQueue = nil
		}
		if u.Conflict() != nil {
			return holdForConflict(t, u)
		}
		// Commits from anywhere but the base are changes that nobody has validated.
		if u.TakesIn != "" {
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
func holdForConflict(t *task.Task, u update) error {
	return t.Rejudge(ledger.InConflict("Updating from %s left conflicts in %s.", u.From, task.Names(t.Workspace().Paths(u.Conflicts...), 5)))
}

// notice tells the agent of an update.
func (u update) notice() string {
	if u.Omitted > 0 {
		return fmt.Sprintf("Your work was moved onto %s, without %s that it stood on, so read a file again before you edit it.", u.From, task.Count(u.Omitted, "commit"))
	}
	return fmt.Sprintf("%s of %s were merged into your worktree, so read a file again before you edit it.", task.Count(u.Commits, "commit"), u.From)
}

// causes returns the first of Git's words about the conflicts.
func (u update) causes() (said []string) {
	for _, cause := range u.Causes[:min(len(u.Causes), 20)] {
		said = append(said, "Git said: "+task.OneLine(cause, 1000))
	}
	return said
}

// storeTakenIn adds a commit to a task's start. That comes before the worktree
// has it, so that it never counts as the task's work, even after a crash.
func (s *Service) storeTakenIn(p *snapshot, commit string) error {
	if commit == "" {
		return nil
	}
	p.w.NoteTakenIn(commit)
	_, err := s.Ledger.UpdateRef(p.Ref(), func(t *task.Task) error {
		t.Workspace().NoteTakenIn(commit)
		return nil
	})
	return err
}

// storeTarget gives a task another target, unless it has closed or got one since t was read.
func (s *Service) storeTarget(t task.Task, target string) error {
	was := t.Workspace().Target
	if target == was {
		return nil
	}
	ledger.Log(t.ID).Info("the target is another branch now", "was", was, "target", target)
	_, err := s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		if w := t.Workspace(); w.Target == was && !t.State.Closed() {
			w.Target = target
		}
		return nil
	})
	return err
}
