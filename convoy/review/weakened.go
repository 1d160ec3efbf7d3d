package review

import (
	"context"
	"fmt"

	"drover/convoy/task"
	"drover/convoy/weakened"
	"drover/worktree"
)

// Weakenings returns the changes in a diff that may weaken the checks or the
// tests. They are remembered, and the result must not be changed.
func (r *Reader) Weakenings(ctx context.Context, s Source, checks []string) ([]weakened.Finding, error) {
	s.Comparison = worktree.Comparison{From: s.From, To: s.To}
	if s.From == s.To {
		return nil, nil
	}
	return r.weakenings.getFor(s, fmt.Sprintf("%q", checks), mostFiles, func() ([]weakened.Finding, int, error) {
		changes, err := s.Repo.UncountedChanges(ctx, s.From, s.To)
		if err != nil {
			return nil, 0, err
		}
		found, err := weakened.Find(checks, changes, gitFiles{ctx, r, s})
		return found, len(found), err
	})
}

// WeakeningFlags returns the same as flags, by the path that a review gives each file.
func (r *Reader) WeakeningFlags(ctx context.Context, s Source, checks []string) (map[string][]task.Flag, error) {
	if s.Inside.Submodule != "" {
		checks = nil // They run in the outer repository.
	}
	found, err := r.Weakenings(ctx, s, checks)
	flags := map[string][]task.Flag{}
	for _, finding := range found {
		path := s.outside(task.FileChange{Path: finding.Path}).Path
		flags[path] = append(flags[path], finding.Flag)
	}
	return flags, err
}

// gitFiles reads the files of a source for one call of [weakened.Find].
type gitFiles struct {
	ctx    context.Context
	reader *Reader
	source Source
}

func (g gitFiles) ListOld() (map[string]weakened.Entry, error) {
	// The tasks that share a base share its listing.
	base := Source{Repo: g.source.Repo, Comparison: worktree.Comparison{From: g.source.From}}
	return g.reader.listings.get(base, mostFiles, func() (map[string]weakened.Entry, int, error) {
		entries, err := base.Repo.Entries(g.ctx, base.From)
		listing := make(map[string]weakened.Entry, len(entries))
		for _, entry := range entries {
			listing[entry.Path] = weakened.Entry{Mode: entry.Mode, Blob: entry.Blob}
		}
		return listing, len(listing), err
	})
}

func (g gitFiles) Read(blob string, limit int) (string, error) {
	return g.source.Repo.BlobStart(g.ctx, blob, limit)
}

func (g gitFiles) ReadEach(blobs []string, limit int, visit func(string)) error {
	return g.source.Repo.EachBlobStart(g.ctx, blobs, limit, visit)
}
