package workspace

import (
	"context"
	"os"
	"slices"
	"time"

	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Whoever closes a task waits for its checkpoints to be moved, unless that means copying
// more than quickArchive bytes or takes longer than archivePatience.
const (
	quickArchive    = 50_000_000
	archivePatience = 10 * time.Second
)

// archiveSoon moves the checkpoints of a claimed, closed task's chosen workspace out of its repository, now or in the background.
func (s *Service) archiveSoon(ctx context.Context, repo *worktree.Repo, t task.Task) {
	ctx, cancel := context.WithTimeout(ctx, archivePatience)
	defer cancel()
	if repo.RoomToArchive() <= quickArchive && archive(ctx, repo, t) == nil {
		return
	}
	select {
	case s.unarchived <- struct{}{}:
	default:
	}
}

// leavesRepository reports whether a task has no more use for its refs. A worktree that has outlived its task needs them.
func leavesRepository(t task.Task) bool {
	_, err := os.Lstat(t.Workspace().Worktree)
	return t.State.Closed() && err != nil
}

func archive(ctx context.Context, repo *worktree.Repo, t task.Task) error {
	if !leavesRepository(t) {
		return nil
	}
	err := repo.Archive(ctx, t.ID, *t.Workspace())
	if err == nil {
		ledger.Log(t.ID).Info("checkpoints moved to the data folder")
	}
	return err
}

// Archiving reports whether checkpoints are being moved in the background.
func (s *Service) Archiving() bool { return s.archiving.Load() }

// KeepRepositoriesTidy moves the checkpoints of closed tasks that are still in a repository: those that
// an earlier engine left, and later those that were slow to move. What fails stays where it is.
func (s *Service) KeepRepositoriesTidy(ctx context.Context) {
	for {
		s.archiving.Store(true)
		for _, path := range s.repositoriesOf(task.GroupDone) {
			// A repository that is gone holds nothing.
			if repo, err := s.Git.Open(ctx, path); err == nil {
				s.archiveAllIn(ctx, repo)
			}
		}
		s.archiving.Store(false)
		select {
		case <-ctx.Done():
			return
		case <-s.unarchived:
		}
	}
}

// repositoriesOf returns the repositories that have tasks in a group or, for "", any task. Their projects may have been removed.
func (s *Service) repositoriesOf(group task.Group) (paths []string) {
	var projects []task.ProjectID
	for tally := range s.Store.Counts() {
		if group == "" || tally.Group == group {
			projects = append(projects, tally.Project)
			projects = append(projects, tally.LinkedProjects()...)
		}
	}
	slices.Sort(projects)
	for _, project := range slices.Compact(projects) {
		newest, _, err := s.Store.Tasks(store.Query{Group: group, Project: project, Limit: 1})
		ledger.LogFailure(err)
		for _, t := range newest {
			paths = append(paths, ledger.WorkspaceIn(t, project).Repo)
		}
	}
	return paths
}

func (s *Service) archiveAllIn(ctx context.Context, repo *worktree.Repo) {
	ids, err := repo.TasksWithRefs(ctx)
	for _, id := range ids {
		// The refs of another data folder's tasks are not ours to move.
		t, unknown := s.Store.FindTask(id)
		if unknown != nil || t.ID != id {
			continue
		}
		for _, part := range t.Parts() {
			if ctx.Err() != nil || part.Workspace().Repo != repo.Path() || !leavesRepository(part) {
				continue
			}
			if !s.hasRoomFor(ctx, repo.RoomToArchive()) {
				ledger.Log(id).Warn("checkpoints stay in the repository, since the data folder has no room for its history")
				return
			}
			if err := s.archiveUnclaimed(ctx, repo, part); err != nil && ctx.Err() == nil {
				ledger.Log(id).Warn("checkpoints stay in the repository", "error", err)
			}
		}
	}
	if ctx.Err() == nil {
		ledger.LogFailure(err)
	}
}

// archiveUnclaimed makes the copy before it takes the claim, so that a long one does not hold up Restore.
func (s *Service) archiveUnclaimed(ctx context.Context, repo *worktree.Repo, t task.Task) error {
	if err := repo.CopyToArchive(ctx, t.ID, *t.Workspace()); err != nil {
		return err
	}
	t, release, err := s.Ledger.Claim(ctx, t.Ref())
	if err != nil {
		return err
	}
	defer release()
	return archive(ctx, repo, t)
}

// hasRoomFor leaves the room that the queue needs.
func (s *Service) hasRoomFor(ctx context.Context, bytes int64) bool {
	settings, _ := s.Ledger.DiskSettings() // It has the usual limit even then.
	free := folders.FreeBytes(ctx, string(s.Home))
	return bytes == 0 || free == nil || *free-bytes > int64(settings.MinFreeMB)*1e6
}
