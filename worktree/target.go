package worktree

import (
	"cmp"
	"context"
	"strings"

	"drover/convoy/task"
)

// findTarget finds the branch to merge into. "" is the workspace's, under the name that it has now.
func (r *Repo) findTarget(ctx context.Context, w task.Workspace, name string) (branch, error) {
	name = strings.TrimPrefix(cmp.Or(strings.TrimSpace(name), w.Target), heads)
	switch name {
	case "":
		return branch{}, task.Refuse(task.CodeNoTarget, "This task did not start from a local branch. Choose the branch to merge it into.")
	case w.Branch:
		return branch{}, task.Refuse(task.CodeNoTarget, "%s is the task's own branch. Choose another branch to merge it into.", name)
	}
	target, err := r.findBranch(ctx, name)
	isLocal := target.commit != "" && target.remoteRef == ""
	if !isLocal && (name == w.Target || name == w.Base) {
		if renamed := r.renamedTo(ctx, w, name); renamed != "" {
			return r.findBranch(ctx, renamed)
		}
	}
	wasDeleted := !isLocal && w.LocalBase && name == w.Base
	if err == nil && (target.commit == "" || wasDeleted) {
		err = task.Refuse(task.CodeNoTarget, "There is no branch %q in %s. Choose another branch to merge into.", name, r.path)
	}
	return target, err
}

// TargetName returns the present name of the branch that findTarget finds.
func (r *Repo) TargetName(ctx context.Context, w task.Workspace, name string) (string, error) {
	target, err := r.findTarget(ctx, w, name)
	return target.name, err
}

// renamedTo returns the branch that had a name when the task started from it, or "".
// A branch takes its log along when it is renamed.
func (r *Repo) renamedTo(ctx context.Context, w task.Workspace, name string) string {
	// Without logs there is nothing to follow.
	out, _ := r.main.text(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%gD %H %gs", "--branches")
	hadName := map[string]bool{}
	// Each log runs from new to old.
	for line := range strings.Lines(out) {
		entry, rest, _ := strings.Cut(line, " ")
		commit, message, _ := strings.Cut(rest, " ")
		now, _, _ := strings.Cut(strings.TrimPrefix(entry, heads), "@{")
		if strings.HasPrefix(message, "Branch: renamed "+heads+name+" to ") {
			hadName[now] = true
		}
		if hadName[now] && (commit == w.BaseCommit || commit == w.SettingsCommit || commit == w.Merged) {
			return now
		}
	}
	return ""
}

// upstreamOf returns the remote branch that a local one follows, or else its namesake
// on origin, as last fetched. commit is "" if there is neither.
func (r *Repo) upstreamOf(ctx context.Context, name string) (branch, error) {
	if r.surelyLacksRefs(remotes) {
		return branch{}, nil
	}
	out, err := r.main.text(ctx, "for-each-ref", "--count=1", "--format=%(upstream)", heads+name)
	if err != nil {
		return branch{}, err
	}
	ref := remotes + "origin/" + name
	if strings.HasPrefix(out, remotes) {
		ref = out
	}
	commit, err := r.tip(ctx, ref)
	return branch{name: strings.TrimPrefix(ref, remotes), commit: commit}, err
}

// countLost counts the commits under a task's work that neither a branch nor its upstream has any more.
func (r *Repo) countLost(ctx context.Context, s start, target branch) (int, error) {
	lost, err := r.countMissing(ctx, s.sources(), target.commit)
	if err != nil || lost == 0 {
		return 0, err
	}
	upstream, err := r.newestUpstreamOf(ctx, target.name)
	if err != nil || upstream.commit == "" {
		return lost, err
	}
	return r.countMissing(ctx, s.sources(), target.commit, upstream.commit)
}

// UpdateBeforePush returns the branch that a task must be updated from if a push is not
// to publish commits that its target no longer has. It is "" if there are none.
func (r *Repo) UpdateBeforePush(ctx context.Context, w task.Workspace, checkpoint string) (string, error) {
	target, missing := r.findSource(ctx, w, "")
	if missing != nil && w.Target == "" {
		// The user chose that very commit.
		return "", ctx.Err()
	}
	s, err := r.findStart(ctx, w, work{head: checkpoint}, target.commit)
	if err != nil {
		return "", err
	}
	if missing != nil {
		unpublished, err := r.countMissing(ctx, s.sources(), "--remotes")
		if err != nil || unpublished == 0 {
			return "", err
		}
		return "", task.Refuse(task.CodeNoTarget, "The branch %s is gone, and a push would publish %s of it. Choose the branch that the task is for.", w.Target, task.Count(unpublished, "commit"))
	}
	if lost, err := r.countLost(ctx, s, target); err != nil || lost == 0 {
		return "", err
	}
	// A pull request is compared with the remote's branch, which may have the commits' successors.
	upstream, err := r.upstreamOf(ctx, target.name)
	if err != nil || upstream.commit == "" || upstream.commit == target.commit {
		return target.name, err
	}
	if ahead, err := r.contains(ctx, upstream.commit, target.commit); err != nil || !ahead {
		return target.name, err
	}
	return upstream.name, nil
}

// hasMoreOfTarget reports whether one commit has taken in commits that the target still has, and another lacks.
func (r *Repo) hasMoreOfTarget(ctx context.Context, w task.Workspace, commit, other string) (bool, error) {
	s, err := r.findStart(ctx, w, work{head: commit}, "")
	if err != nil {
		return false, err
	}
	lacking, err := r.countMissing(ctx, s.under, other)
	if err != nil || lacking == 0 {
		return false, err
	}
	tips, err := r.targetTips(ctx, w)
	if err != nil {
		return false, err
	}
	lost, err := r.countMissing(ctx, s.under, append(tipCommits(tips), other)...)
	return lost < lacking, err
}
