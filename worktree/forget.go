package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"drover/convoy/task"
)

// Forget erases all that the repository and the stores hold for a closed task with no worktree.
// That includes what was looked at before a moment. repo is nil if the repository is gone.
// After a failure or a crash it can be called again.
func (g *Git) Forget(ctx context.Context, repo *Repo, id task.ID, w task.Workspace, before time.Time) error {
	if repo != nil {
		if err := repo.forget(ctx, id, w, before); err != nil {
			return err
		}
	}
	// The repository may be gone, or replaced by another clone.
	for _, s := range g.allStores() {
		if !exists(s.listOf(id)) && !exists(s.erasingNote(id)) {
			continue
		}
		if err := s.archiving.do(ctx, func() error { return g.eraseWithoutRepository(ctx, s, id, w, before) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) forget(ctx context.Context, id task.ID, w task.Workspace, before time.Time) error {
	if err := errors.Join(RemoveAll(r.keptSubmodulesFolder(id)), os.RemoveAll(r.copiesNote(r.locate(w.Worktree)))); err != nil {
		return err
	}
	deleteRefs := func() error {
		refs, err := r.refsOf(ctx, id)
		if err != nil {
			return err
		}
		return r.deleteRefs(ctx, refs)
	}
	if r.store == nil {
		return deleteRefs()
	}
	return r.store.archiving.do(ctx, func() error {
		if err := deleteRefs(); err != nil {
			return err
		}
		return r.store.erase(ctx, r.stored(), id, before)
	})
}

// eraseWithoutRepository gives Git an empty repository to run in.
func (g *Git) eraseWithoutRepository(ctx context.Context, s *store, id task.ID, w task.Workspace, before time.Time) error {
	folder, err := g.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	format := "sha1"
	if len(w.BaseCommit) == 64 {
		format = "sha256"
	}
	if err := g.in(folder).run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	return s.erase(ctx, g.in(folder).withEnv("GIT_DIR="+folder).withStore(s, filepath.Join(folder, "objects")), id, before)
}

// erasingNote is the list of a task whose objects are still to be taken out of the packs.
func (s *store) erasingNote(id task.ID) string { return filepath.Join(s.folder, "erasing-"+string(id)) }

// erase writes the archive's packs anew, with only what the other tasks need.
func (s *store) erase(ctx context.Context, git caller, id task.ID, before time.Time) error {
	for _, file := range s.looseFiles() {
		if file.modified.Before(before.Add(clockSlack)) {
			_ = os.Remove(file.path) // A sweep may have been quicker.
		}
	}
	if exists(s.listOf(id)) {
		if err := os.Rename(s.listOf(id), s.erasingNote(id)); err != nil {
			return err
		}
	}
	if !exists(s.erasingNote(id)) {
		return nil
	}
	old := s.packNames()
	others, err := s.refsOfTasks(s.archivedTasks())
	if err != nil {
		return err
	}
	var newer []string
	if len(others) > 0 {
		if newer, err = s.packHistory(ctx, git, commitsOf(others)); err != nil {
			return explain(err, "Git could not rewrite the checkpoints of the other closed tasks. To erase those too, delete "+s.folder+" and try again.")
		}
	}
	if err := errors.Join(s.replacePacks(old, newer), RemoveAll(s.lfsOf(id))); err != nil {
		return err
	}
	return os.Remove(s.erasingNote(id))
}

func (g *Git) allStores() (stores []*store) {
	entries, _ := os.ReadDir(g.storesFolder)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !storeName.MatchString(entry.Name()) })
	for _, entry := range entries {
		stores = append(stores, g.storeNamed(entry.Name()))
	}
	return stores
}
