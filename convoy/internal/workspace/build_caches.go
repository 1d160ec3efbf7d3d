package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/sandbox"
	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Each project has a folder here. Builds in its sandbox write to cacheName,
// and listedName notes which of the user's own folders may be linked into that.
const cacheName, listedName = "cache", "listed"

// buildCacheOf returns the folder that a project's confined builds share.
func (s *Service) buildCacheOf(project task.ProjectID) string {
	disk, _ := s.Ledger.DiskSettings() // It has the usual folder even then.
	return filepath.Join(folders.BuildCachesFolder(disk.Folder), string(project), cacheName)
}

// unlinkUnlisted takes out of a cache the links to folders that the project no longer lists, which would lead nowhere.
func unlinkUnlisted(cache string, listed sandbox.Policy) {
	note := filepath.Join(filepath.Dir(cache), listedName)
	now := strings.Join(slices.Concat(listed.Write, []string{""}, listed.Read), "\n")
	before, _ := os.ReadFile(note)
	if string(before) == now {
		return
	}
	ledger.LogFailure(os.MkdirAll(cache, 0o700))
	root, err := os.OpenRoot(cache)
	if err != nil {
		return
	}
	defer root.Close()
	const deepestLink = 2
	earlier := strings.Split(string(before), "\n")
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		if entry.Type() == fs.ModeSymlink {
			if target, err := root.Readlink(name); err == nil && slices.Contains(earlier, target) {
				_ = root.Remove(name) // Those that are still listed are made again.
			}
		}
		if entry.IsDir() && strings.Count(name, "/") >= deepestLink {
			return fs.SkipDir
		}
		return nil
	})
	ledger.LogFailure(os.WriteFile(note, []byte(now), 0o600))
}

// freeBuildCaches empties the caches of the projects in which nothing is running.
func (s *Service) freeBuildCaches(ctx context.Context) (size int64, notes []string) {
	disk, _ := s.Ledger.DiskSettings() // It has the usual folder even then.
	return s.deleteBuildCaches(ctx, disk.Folder, func(task.ProjectID) bool { return true })
}

// pruneBuildCaches deletes the caches of projects that were removed.
func (s *Service) pruneBuildCaches(ctx context.Context, worktrees string) {
	s.deleteBuildCaches(ctx, worktrees, func(project task.ProjectID) bool {
		known, err := s.Store.Projects()
		return err == nil && !slices.ContainsFunc(known, func(p task.Project) bool { return p.ID == project })
	})
}

// leaveBuildCaches deletes the caches in a folder that no longer gets the worktrees.
func (s *Service) leaveBuildCaches(ctx context.Context, worktrees string) {
	if disk, err := s.Ledger.DiskSettings(); err == nil && disk.Folder != worktrees {
		s.deleteBuildCaches(ctx, worktrees, func(task.ProjectID) bool { return true })
	}
}

func (s *Service) deleteBuildCaches(ctx context.Context, worktrees string, wanted func(task.ProjectID) bool) (size int64, notes []string) {
	parent := folders.BuildCachesFolder(worktrees)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		id := task.ProjectID(entry.Name())
		if !entry.IsDir() || !wanted(id) {
			continue
		}
		if s.runsSomething(id) {
			project, _ := s.Store.Project(id)
			notes = append(notes, "The build caches of "+project.Name+" stay, since a task is at work there.")
			continue
		}
		folder := filepath.Join(parent, entry.Name())
		held, _ := measure(ctx, folder)
		if err := worktree.RemoveAll(folder); err != nil {
			notes = append(notes, "Some build caches stay: "+err.Error())
			continue
		}
		size += held
	}
	return size, notes
}

// runsSomething is true in any doubt.
func (s *Service) runsSomething(project task.ProjectID) bool {
	tasks, _, err := s.Store.Tasks(store.Query{Project: project})
	return err != nil || slices.ContainsFunc(tasks, func(t task.Task) bool {
		working := t.State.Active() && t.State != task.Queued
		return working || t.InMergeQueue().Pending() || s.Ledger.Lent(t.ID) || s.Commands.Port(t.ID) != 0 || s.Commands.Activity(t.ID) != ""
	})
}
