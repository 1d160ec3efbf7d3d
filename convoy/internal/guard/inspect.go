package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/convoy/touched"
	"drover/worktree"
)

// keepFile is what watchFile is renamed to once the copies are needed.
const keepFile = "inspected.json"

// namedFiles is how many files and stash entries a harm names.
const namedFiles = 20

// Inspect records on its task what the calls of a turn that has ended did to the user's checkout and
// stash. If they did nothing, it deletes the copies. A turn that is judged again is not inspected again.
func (s *Service) Inspect(ctx context.Context, journal string, calls *touched.Calls) {
	folder := folderOf(journal)
	encoded, err := os.ReadFile(filepath.Join(folder, watchFile))
	var w watch
	if err != nil || json.Unmarshal(encoded, &w) != nil {
		return
	}
	keep := false
	for i, place := range w.Places {
		saved := savedFile(folder, i)
		harm, err := s.findHarm(ctx, saved, place, calls)
		if harm != nil {
			ledger.Log(w.Task).Warn("the agent changed the checkout", "files", harm.FileCount, "stashes", len(harm.Stashes), "moved", harm.MovedFrom != "")
			err = errors.Join(err, s.record(w.Task, i, *harm))
		}
		if err != nil {
			ledger.Log(w.Task).Error("checkout not inspected", "error", err)
			s.Ledger.Warn(w.Task, []string{fmt.Sprintf("The agent may have changed your own checkout or stash, and Drover could not look: %s. Your uncommitted files from before the turn are in %s.",
				task.OneLine(err.Error(), 300), saved)})
		}
		keep = keep || harm != nil || err != nil
	}
	if keep {
		ledger.LogFailure(os.Rename(filepath.Join(folder, watchFile), filepath.Join(folder, keepFile)))
	} else {
		ledger.LogFailure(os.RemoveAll(folder))
	}
}

// findHarm returns nil if the agent changed nothing of the user's in one project.
func (s *Service) findHarm(ctx context.Context, saved string, place touched.Place, calls *touched.Calls) (*task.Harm, error) {
	reach := calls.Reach(place)
	if reach.Empty() {
		return nil, nil
	}
	repo, err := s.Git.Open(ctx, place.Checkout)
	if err != nil {
		return nil, err
	}
	changes, err := repo.CompareUncommitted(ctx, worktree.CheckoutQuestion{
		Saved: saved, Skip: string(s.Home), Since: calls.Began, Named: reach.Named(), Dropped: reach.Dropped(),
	})
	if err != nil {
		return nil, err
	}
	if changes.Stashes != nil {
		if reach.TaskBranches, err = s.taskBranches(); err != nil {
			return nil, err
		}
	}
	blame := reach.Blame(changes)
	if blame.Empty() {
		return nil, nil
	}
	harm := describe(blame, changes)
	if harm.Saved, err = filepath.Rel(s.Home.Private(), saved); err != nil {
		return nil, err
	}
	return &harm, repo.WriteRepair(placesOf(saved).Repair, blame.Files, blame.Stashes)
}

func (s *Service) taskBranches() (branches []string, err error) {
	open, err := s.Ledger.Store.OpenTasks()
	for _, t := range open {
		for _, workspace := range t.Workspaces {
			branches = append(branches, workspace.Branch)
		}
	}
	return branches, err
}

func describe(blame touched.Blame, changes worktree.CheckoutChanges) task.Harm {
	harm := task.Harm{FileCount: len(blame.Files), Call: task.OneLine(blame.Call, 120)}
	for _, file := range blame.Files {
		if len(harm.Files) < namedFiles {
			harm.Files = append(harm.Files, task.OneLine(file.Path, 300))
		}
		if file.Unsaved && len(harm.Unsaved) < namedFiles {
			harm.Unsaved = append(harm.Unsaved, task.OneLine(file.Path, 300))
		}
	}
	for _, stash := range blame.Stashes[:min(len(blame.Stashes), namedFiles)] {
		harm.Stashes = append(harm.Stashes, task.OneLine(stash.Subject, 80))
	}
	if blame.Moved {
		harm.MovedFrom = fmt.Sprintf("%s at %.10s", changes.Branch, changes.Head)
	}
	return harm
}

func (s *Service) record(id task.ID, workspace int, harm task.Harm) error {
	_, err := s.Ledger.Update(id, func(t *task.Task) error {
		// An engine that died just after recording it leaves the turn to be inspected again.
		if !slices.ContainsFunc(t.Harms, func(known task.Harm) bool { return known.Saved == harm.Saved }) {
			harm.Workspace = t.Workspaces[workspace].Name
			t.Harms = append(t.Harms, harm)
		}
		// The task of a second opinion is already settled.
		return t.RejudgeHarms()
	})
	return err
}
