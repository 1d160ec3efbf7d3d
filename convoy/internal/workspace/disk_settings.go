package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"drover/agents/sandbox"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

// DiskSettings returns where worktrees live.
func (s *Service) DiskSettings(context.Context) (api.DiskSettings, error) {
	return s.Ledger.DiskSettings()
}

// SetDiskSettings chooses where the worktrees of new tasks live. None is moved,
// because CLIs file their conversations by folder.
func (s *Service) SetDiskSettings(ctx context.Context, settings api.DiskSettings) (api.DiskSettings, error) {
	if settings.MinFreeMB < 0 {
		return settings, task.Refuse(task.CodeInvalid, "The free space to keep must be 0 or more megabytes.")
	}
	dirs, err := availability.ReadFolders([]string{settings.Folder}, s.TaskEnv.KnownEnv(ctx))
	if err != nil {
		return settings, err
	}
	if len(dirs) > 1 {
		return settings, task.Refuse(task.CodeInvalid, "%q reads as several folders; choose one with no %q in its path.", settings.Folder, filepath.ListSeparator)
	}
	stored := store.DiskSettings{MinFreeMB: &settings.MinFreeMB, NoSpares: settings.NoSpares}
	if len(dirs) > 0 && dirs[0] != s.Ledger.Work.Worktrees() {
		if stored.Folder, err = s.checkWorktreesFolder(dirs[0]); err != nil {
			return settings, err
		}
	}
	before, err := s.Ledger.DiskSettings()
	if err != nil {
		return settings, err
	}
	err = s.Store.PutDiskSettings(stored)
	if err != nil {
		return settings, err
	}
	if settings.NoSpares || before.Folder != cmp.Or(stored.Folder, s.Ledger.Work.Worktrees()) {
		dropSpares(before.Folder)
	}
	s.leaveBuildCaches(ctx, before.Folder)
	s.Queue.Dispatch()
	return s.DiskSettings(ctx)
}

func (s *Service) checkWorktreesFolder(folder string) (string, error) {
	projects, err := s.Store.Projects()
	if err != nil {
		return "", err
	}
	for _, project := range projects {
		if sandbox.Holds(project.Path, folder) {
			return "", task.Refuse(task.CodeInvalid, "%s is inside the project %s, where worktrees would show as untracked files; choose a folder outside it.", folder, project.Name)
		}
	}
	if sandbox.Holds(s.Home.Private(), folder) {
		return "", task.Refuse(task.CodeInvalid, "%s is inside Drover's private folder, which agents must not see; choose another.", folder)
	}
	var probe string
	if err = os.MkdirAll(folder, 0o700); err == nil {
		probe, err = os.MkdirTemp(folder, "drover")
	}
	if err != nil {
		return "", task.Refuse(task.CodeInvalid, "Drover cannot write in %s (%v); choose another folder.", folder, cmp.Or(errors.Unwrap(err), err))
	}
	_ = os.Remove(probe)
	return filepath.EvalSymlinks(folder)
}
