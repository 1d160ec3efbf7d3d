package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/task"
)

// LargeAtLastLook returns the files that the latest look at a worktree left out because of their size.
func (r *Repo) LargeAtLastLook(w task.Workspace) []string {
	if r.store == nil {
		return nil
	}
	path := r.locate(w.Worktree).path
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	return r.store.looks[path].large
}

// largeAmong chooses among untracked paths. It spares what goes to Git LFS, and what may be a tracked file that was moved.
func largeAmong(ctx context.Context, git caller, paths []string) ([]string, error) {
	large, sizes := sizeAboveLimit(git.dir, paths)
	if large == nil {
		return nil, nil
	}
	deleted, err := sizesOfDeleted(ctx, git)
	if err != nil {
		return nil, err
	}
	attributes, err := git.withInput(strings.Join(large, "\x00")).text(ctx, "check-attr", "-z", "--stdin", "filter")
	inLFS := map[string]bool{}
	// Path, attribute, value.
	for fields := strings.Split(attributes, "\x00"); len(fields) > 2; fields = fields[3:] {
		inLFS[fields[0]] = fields[2] == "lfs"
	}
	return slices.DeleteFunc(large, func(path string) bool { return inLFS[path] || deleted[sizes[path]] }), err
}

// sizeAboveLimit returns those of a folder's files that are very large, with their sizes.
func sizeAboveLimit(dir string, paths []string) (large []string, sizes map[string]int64) {
	sizes = map[string]int64{}
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(dir, path)); err == nil && info.Mode().IsRegular() && info.Size() > task.LargeFile {
			large = append(large, path)
			sizes[path] = info.Size()
		}
	}
	return large, sizes
}

// sizesOfDeleted returns the sizes of the files that HEAD has and the worktree lacks.
func sizesOfDeleted(ctx context.Context, git caller) (map[int64]bool, error) {
	sizes := map[int64]bool{}
	// On an unborn branch nothing can have been moved.
	if head, err := git.resolve(ctx, "HEAD"); err != nil || head == "" {
		return sizes, err
	}
	records, err := git.list(ctx, "diff-index", "-z", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=D", "--ignore-submodules", "HEAD", "--")
	if err != nil || len(records) == 0 {
		return sizes, err
	}
	var blobs strings.Builder
	for pair := range slices.Chunk(records, 2) {
		// :old-mode new-mode old-id new-id status
		blobs.WriteString(strings.Fields(pair[0])[2] + "\n")
	}
	out, err := git.withInput(blobs.String()).text(ctx, "cat-file", "--batch-check=%(objectsize)", "--buffer")
	for field := range strings.FieldsSeq(out) {
		if size, err := strconv.ParseInt(field, 10, 64); err == nil {
			sizes[size] = true
		}
	}
	return sizes, err
}
