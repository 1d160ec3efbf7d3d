package reviews

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"drover/convoy/review"
	"drover/convoy/task"
	"drover/worktree"
)

// WorkFindings are what the user should know of a workspace's files before they land.
type WorkFindings struct {
	leftOut  task.LeftOut
	weakened []task.Weakening
	flagged  []task.FlaggedFile
}

func (f WorkFindings) record(w *task.Workspace) {
	w.LeftOut = f.leftOut
	w.Weakened = f.weakened
	w.Review.Flagged = f.flagged
}

// FindingsOf looks at the work between two trees. It is only for showing: the gate
// looks again, and reports a failure, so what cannot be read now stays as it was.
func (s *Service) FindingsOf(ctx context.Context, repo *worktree.Repo, t task.Task, base, tree string) WorkFindings {
	return s.findingsOf(ctx, repo, t, base, tree, nil)
}

// findingsOf takes an inventory unless it is given one.
func (s *Service) findingsOf(ctx context.Context, repo *worktree.Repo, t task.Task, base, tree string, known *worktree.Inventory) WorkFindings {
	w := *t.Workspace()
	found := WorkFindings{leftOut: w.LeftOut, weakened: w.Weakened, flagged: w.Review.Flagged}
	var looking errgroup.Group
	if known != nil {
		found.leftOut = known.LeftOut()
	} else if place, sound := repo.Place(w); sound {
		looking.Go(func() error {
			inventory, err := place.Inventory(ctx, tree)
			if err == nil {
				found.leftOut = inventory.LeftOut()
			}
			return err
		})
	}
	looking.Go(func() error {
		r, err := s.Projects.SettingsOf(ctx, repo, t, w)
		if err != nil {
			return err
		}
		weakened, err := s.Weakenings(ctx, repo, r.Checks, base, tree)
		if err == nil {
			found.weakened = weakened
		}
		return err
	})
	looking.Go(func() error {
		flagged, err := review.FlaggedFiles(ctx, repo, base, tree)
		if err == nil {
			found.flagged = flagged
		}
		return err
	})
	_ = looking.Wait()
	return found
}

// FindingsAt returns the findings of each workspace at its checkpoint.
func (s *Service) FindingsAt(ctx context.Context, t task.Task, checkpoints []worktree.Checkpoint) (all []WorkFindings) {
	if checkpoints == nil {
		return nil
	}
	_ = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		checkpoint := checkpoints[part.Index()]
		all = append(all, s.findingsOf(ctx, repo, part, checkpoint.Fork, checkpoint.Tree, checkpoint.Inventory))
		return nil
	})
	return all
}

func RecordFindings(t *task.Task, all []WorkFindings) {
	for i, found := range all {
		found.record(&t.Workspaces[i])
	}
}

// acceptLookedAt releases the holds on what the user has just looked at: one file of a view, or for "" all of it.
func (s *Service) acceptLookedAt(ctx context.Context, repo *worktree.Repo, t task.Task, v task.View, file string) error {
	r, err := s.Projects.SettingsOf(ctx, repo, t, *t.Workspace())
	if err != nil {
		// The hold stays, and a merge says what is wrong with the settings.
		return ctx.Err()
	}
	shown, err := s.Weakenings(ctx, repo, r.Checks, v.Base, v.To)
	if err != nil {
		return err
	}
	if v.From != v.Base {
		// A narrower view does not show what earlier turns did.
		narrow, err := s.Weakenings(ctx, repo, r.Checks, v.From, v.To)
		if err != nil {
			return err
		}
		shown = slices.DeleteFunc(slices.Clone(shown), func(all task.Weakening) bool {
			return !slices.ContainsFunc(narrow, func(seen task.Weakening) bool { return seen.ID == all.ID })
		})
	}
	if len(shown) == 0 {
		return nil
	}
	_, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		for _, found := range shown {
			if file == "" || found.Path == file {
				t.Workspace().Accept(found.ID)
			}
		}
		return nil
	})
	s.Ledger.AnnounceFollowers(t.ID)
	return err
}
