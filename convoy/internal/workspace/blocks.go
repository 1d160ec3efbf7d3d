package workspace

import (
	"context"
	"slices"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// NoteBlocks stores what the sandbox kept from the newest run of something. None forgets what an earlier run met.
func (s *Service) NoteBlocks(id task.ID, source task.BlockSource, met []task.Blocked) {
	t, err := s.Store.FindTask(id)
	if err != nil || slices.Equal(t.Last().Blocks, t.Last().WithBlocks(source, met)) {
		return
	}
	ledger.Log(id).Info("what the sandbox blocked has changed", "during", source.During, "blocks", len(met))
	_, err = s.Ledger.Update(id, func(t *task.Task) error {
		t.Last().Blocks = t.Last().WithBlocks(source, met)
		return nil
	})
	ledger.LogFailure(err)
}

// RunCheckoutHook runs the user's post-checkout hook again, in the worktree of a settled task.
func (s *Service) RunCheckoutHook(ctx context.Context, ref task.Ref) error {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpCheck)
	if err != nil {
		return err
	}
	defer release()
	w := *t.Workspace()
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return err
	}
	place, sound := repo.Place(w)
	if !sound {
		return nil // The hook runs when the worktree is rebuilt.
	}
	return place.RunCheckoutHook(ctx, w.Head)
}
