package review

import (
	"context"
	"slices"
	"sync"

	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/convoy/weakened"
	"drover/worktree"
)

// Reader remembers the diffs that were read last. Trees never change, so nothing
// in it goes stale. The zero value is ready, and safe for concurrent use.
type Reader struct {
	summaries  recent[[]File]
	documents  recent[*Document]
	changes    recent[[]task.FileChange]
	weakenings recent[[]weakened.Finding]
	listings   recent[map[string]weakened.Entry]
}

// What a Reader remembers at most, unless one diff is larger.
const (
	mostFiles = 50_000
	mostLines = 400_000
)

// Summarize is [Summarize], remembered. The result must not be changed.
func (r *Reader) Summarize(ctx context.Context, s Source, scanner *secret.Scanner) ([]File, error) {
	s.Path = ""
	s.OldPath = ""
	return r.summaries.getFor(s, scanner.Digest(), mostFiles, func() ([]File, int, error) {
		files, err := Summarize(ctx, s, scanner)
		return files, len(files), err
	})
}

// Read is [Read], remembered.
func (r *Reader) Read(ctx context.Context, s Source) (*Document, error) {
	return r.documents.get(s, mostLines, func() (*Document, int, error) {
		d, err := Read(ctx, s)
		if err != nil {
			return nil, 0, err
		}
		return d, d.Total, nil
	})
}

type key struct {
	repo string
	worktree.Comparison
	task.Inside
	// variant is whatever else the value depends on.
	variant string
}

type entry[T any] struct {
	key
	value  T
	weight int
}

// recent is a cache bounded by weight. It always keeps the newest entry.
type recent[T any] struct {
	mu      sync.Mutex
	entries []entry[T]
}

func (c *recent[T]) get(s Source, budget int, load func() (T, int, error)) (T, error) {
	return c.getFor(s, "", budget, load)
}

func (c *recent[T]) getFor(s Source, variant string, budget int, load func() (T, int, error)) (T, error) {
	const mostEntries = 256
	e := entry[T]{key: key{s.Repo.Path(), s.Comparison, s.Inside, variant}}
	same := func(other entry[T]) bool { return other.key == e.key }
	c.mu.Lock()
	at := slices.IndexFunc(c.entries, same)
	if at >= 0 {
		e = c.entries[at]
	}
	c.mu.Unlock()
	if at < 0 {
		var err error
		if e.value, e.weight, err = load(); err != nil {
			return e.value, err
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	kept := []entry[T]{e}
	for _, other := range c.entries {
		if !same(other) && e.weight+other.weight <= budget && len(kept) < mostEntries {
			kept = append(kept, other)
			budget = budget - other.weight
		}
	}
	c.entries = kept
	return e.value, nil
}
