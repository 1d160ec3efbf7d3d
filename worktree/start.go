package worktree

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"drover/convoy/task"
)

// start divides a task's history into other people's commits and the task's own.
// What differs between its files and the worktree's is the task's change.
type start struct {
	// files is a commit or a tree that holds all the other people's work.
	files string
	// under are the newest of their commits that the work stands on.
	under []string
	// copies are commits of theirs that a rebase or an amend in the worktree made
	// again, oldest first. original is what the last was made from.
	copies   []string
	original string
	// own are the task's commits, oldest first.
	own []commitFacts
	// ancestors are the newest of other people's commits in the history, even
	// those whose files the work no longer has.
	ancestors []string
	// takenIn is the workspace's record, with what this history adds to it.
	takenIn []string
}

// sources returns the commits whose files make up the start.
func (s start) sources() []string {
	if s.original == "" {
		return s.under
	}
	return append(slices.Clone(s.under), s.original)
}

// parents returns what a single commit of the task's change would stand on.
func (s start) parents() []string {
	if len(s.copies) > 0 {
		return s.copies[len(s.copies)-1:]
	}
	return s.under
}

// findStart is the one place that says where a task's work starts: at its base
// commit, with whatever it has since taken in from its target, here or on a remote.
// Both are on record, so rewriting or deleting a branch does not change the answer.
//
// onto, if set, is a commit that the work is to be put on. What that shares with
// the work is part of the start too, even if the task made it.
func (r *Repo) findStart(ctx context.Context, w task.Workspace, found work, onto string) (s start, err error) {
	if err := checkIDs(append([]string{w.BaseCommit}, w.TakenIn...)...); err != nil {
		return s, err
	}
	head := found.head
	if found.merging != "" {
		if head, err = r.ownCommit(ctx, "Unfinished merge", found.tree, found.head, found.merging); err != nil {
			return s, err
		}
	}
	if head == w.BaseCommit {
		return start{files: head, under: []string{head}, ancestors: []string{head}, takenIn: w.TakenIn}, nil
	}
	if s.takenIn, err = r.findTakenIn(ctx, w, head, found.tree != ""); err != nil {
		return s, err
	}
	others := append([]string{w.BaseCommit}, s.takenIn...)
	if onto != "" && !slices.Contains(others, onto) {
		shared, err := r.mergeBases(ctx, head, onto)
		if err != nil {
			return s, err
		}
		others = append(others, shared...)
	}
	history, err := r.historyOf(ctx, head, others)
	if err != nil {
		return s, err
	}
	s.divide(head, history)
	if s.under, err = r.newestOf(ctx, s.under, others); err != nil {
		return s, err
	}
	if len(s.under) == 0 {
		// The agent began a history of its own, or amended the very first commit.
		s.under = []string{w.BaseCommit}
	}
	if s.files, err = r.combine(ctx, s.under); err != nil {
		return s, err
	}
	if err := r.setCopiesApart(ctx, &s, head, others); err != nil {
		return s, err
	}
	err = r.setUndoneApart(ctx, &s, w.BaseCommit, cmp.Or(found.tree, head))
	return s, err
}

func (t targetTip) isRemote() bool { return strings.HasPrefix(t.ref, remotes) }

// divide fills in own, under and ancestors from the history of head, which is newest first.
func (s *start) divide(head string, history []commitFacts) {
	if len(history) == 0 {
		s.under = []string{head}
		s.ancestors = []string{head}
		return
	}
	byID := map[string]commitFacts{}
	for _, c := range history {
		byID[c.id] = c
	}
	counts := map[string]bool{head: true}
	for _, c := range history {
		if c.boundary || !counts[c.id] {
			continue
		}
		s.own = append(s.own, c)
		for i, parent := range c.parents {
			// A merge that only ties an earlier push in has none of the files that that stood on.
			tiedIn := i > 0 && !byID[parent].boundary && c.tree == byID[c.parents[0]].tree
			counts[parent] = counts[parent] || !tiedIn
		}
	}
	slices.Reverse(s.own)
	for _, c := range history {
		if c.boundary {
			s.ancestors = append(s.ancestors, c.id)
		}
		if c.boundary && counts[c.id] {
			s.under = append(s.under, c.id)
		}
	}
}

// newestOf leaves out the commits that another has in its history, and sorts the rest as in order.
func (r *Repo) newestOf(ctx context.Context, commits, order []string) ([]string, error) {
	if len(commits) < 2 {
		return commits, nil
	}
	out, err := r.askHistory(ctx, commits, append([]string{"merge-base", "--independent"}, commits...)...)
	newest := strings.Fields(out)
	slices.SortStableFunc(newest, func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) })
	return newest, err
}

// combine returns the files of some commits together. Where they conflict, a file is
// the later one's, so whatever the task made of the conflict shows as its change.
func (r *Repo) combine(ctx context.Context, commits []string) (string, error) {
	all := commits[0]
	for _, next := range commits[1:] {
		tree, conflicts, err := r.mergeTree(ctx, all, next)
		if err != nil {
			return "", err
		}
		if conflicts != nil {
			tree, err = r.takeFiles(ctx, tree, next, conflicts)
			if err != nil {
				return "", err
			}
		}
		if all, err = r.ownCommit(ctx, "Start", tree, all, next); err != nil {
			return "", err
		}
	}
	return all, nil
}

// Including returns a workspace whose change includes the work of the tasks that it
// started from, which are given nearest first.
func Including(w task.Workspace, earlier []task.Workspace) task.Workspace {
	for _, before := range earlier {
		w.BaseCommit = before.BaseCommit
		w.TakenIn = slices.Concat(before.TakenIn, w.TakenIn)
	}
	return w
}

// LeftBehind reports whether a task no longer has the work of one that it started from,
// as after a reset, or an update while that one was discarded. Each is at its Checkpoint.
func (r *Repo) LeftBehind(ctx context.Context, w, earlier task.Workspace) (bool, error) {
	s, err := r.findStart(ctx, w, work{head: w.Checkpoint}, "")
	if err != nil {
		return false, err
	}
	if missing, err := r.countMissing(ctx, []string{earlier.Checkpoint}, s.sources()...); err != nil || missing == 0 {
		return false, err
	}
	// Its commits may have been made again, so the files decide.
	fork, err := r.forkPoint(ctx, earlier, work{head: earlier.Checkpoint})
	if err != nil {
		return false, err
	}
	change := Forecast{Fork: fork, work: earlier.Checkpoint}
	for _, files := range []string{s.files, w.Checkpoint} {
		if _, held, err := r.fits(ctx, files, change); err != nil || held {
			return false, err
		}
	}
	return true, nil
}
