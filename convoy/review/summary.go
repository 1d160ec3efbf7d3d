// Package review turns Git's diffs into what a reviewer works with: hunks with
// lasting ids, flags, word-level marks, and lines that can be followed.
package review

import (
	"context"
	"path"
	"slices"

	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// Source is a diff in a repository, or in one of its submodules.
type Source struct {
	Repo *worktree.Repo
	worktree.Comparison
	Inside task.Inside
}

// outside returns a file as the whole worktree names it.
func (s Source) outside(file task.FileChange) task.FileChange {
	file.Inside = s.Inside
	if s.Inside.Submodule != "" {
		file.Path = path.Join(s.Inside.Submodule, file.Path)
		if file.OldPath != "" {
			file.OldPath = path.Join(s.Inside.Submodule, file.OldPath)
		}
	}
	return file
}

// File is a changed file with the ids of its hunks.
type File struct {
	task.ReviewFile
	IDs []string
}

// Marked returns the file with its count of viewed hunks.
func (f File) Marked(viewed map[string]bool) task.ReviewFile {
	for _, id := range f.IDs {
		if viewed[id] {
			f.Viewed++
		}
	}
	return f.ReviewFile
}

// Summarize reads a whole diff once, and keeps none of its lines.
func Summarize(ctx context.Context, s Source, scanner *secret.Scanner) ([]File, error) {
	hashes := map[int]*hunkHashes{}
	secrets := secretFlagger{scanner: scanner, flags: map[int][]task.Flag{}}
	var current *hunkHashes
	last := -1
	changes, err := s.Repo.Scan(ctx, s.Comparison, func(index int, file *task.FileChange, line worktree.Line) {
		if index != last {
			current = &hunkHashes{}
			last = index
			hashes[index] = current
			secrets.open(index, file.Path)
		}
		current.add(line)
		secrets.add(line)
	})
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	// The old side's attributes, so that a change cannot fold itself away.
	generated, err := s.Repo.Generated(ctx, s.From, paths)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(changes))
	for i, change := range changes {
		file := &files[i]
		file.FileChange = s.outside(change)
		file.IDs = hashes[i].ids(file.FileChange)
		file.Hunks = len(file.IDs)
		file.Flags = append(secrets.of(i), fileFlags(change)...)
		file.Image = isImage(change)
		file.Fold = foldOf(change.Path, generated)
		if hashes[i] == nil && s.IgnoreWhitespace && change.Kind == task.FileModified && !change.Binary && change.OldMode == change.Mode {
			file.Fold = task.FoldWhitespace
		}
	}
	return files, nil
}

// Find returns the file that has a path on its new side, or that was deleted there.
func Find(files []File, path string) (File, bool) {
	if i := slices.IndexFunc(files, func(f File) bool { return f.Path == path }); i >= 0 {
		return files[i], true
	}
	return File{}, false
}
