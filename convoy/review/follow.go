package review

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/task"
)

// Follow moves a comment from the source's old side, where it was written, to
// its new one. The comment's path is as the source's repository names it.
func (r *Reader) Follow(ctx context.Context, s Source, c task.Comment) (task.Comment, error) {
	if s.From == s.To {
		return c, nil
	}
	files, err := r.changes.get(s, mostFiles, func() ([]task.FileChange, int, error) {
		changes, err := s.Repo.Changes(ctx, s.From, s.To)
		return changes.Files, len(changes.Files), err
	})
	at := slices.IndexFunc(files, func(f task.FileChange) bool { return cmp.Or(f.OldPath, f.Path) == c.Path })
	if err != nil || at < 0 {
		return c, err
	}
	file := files[at]
	c.Path = file.Path
	c.Outdated = file.Kind == task.FileDeleted
	if c.Outdated || c.Line == 0 || file.OldBlob == file.Blob {
		return c, nil
	}
	s.Path = file.Path
	s.OldPath = file.OldPath
	d, err := r.Read(ctx, s)
	if err != nil {
		return c, err
	}
	line, intact := d.Follow(c.Line, c.EndLine)
	c.EndLine += line - c.Line
	c.Line = line
	c.Outdated = !intact
	return c, nil
}
