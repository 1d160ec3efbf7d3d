package worktree

import (
	"context"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// folderSize sums the files under a folder, following no link.
func folderSize(folder string) (size int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

// RoomInStores returns the bytes that the archives of closed tasks take, and those that looking has made.
func (g *Git) RoomInStores() (archived, looked int64) {
	for _, s := range g.allStores() {
		archived += folderSize(s.folder)
		for _, file := range s.looseFiles() {
			looked += file.size
		}
	}
	return max(archived-looked, 0), looked
}

// SweepStores deletes what looking has made, unless it may be on a screen, and returns the bytes freed.
func (g *Git) SweepStores() (freed int64) {
	for _, s := range g.allStores() {
		freed += s.sweep(0, time.Now().Add(-sweepGrace))
	}
	return freed
}

// RoomInside returns the bytes that Drover holds in the repository: the objects that only its refs
// lead to, its notes, and the entries of its worktrees with their submodules.
func (r *Repo) RoomInside(ctx context.Context) (int64, error) {
	size := folderSize(filepath.Join(r.common, "drover"))
	for _, entry := range r.entries() {
		if exists(filepath.Join(entry, madeFile)) || readLine(entry, lockFile) == lockReason {
			size += folderSize(entry)
		}
	}
	out, err := r.stored().text(ctx, "rev-list", "--disk-usage", "--objects", "--missing=allow-any", "--ignore-missing",
		"--glob="+ownRefs+"*", "--not", "--exclude=drover/*", "--branches", "--remotes", "--tags")
	if err != nil {
		return size, err
	}
	objects, err := strconv.ParseInt(strings.TrimSpace(out), 10, 64)
	return size + objects, err
}
