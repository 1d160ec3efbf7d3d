package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"drover/convoy/internal/folders"
	"drover/convoy/task"
)

// keptFiles holds what no checkpoint does, such as an ignored .env, so that
// removing a worktree loses nothing.
type keptFiles struct{ worktree, folder string }

func (s *Service) kept(w task.Workspace) keptFiles {
	if filepath.Dir(w.Worktree) != folders.WorktreesFolder(s.Home) {
		// The user's folder may be on another disk, to which nothing can be renamed.
		return keptFiles{worktree: w.Worktree, folder: w.Worktree + ".kept"}
	}
	return keptFiles{worktree: w.Worktree, folder: filepath.Join(folders.KeptFolder(s.Home), filepath.Base(w.Worktree))}
}

// edits holds what was written into a tool's folder that has been deleted. It is never
// brought back, since a few files of node_modules would mislead the next set-up.
func (k keptFiles) edits() keptFiles {
	return keptFiles{worktree: k.worktree, folder: k.folder + ".edits"}
}

func (k keptFiles) folders() []string { return []string{k.folder, k.edits().folder} }

func (k keptFiles) setAside(paths []string) error {
	for _, path := range paths {
		path = filepath.FromSlash(strings.TrimSuffix(path, "/"))
		if err := move(filepath.Join(k.worktree, path), filepath.Join(k.folder, path), false); err != nil {
			return err
		}
	}
	return nil
}

// bringBack returns the files. In a new worktree they replace what a hook or a submodule has just put there.
func (k keptFiles) bringBack(newWorktree bool) error {
	if err := move(k.folder, k.worktree, newWorktree); err != nil {
		return fmt.Errorf("the ignored files in %s could not be put back: %w", k.folder, err)
	}
	return nil
}

// move renames from to to, merging folders. It overwrites nothing unless
// told to, and a missing from is nothing to do.
func move(from, to string, overwrite bool) error {
	source, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	target, err := os.Lstat(to)
	if err != nil {
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(from, to))
	}
	bothFolders := source.IsDir() && target.IsDir()
	if !bothFolders && overwrite {
		return errors.Join(os.RemoveAll(to), os.Rename(from, to))
	}
	if !bothFolders {
		return fmt.Errorf("%s is in the way", to)
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := move(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), overwrite); err != nil {
			return err
		}
	}
	return os.Remove(from)
}

func (k keptFiles) note(paths []string) string {
	const named = 5
	names := strings.Join(paths[:min(named, len(paths))], ", ")
	if len(paths) > named {
		names += fmt.Sprintf(" and %d more", len(paths)-named)
	}
	return fmt.Sprintf("Files that no checkpoint holds (%s) were moved to %s; free them in Settings or with `drover disk free` if you do not need them.", names, k.folder)
}
