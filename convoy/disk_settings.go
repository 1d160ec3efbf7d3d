package convoy

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/shirou/gopsutil/v4/disk"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

const defaultMinFreeMB = 250

func (e *Engine) diskSettings() (api.DiskSettings, error) {
	stored, err := e.store.DiskSettings()
	return api.DiskSettings{Folder: cmp.Or(stored.Folder, worktreesFolder(e.home)), MinFreeMB: *cmp.Or(stored.MinFreeMB, new(defaultMinFreeMB)), NoSpares: stored.NoSpares}, err
}

// DiskSettings returns where worktrees live.
func (e *Engine) DiskSettings(context.Context) (api.DiskSettings, error) { return e.diskSettings() }

// SetDiskSettings chooses where the worktrees of new tasks live. None is moved,
// because CLIs file their conversations by folder.
func (e *Engine) SetDiskSettings(ctx context.Context, s api.DiskSettings) (api.DiskSettings, error) {
	if s.MinFreeMB < 0 {
		return s, task.Refuse(task.CodeInvalid, "The free space to keep must be 0 or more megabytes.")
	}
	folders, err := availability.ReadFolders([]string{s.Folder}, e.knownEnv(ctx))
	if err != nil {
		return s, err
	}
	if len(folders) > 1 {
		return s, task.Refuse(task.CodeInvalid, "%q reads as several folders; choose one with no %q in its path.", s.Folder, filepath.ListSeparator)
	}
	stored := store.DiskSettings{MinFreeMB: &s.MinFreeMB, NoSpares: s.NoSpares}
	if len(folders) > 0 && folders[0] != worktreesFolder(e.home) {
		if stored.Folder, err = e.checkWorktreesFolder(folders[0]); err != nil {
			return s, err
		}
	}
	before, err := e.diskSettings()
	if err == nil {
		err = e.store.PutDiskSettings(stored)
	}
	if err != nil {
		return s, err
	}
	if s.NoSpares || before.Folder != cmp.Or(stored.Folder, worktreesFolder(e.home)) {
		dropSpares(before.Folder)
	}
	e.redispatch()
	return e.DiskSettings(ctx)
}

func (e *Engine) checkWorktreesFolder(folder string) (string, error) {
	projects, err := e.store.Projects()
	if err != nil {
		return "", err
	}
	for _, project := range projects {
		if within(project.Path, folder) {
			return "", task.Refuse(task.CodeInvalid, "%s is inside the project %s, where worktrees would show as untracked files; choose a folder outside it.", folder, project.Name)
		}
	}
	if within(e.home.Private(), folder) {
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

// freeBytes returns the room left on a folder's disk, or nil if that is unknown.
func freeBytes(ctx context.Context, folder string) *int64 {
	usage, err := disk.UsageWithContext(ctx, folder)
	if err != nil || usage.Total == 0 {
		return nil
	}
	return new(int64(usage.Free))
}
