package worktree

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Same reports whether two checkouts belong to one repository.
func (r *Repo) Same(other *Repo) bool { return r.common == other.common }

// Merging is one repository's share of a [Merge].
type Merging struct {
	Repo      *Repo
	Workspace task.Workspace
	Landing   Landing
}

// Merge lands a checkpoint on its target in each of some repositories, none of
// them named twice. For work that is already there, it returns what brought it.
// No target moves until every commit is made and every checkout can take it.
// After an error, failed is the index of the merge that met it, and landed holds
// those that had landed by then.
func Merge(ctx context.Context, merges []Merging) (landed []Landed, failed int, err error) {
	work := func() error {
		landed, failed, err = mergeInTurn(ctx, merges)
		return err
	}
	// Always in the same order, so that two tasks cannot wait for each other.
	for _, m := range slices.SortedFunc(slices.Values(merges), func(a, b Merging) int { return strings.Compare(a.Repo.common, b.Repo.common) }) {
		inner := work
		work = func() error { return m.Repo.locks.merge.do(ctx, inner) }
	}
	err = work()
	return landed, failed, err
}

func mergeInTurn(ctx context.Context, merges []Merging) (landed []Landed, failed int, err error) {
	commits := make([]Landed, len(merges))
	targets := make([]branch, len(merges))
	for i, m := range merges {
		l := m.Landing
		l.Method = cmp.Or(l.Method, task.Squash)
		if l.Message, err = commitMessage(l.Message); err == nil {
			commits[i], targets[i], err = m.Repo.prepareMerge(ctx, m.Workspace, l)
		}
		if err != nil {
			return nil, i, err
		}
	}
	// Hooks and signing take time, in which the user may have edited or committed.
	for i, m := range merges {
		// The first is looked at again as it moves.
		if i == 0 || targets[i].name == "" {
			continue
		}
		if _, err := m.Repo.readyToAdvance(ctx, targets[i], commits[i].Commit); err != nil {
			return nil, i, err
		}
	}
	for i, m := range merges {
		if targets[i].name == "" {
			continue
		}
		if err := m.Repo.advance(ctx, targets[i], commits[i].Commit); err != nil {
			return commits[:i], i, err
		}
	}
	return commits, 0, nil
}
