package guard

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// PutBack undoes a task's harms, the newest first, or accepts them. A task that only they held is then ready.
func (s *Service) PutBack(ctx context.Context, ref task.Ref, request api.PutBack) (api.Closed, error) {
	t, release, err := s.Ledger.ClaimFor(ctx, ref, task.OpPutBack)
	if err != nil {
		return api.Closed{}, err
	}
	defer release()
	// Tasks that follow this one may start once it is ready.
	defer s.Queue.Dispatch()
	if request.Leave {
		t, err = s.accept(t.ID)
		if err != nil {
			return api.Closed{}, err
		}
		return api.Closed{Task: s.Ledger.Summarize(t)}, nil
	}
	// What the user accepted earlier is put back only if nothing else is left.
	harms := task.OpenHarms(t.Harms)
	if len(harms) == 0 {
		harms = t.Harms
	}
	var notes []string
	for _, harm := range slices.Backward(harms) {
		var said []string
		if t, said, err = s.undo(context.WithoutCancel(ctx), t, harm); err != nil {
			return api.Closed{}, err
		}
		notes = append(notes, said...)
	}
	return api.Closed{Task: s.Ledger.Summarize(t), Notes: notes}, nil
}

func (s *Service) accept(id task.ID) (task.Task, error) {
	ledger.Log(id).Info("changes to the checkout accepted")
	return s.Ledger.Update(id, func(t *task.Task) error {
		for i := range t.Harms {
			t.Harms[i].Accepted = true
		}
		return t.RejudgeHarms()
	})
}

func (s *Service) undo(ctx context.Context, t task.Task, harm task.Harm) (_ task.Task, notes []string, err error) {
	if err := t.Choose(harm.Workspace); err != nil {
		return t, nil, err
	}
	w := *t.Workspace()
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return t, nil, err
	}
	places := placesOf(filepath.Join(s.Home.Private(), harm.Saved))
	places.Earlier = s.earlierFolder(harm.Saved)
	result, err := repo.PutBack(ctx, places)
	if err != nil {
		return t, nil, ledger.InProject(w, err)
	}
	ledger.Log(t.ID).Info("checkout put back", "files", len(result.Restored), "left", len(result.Left), "stashes", result.Stashes)
	t, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Harms = slices.DeleteFunc(t.Harms, func(known task.Harm) bool { return known.Saved == harm.Saved })
		return t.RejudgeHarms()
	})
	if err == nil {
		_ = os.Remove(places.Saved)
		_ = os.Remove(places.Repair)
	}
	return t, w.Say(notesOn(harm, result, places)...), err
}

func notesOn(harm task.Harm, result worktree.PutBackResult, places worktree.PutBackPlaces) (notes []string) {
	const named = 10
	if result.Restored != nil {
		notes = append(notes, "Put back in your checkout: "+task.Names(result.Restored, named)+".")
	}
	if _, err := os.Stat(places.Replaced); err == nil {
		notes = append(notes, "What that replaced is kept in "+places.Replaced+".")
	}
	if result.Left != nil {
		notes = append(notes, fmt.Sprintf("Changed again since, and so left alone: %s. The versions from before the turn are in %s.", task.Names(result.Left, named), places.Earlier))
	}
	if result.Stashes > 0 {
		notes = append(notes, "Put back on top of your stash: "+task.Names(harm.Stashes, named)+".")
	}
	if harm.Unsaved != nil {
		notes = append(notes, "Not put back, since there is no copy: "+task.Names(harm.Unsaved, named)+".")
	}
	if harm.MovedFrom != "" {
		notes = append(notes, "Drover moves no branch back. Before the turn your checkout was on "+harm.MovedFrom+".")
	}
	return notes
}
