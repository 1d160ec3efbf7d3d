package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

const (
	// A project is active while it is among the last few to start a task, and for this long.
	maxSpares = 5
	spareLife = 14 * 24 * time.Hour
	// spareRoom is what must be free, above the queue's own limit, for a spare to be made or kept.
	spareRoom = 1e9
	// sparePause leaves the disk to the agent while it starts.
	sparePause = time.Second
)

// spareWish asks for a project's spare. The zero value only has the spares looked over.
type spareWish struct {
	project task.ProjectID
	// commit is "" for the project's default base.
	commit string
}

func (s *Service) SpareOf(project task.ProjectID) string {
	disk, err := s.Ledger.DiskSettings()
	if err != nil || disk.NoSpares || project == "" {
		return ""
	}
	return filepath.Join(folders.SparesFolder(disk.Folder), string(project))
}

func (s *Service) wishSpare(wish spareWish) {
	select {
	case s.wishes <- wish:
	default: // The project's next task asks again.
	}
}

// ReplenishSpares follows a first attempt. A convoy over many projects says nothing of where the next task will be.
func (s *Service) ReplenishSpares(t task.Task) {
	for _, w := range t.Workspaces {
		if t.Last().Number == 1 && t.Convoy == "" {
			s.wishSpare(spareWish{w.Project, w.BaseCommit})
		}
	}
}

// KeepSpares makes one spare at a time.
func (s *Service) KeepSpares(ctx context.Context) {
	s.pruneSpares(ctx)
	for {
		select {
		case <-ctx.Done():
			return
		case wish := <-s.wishes:
			if wish.project != "" && len(s.wishes) == 0 {
				pause, cancel := context.WithTimeout(ctx, sparePause)
				<-pause.Done()
				cancel()
			}
			if err := s.makeSpare(ctx, wish); ctx.Err() == nil {
				ledger.LogFailure(err)
				s.pruneSpares(ctx)
			}
		}
	}
}

func (s *Service) makeSpare(ctx context.Context, wish spareWish) error {
	spare := s.SpareOf(wish.project)
	if _, err := os.Stat(spare); spare == "" || err == nil || !s.roomForSpares(ctx) {
		return nil
	}
	repo, err := s.Projects.OpenProject(ctx, wish.project)
	if err != nil {
		return err
	}
	if wish.commit == "" {
		base, _, err := s.Projects.StartingPoint(ctx, repo, wish.project, "")
		if err != nil {
			return err
		}
		wish.commit = base.Commit
	}
	return repo.MakeSpare(ctx, spare, wish.commit)
}

func (s *Service) roomForSpares(ctx context.Context) bool {
	disk, err := s.Ledger.DiskSettings()
	if err != nil || disk.NoSpares {
		return false
	}
	free := folders.FreeBytes(ctx, disk.Folder)
	return free == nil || *free > int64(disk.MinFreeMB)*1e6+spareRoom
}

// pruneSpares deletes those of projects that are no longer active, and what an earlier engine left unfinished.
func (s *Service) pruneSpares(ctx context.Context) {
	disk, err := s.Ledger.DiskSettings()
	if err != nil {
		return
	}
	s.pruneBuildCaches(ctx, disk.Folder)
	if earlier := folders.WorktreesFolder(s.Home); earlier != disk.Folder {
		dropSpares(earlier)
	}
	folder := folders.SparesFolder(disk.Folder)
	room := s.roomForSpares(ctx)
	kept := 0
	for _, spare := range sparesIn(folder) {
		_, unknown := s.Store.Project(task.ProjectID(spare.Name()))
		switch {
		case worktree.IsUnfinishedSpare(spare.Name()):
			if spare.ModTime().Before(s.started) {
				ledger.LogFailure(worktree.RemoveAll(filepath.Join(folder, spare.Name())))
			}
		case room && unknown == nil && kept < maxSpares && time.Since(spare.ModTime()) < spareLife:
			kept++
		default:
			ledger.LogFailure(worktree.DropSpare(filepath.Join(folder, spare.Name())))
		}
	}
}

// sparesIn lists the newest first.
func sparesIn(folder string) (spares []fs.FileInfo) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			spares = append(spares, info)
		}
	}
	slices.SortFunc(spares, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return spares
}

func dropSpares(worktrees string) {
	for _, spare := range sparesIn(folders.SparesFolder(worktrees)) {
		if !worktree.IsUnfinishedSpare(spare.Name()) {
			ledger.LogFailure(worktree.DropSpare(filepath.Join(folders.SparesFolder(worktrees), spare.Name())))
		}
	}
}

// Open readies the service for use.
func (s *Service) Open() {
	s.wishes = make(chan spareWish, 4*maxSpares)
	s.started = time.Now()
	s.unarchived = make(chan struct{}, 1)
}

// ProjectChanged has a spare made for a project that was added or, for "", has those of removed projects deleted.
func (s *Service) ProjectChanged(id task.ProjectID) { s.wishSpare(spareWish{project: id}) }
