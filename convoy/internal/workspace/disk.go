package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"drover/convoy/api"
	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// namedIgnored is how many of a task's ignored files and folders are named.
const namedIgnored = 200

// Disk measures the room that Drover takes.
func (s *Service) Disk(ctx context.Context) (d api.Disk, err error) {
	if d.DiskSettings, err = s.Ledger.DiskSettings(); err != nil {
		return d, err
	}
	tasks, _, err := s.Store.Tasks(store.Query{})
	if err != nil {
		return d, err
	}
	d.FreeBytes = folders.FreeBytes(ctx, d.Folder)
	d.Tasks = []api.TaskDisk{}
	for _, t := range tasks {
		if use, found := s.diskOf(ctx, t); found {
			d.Tasks = append(d.Tasks, use)
		}
	}
	s.measureRest(ctx, &d, tasks)
	slices.SortStableFunc(d.Tasks, func(a, b api.TaskDisk) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return d, ctx.Err()
}

func (s *Service) diskOf(ctx context.Context, t task.Task) (use api.TaskDisk, found bool) {
	use = api.TaskDisk{ID: t.ID, Title: t.Title, State: t.State}
	for _, w := range t.Workspaces {
		if own, there := s.diskOfWorkspace(ctx, t, w); there {
			use.Bytes = use.Bytes + own.Bytes
			use.Ignored = append(use.Ignored, w.Paths(own.Ignored...)...)
			use.Caution = cmp.Or(use.Caution, own.Caution)
			found = true
		}
	}
	use.Ignored = use.Ignored[:min(len(use.Ignored), namedIgnored)]
	return use, found
}

func (s *Service) diskOfWorkspace(ctx context.Context, t task.Task, w task.Workspace) (use api.TaskDisk, found bool) {
	for _, kept := range s.kept(w).folders() {
		entries, err := os.ReadDir(kept)
		if err != nil {
			continue
		}
		size, holdsRepo := measure(ctx, kept)
		use.Bytes += size
		work := slices.Concat(w.Large, w.LeftOut.Work())
		slices.Sort(work)
		if holdsRepo {
			use.Caution = "Its kept files include a Git repository, which may hold work."
		} else if len(work) > 0 && use.Caution == "" {
			use.Caution = "Its kept files hold the only copy of " + task.Names(slices.Compact(work), 3) + ", which the task wrote."
		}
		for _, entry := range entries {
			use.Ignored = append(use.Ignored, entry.Name())
		}
		found = true
	}
	if _, err := os.Lstat(w.Worktree); err == nil {
		size, _ := measure(ctx, w.Worktree)
		use.Bytes = use.Bytes + size
		found = true
		if t.State.Closed() {
			ignored, caution := s.inspectLeftover(ctx, w)
			use.Ignored = append(use.Ignored, ignored...)
			use.Caution = cmp.Or(caution, use.Caution)
		}
	}
	return use, found
}

// inspectLeftover looks at a worktree that has outlived its task.
func (s *Service) inspectLeftover(ctx context.Context, w task.Workspace) (ignored []string, caution string) {
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return nil, "Its repository cannot be opened, so nothing shows that its work is saved."
	}
	place, sound := repo.Place(w)
	if !sound {
		return nil, "Its folder is no longer a worktree that Drover made."
	}
	ignored, err = repo.Ignored(ctx, w)
	if err == nil && !place.Holds(ctx, cmp.Or(w.Checkpoint, w.BaseCommit)) {
		return ignored, "Its worktree has changed since the task was closed."
	}
	if err != nil {
		return nil, "Its worktree cannot be read."
	}
	return ignored, ""
}

// measure sums the files under a folder, following no link.
func measure(ctx context.Context, folder string) (size int64, holdsRepo bool) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			size += info.Size()
		}
		holdsRepo = holdsRepo || entry.Name() == ".git"
		return ctx.Err()
	})
	return size, holdsRepo
}

// Free deletes what finished tasks left on disk, and the cache. No task's file is ever freed unasked.
func (s *Service) Free(ctx context.Context, f api.Free) (api.Freed, error) {
	for _, id := range f.Tasks {
		t, err := s.Store.FindTask(id)
		if err != nil {
			return api.Freed{}, err
		}
		if !t.State.Closed() {
			err = stillOpen(t)
			if err != nil {
				return api.Freed{}, err
			}
		}
	}
	freed := api.Freed{Tasks: []api.TaskDisk{}, Bytes: s.Git.SweepStores()}
	if f.BuildCaches {
		size, notes := s.freeBuildCaches(ctx)
		freed.Bytes += size
		freed.Notes = notes
	}
	for _, id := range f.Tasks {
		if use, err := s.free(ctx, id); err != nil {
			freed.Notes = append(freed.Notes, fmt.Sprintf("The files of task %s stay: %v", id, err))
		} else {
			freed.Bytes = freed.Bytes + use.Bytes
			freed.Tasks = append(freed.Tasks, use)
		}
	}
	return freed, nil
}

func stillOpen(t task.Task) error {
	return task.Refuse(task.CodeWrongState, "Task %s is still open, so its worktree stays; merge or discard it first.", t.ID)
}

func (s *Service) free(ctx context.Context, id task.ID) (use api.TaskDisk, err error) {
	t, release, err := s.Ledger.Claim(ctx, id.Whole())
	if err != nil {
		return use, err
	}
	defer release()
	if !t.State.Closed() {
		return use, stillOpen(t)
	}
	ctx = context.WithoutCancel(ctx)
	use, _ = s.diskOf(ctx, t)
	for _, part := range t.Parts() {
		if err := s.freeWorkspace(ctx, part); err != nil {
			return use, ledger.InProject(*part.Workspace(), err)
		}
	}
	DropFolder(t)
	return use, nil
}

func (s *Service) freeWorkspace(ctx context.Context, t task.Task) error {
	w := *t.Workspace()
	if _, err := os.Lstat(w.Worktree); err == nil {
		repo, err := s.Git.Open(ctx, w.Repo)
		if err != nil {
			return err
		}
		s.stopAndTearDown(ctx, repo, t)
		if err := repo.Remove(ctx, t.ID, w); err != nil {
			return err
		}
		s.archiveSoon(ctx, repo, t)
	}
	for _, folder := range s.kept(w).folders() {
		if err := worktree.RemoveAll(folder); err != nil {
			return err
		}
	}
	return nil
}
