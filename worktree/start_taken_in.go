package worktree

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"drover/convoy/task"
)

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
		shared = slices.DeleteFunc(shared, known)
		if len(shared) == 0 && !known(tip.commit) {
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

// targetTips returns the task's target, here and on the remotes.
func (r *Repo) targetTips(ctx context.Context, w task.Workspace) (tips []targetTip, err error) {
	if w.Merged != "" {
		before, err := r.targetCommit(ctx, w)
		if before == "" {
			return nil, err
		}
		return []targetTip{{commit: before}}, err
	}
	if w.Target != "" && r.surelyLacksRefs(remotes) {
		commit, err := r.tip(ctx, heads+w.Target)
		if commit == "" {
			return nil, err
		}
		return []targetTip{{ref: heads + w.Target, commit: commit}}, err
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
			upstream.commit, err = r.tip(ctx, upstream.ref)
			if upstream.commit != "" {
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
