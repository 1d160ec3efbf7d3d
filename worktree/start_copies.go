package worktree

import (
	"context"
	"slices"

	"drover/convoy/task"
)

// setCopiesApart finds other people's commits that were made again in the worktree, as
// `git pull --rebase` does to those that the user has not pushed. The start gains the
// changes of the originals, so whatever was added to a copy is still the task's.
func (r *Repo) setCopiesApart(ctx context.Context, s *start, head string, others []string) error {
	absent := pathsWhere(others, setOf(s.ancestors), false)
	if len(s.own) == 0 || len(absent) == 0 {
		return nil
	}
	candidates, err := r.listCommits(ctx, absent, []string{head})
	if err != nil {
		return err
	}
	originals := map[string]commitFacts{}
	for _, c := range candidates {
		if !c.boundary && len(c.parents) < 2 {
			originals[c.identity] = c
		}
	}
	copies := slices.DeleteFunc(slices.Clone(s.own), func(c commitFacts) bool { return originals[c.identity].id == "" })
	for len(copies) > 0 {
		last := copies[len(copies)-1]
		if same, err := r.touchesAllOf(ctx, last, originals[last.identity]); err != nil {
			return err
		} else if same {
			break
		}
		copies = copies[:len(copies)-1]
	}
	if len(copies) == 0 {
		return nil
	}
	for _, c := range copies {
		s.copies = append(s.copies, c.id)
	}
	isCopy := setOf(s.copies)
	s.own = slices.DeleteFunc(s.own, func(c commitFacts) bool { return isCopy[c.id] })
	s.original = originals[copies[len(copies)-1].identity].id
	before, err := r.parentOf(ctx, originals[copies[0].identity])
	if err != nil {
		return err
	}
	s.files, err = r.Transplant(ctx, task.Sighting{Base: before, Tree: s.original}, s.files)
	return err
}

// touchesAllOf tells a copy from a commit that only has the same author, second and subject.
func (r *Repo) touchesAllOf(ctx context.Context, c, original commitFacts) (bool, error) {
	touched := func(c commitFacts) ([]string, error) {
		return r.main.list(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--root", c.id, "--")
	}
	got, err := touched(c)
	if err != nil {
		return false, err
	}
	wanted, err := touched(original)
	return pathsWhere(wanted, setOf(got), false) == nil, err
}

// setUndoneApart is for a worktree that was reset to before its base commit, as by `git reset --soft`
// with one commit too many. The files that are still as that commit had them are not the task's change.
func (r *Repo) setUndoneApart(ctx context.Context, s *start, base, files string) error {
	if len(s.under) != 1 || s.under[0] == base || s.original != "" {
		return nil
	}
	if before, err := r.contains(ctx, base, s.under[0]); err != nil || !before {
		return err
	}
	undone, err := r.changedPaths(ctx, s.files, base)
	if err != nil {
		return err
	}
	changed, err := r.changedPaths(ctx, base, files)
	if err != nil {
		return err
	}
	kept := pathsWhere(undone, setOf(changed), false)
	if len(kept) == 0 {
		return nil
	}
	s.original = base
	// Its commits hold the base commit's files, so they count as its history, and none can be made again as it is.
	s.ancestors = append(s.ancestors, base)
	s.own = nil
	s.files, err = r.takeFiles(ctx, s.files, base, kept)
	return err
}
