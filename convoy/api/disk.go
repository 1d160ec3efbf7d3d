package api

import (
	"context"
	"net/http"

	"drover/convoy/task"
)

// DiskSettings say where worktrees live.
type DiskSettings struct {
	// Folder holds the worktrees of new tasks. When saving, "" means the default.
	Folder string `json:"folder"`
	// MinFreeMB holds the queue while that folder's disk has less room. 0 never does.
	MinFreeMB int `json:"min_free_mb"`
	// NoSpares stops Drover from keeping a checkout ready for each active project.
	NoSpares bool `json:"no_spares"`
}

// Disk is the room that Drover takes. Sizes are the sum of the files' lengths.
type Disk struct {
	DiskSettings
	// FreeBytes is the room left for worktrees, or nil if that is unknown.
	FreeBytes *int64 `json:"free_bytes"`
	// HistoryBytes is the store, the journals and the transcripts.
	HistoryBytes int64 `json:"history_bytes"`
	// SparesBytes is the checkouts that are kept ready for new tasks.
	SparesBytes int64 `json:"spares_bytes"`
	// CheckpointsBytes is the checkpoints of closed tasks, with the history under them.
	CheckpointsBytes int64 `json:"checkpoints_bytes"`
	// CacheBytes is what looking at changes has made. Drover keeps it small by itself.
	CacheBytes int64 `json:"cache_bytes"`
	// BuildCachesBytes is what builds in the sandbox have downloaded and compiled.
	BuildCachesBytes int64 `json:"build_caches_bytes"`
	// InRepositoriesBytes is what Drover holds inside the user's repositories, such as the checkpoints of open tasks.
	InRepositoriesBytes int64 `json:"in_repositories_bytes"`
	// OtherBytes is the rest of the data folder, and the worktrees of trials and second opinions.
	OtherBytes int64 `json:"other_bytes"`
	// TotalBytes is all of these, and the tasks.
	TotalBytes int64 `json:"total_bytes"`
	// Tasks has one entry for each task that has files, the largest first.
	Tasks []TaskDisk `json:"tasks"`
}

// TaskDisk is the room that one task takes.
type TaskDisk struct {
	ID    task.ID    `json:"id"`
	Title string     `json:"title"`
	State task.State `json:"state"`
	// Bytes covers its worktree, and the ignored files kept from one that was removed.
	Bytes int64 `json:"bytes"`
	// Ignored names, for a finished task, the first 200 files and folders that are
	// in no checkpoint, and so would be gone for good if it were freed.
	Ignored []string `json:"ignored,omitempty"`
	// Caution says why a finished task is freed only when asked for by name.
	Caution string `json:"caution,omitempty"`
}

// Spare reports whether the task is finished, and holds nothing that looks like work.
func (t TaskDisk) Spare() bool { return t.State.Closed() && t.Caution == "" }

// Free asks to delete what finished tasks left on disk. Their checkpoints stay.
type Free struct {
	Tasks []task.ID `json:"tasks"`
	// BuildCaches also empties the build caches of the projects in which nothing is running.
	BuildCaches bool `json:"build_caches,omitempty"`
}

// Freed is the outcome of a [Free].
type Freed struct {
	Bytes int64      `json:"bytes"`
	Tasks []TaskDisk `json:"tasks"`
	// Notes name what stayed, and why.
	Notes []string `json:"notes,omitempty"`
}

// Disk measures the room that Drover takes, which can be slow.
func (c *Client) Disk(ctx context.Context) (Disk, error) { return get[Disk](ctx, c, "disk", nil) }

// DiskSettings returns where worktrees live.
func (c *Client) DiskSettings(ctx context.Context) (DiskSettings, error) {
	return get[DiskSettings](ctx, c, "disk/settings", nil)
}

// SetDiskSettings chooses where the worktrees of new tasks live. None is moved.
func (c *Client) SetDiskSettings(ctx context.Context, s DiskSettings) (DiskSettings, error) {
	return call[DiskSettings](ctx, c, request{method: http.MethodPut, path: "disk/settings", body: s})
}

// Free deletes the worktrees and the kept files of merged or discarded tasks.
func (c *Client) Free(ctx context.Context, f Free) (Freed, error) {
	return post[Freed](ctx, c, "disk/free", f)
}
