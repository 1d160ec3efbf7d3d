package worktree

import (
	"cmp"
	"context"
	"errors"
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
	history, err := r.listCommits(ctx, []string{head}, others)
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

// setUndoneApart is for a worktree that was reset to before its base commit, as by `git reset --soft`
// with one commit too many. The files that are still as that commit had them are not the task's change.
func (r *Repo) setUndoneApart(ctx context.Context, s *start, base, files string) error {
	if len(s.under) != 1 || s.under[0] == base || s.original != "" {
		return nil
	}
	if before, err := r.contains(ctx, base, s.under[0]); err != nil || !before {
		return err
	}
	differing := func(from, to string) ([]string, error) {
		return r.main.list(ctx, "diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", from, to, "--")
	}
	undone, err := differing(s.files, base)
	if err != nil {
		return err
	}
	changed, err := differing(base, files)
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

// findTakenIn adds to the workspace's record the commits of its target that head has gained.
// For a worktree, which may have changed since the last record, it also reads the target's
// log: a commit may have been taken in and then dropped meanwhile.
func (r *Repo) findTakenIn(ctx context.Context, w task.Workspace, head string, inWorktree bool) ([]string, error) {
	takenIn := slices.Clone(w.TakenIn)
	if head == w.TakenInAt && w.Merged == "" {
		return takenIn, nil
	}
	known := func(commit string) bool { return commit == w.BaseCommit || slices.Contains(takenIn, commit) }
	tips, err := r.targetTips(ctx, w)
	if err != nil {
		return nil, err
	}
	if w.Target != "" && slices.ContainsFunc(tips, targetTip.isRemote) {
		// A colleague's branch can bring commits of the target that were only fetched in the background.
		newest, err := r.newestUpstreamOf(ctx, w.Target)
		if err != nil {
			return nil, err
		}
		if newest.commit != "" && !slices.Contains(tipCommits(tips), newest.commit) {
			tips = append(tips, targetTip{commit: newest.commit})
		}
	}
	for _, tip := range tips {
		var shared []string
		if inWorktree && tip.ref != "" {
			// This fails if the log has none of the task's commits.
			logged, _ := r.main.text(ctx, "merge-base", "--fork-point", tip.ref, head)
			shared = strings.Fields(logged)
		}
		if shared = slices.DeleteFunc(shared, known); len(shared) == 0 && !known(tip.commit) {
			if shared, err = r.mergeBases(ctx, head, tip.commit); err != nil {
				return nil, err
			}
		}
		for _, commit := range slices.DeleteFunc(shared, known) {
			if w.Merged != "" || !r.isOwn(ctx, w, commit) {
				takenIn = append(takenIn, commit)
			}
		}
	}
	return takenIn, ctx.Err()
}

// isOwn reports whether a commit went from the task to its target, and not the other way.
func (r *Repo) isOwn(ctx context.Context, w task.Workspace, commit string) bool {
	// History or a log that is gone shows nothing.
	if w.TakenInAt != "" {
		if earlier, _ := r.contains(ctx, w.TakenInAt, commit); earlier {
			return true
		}
	}
	log, _ := r.main.text(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", heads+w.Branch, "--")
	return strings.Contains(log, commit+" commit")
}

// targetTip is one copy of a task's target. ref is "" for one that has no log to read.
type targetTip struct{ ref, commit string }

func (t targetTip) isRemote() bool { return strings.HasPrefix(t.ref, remotes) }

// targetTips returns the task's target, here and on the remotes.
func (r *Repo) targetTips(ctx context.Context, w task.Workspace) (tips []targetTip, err error) {
	if w.Merged != "" {
		before, err := r.targetCommit(ctx, w)
		if before == "" {
			return nil, err
		}
		return []targetTip{{commit: before}}, err
	}
	patterns := []string{heads + w.Target, remotes + "*/" + w.Target}
	if w.Target == "" {
		patterns = []string{remotes + strings.TrimPrefix(w.Base, remotes)}
	}
	out, err := r.main.text(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(upstream)"}, patterns...)...)
	for line := range strings.Lines(out) {
		facts := strings.Fields(line)
		// A pattern also matches the branches in a folder of that name.
		if !strings.HasSuffix(facts[0], cmp.Or(w.Target, w.Base)) {
			continue
		}
		tips = append(tips, targetTip{facts[0], facts[1]})
		if len(facts) > 2 && strings.HasPrefix(facts[2], remotes) && !strings.HasSuffix(facts[2], "/"+w.Target) {
			upstream := targetTip{ref: facts[2]}
			if upstream.commit, err = r.tip(ctx, upstream.ref); upstream.commit != "" {
				tips = append(tips, upstream)
			}
		}
	}
	return tips, err
}

func tipCommits(tips []targetTip) (commits []string) {
	for _, tip := range tips {
		commits = append(commits, tip.commit)
	}
	return commits
}

// targetCommit returns the commit of the task's target, or "".
func (r *Repo) targetCommit(ctx context.Context, w task.Workspace) (string, error) {
	switch {
	case w.Merged != "":
		// The target as it was before the work reached it.
		return r.main.resolve(ctx, cmp.Or(w.MergedOnto, w.Merged+"^")+"^{commit}")
	case w.Target == "":
		return r.tip(ctx, remotes+strings.TrimPrefix(w.Base, remotes))
	}
	target, err := r.findBranch(ctx, w.Target)
	if _, ambiguous := errors.AsType[*task.Refusal](err); ambiguous {
		return "", nil
	}
	return target.commit, err
}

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
	out, err := r.main.text(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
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
		if err == nil && conflicts != nil {
			tree, err = r.takeFiles(ctx, tree, next, conflicts)
		}
		if err != nil {
			return "", err
		}
		if all, err = r.ownCommit(ctx, "Start", tree, all, next); err != nil {
			return "", err
		}
	}
	return all, nil
}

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
