package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
	"drover/worktree"
)

// measureRest adds all that is no task's worktree or kept files, and then the total.
func (s *Service) measureRest(ctx context.Context, d *api.Disk, tasks []task.Task) {
	spares := folders.SparesFolder(d.Folder)
	d.HistoryBytes, _ = measure(ctx, s.Home.Private())
	d.SparesBytes, _ = measure(ctx, spares)
	caches := folders.BuildCachesFolder(d.Folder)
	d.BuildCachesBytes, _ = measure(ctx, caches)
	d.CheckpointsBytes, d.CacheBytes = s.Git.RoomInStores()
	d.InRepositoriesBytes = s.roomInRepositories(ctx)

	counted := map[string]bool{s.Home.Private(): true, spares: true, caches: true, folders.StoresFolder(s.Home): true}
	ids := map[task.ID]bool{}
	for _, t := range tasks {
		ids[t.ID] = true
		for _, w := range t.Workspaces {
			counted[w.Worktree] = true
			for _, folder := range s.kept(w).folders() {
				counted[folder] = true
			}
		}
	}
	d.OtherBytes = measureExcept(ctx, string(s.Home), counted)
	work := string(s.Ledger.Work)
	if work != string(s.Home) {
		d.OtherBytes += measureExcept(ctx, work, counted)
	}
	if !folders.Within(string(s.Home), d.Folder) && !folders.Within(work, d.Folder) {
		// The user's folder may hold other things. Drover's, such as a trial's worktree, start with a task's id.
		entries, _ := os.ReadDir(d.Folder)
		for _, entry := range entries {
			if id, _, _ := strings.Cut(entry.Name(), "-"); ids[task.ID(id)] {
				d.OtherBytes += measureExcept(ctx, filepath.Join(d.Folder, entry.Name()), counted)
			}
		}
	}

	d.TotalBytes = d.HistoryBytes + d.SparesBytes + d.CheckpointsBytes + d.CacheBytes + d.BuildCachesBytes + d.InRepositoriesBytes + d.OtherBytes
	for _, t := range d.Tasks {
		d.TotalBytes += t.Bytes
	}
}

// roomInRepositories passes over what cannot be read.
func (s *Service) roomInRepositories(ctx context.Context) (size int64) {
	var seen []*worktree.Repo
	for _, path := range s.repositoriesOf("") {
		repo, err := s.Git.Open(ctx, path)
		if err != nil || slices.ContainsFunc(seen, repo.Same) {
			continue
		}
		seen = append(seen, repo)
		inside, _ := repo.RoomInside(ctx)
		size += inside
	}
	return size
}

func measureExcept(ctx context.Context, folder string, counted map[string]bool) (size int64) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && counted[path]:
			return filepath.SkipDir
		case !entry.IsDir():
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return ctx.Err()
	})
	return size
}
