package worktree

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Upstream is the branch on a remote that a base follows.
type Upstream struct{ Remote, Branch string }

// UpstreamOf returns where a base is fetched from: what its branch tracks, or
// else the branch of the same name on the usual remote.
func (r *Repo) UpstreamOf(ctx context.Context, base Base) (Upstream, error) {
	out, err := r.main.text(ctx, "remote")
	if err != nil {
		return Upstream{}, err
	}
	all := strings.Fields(out)
	if base.Target == "" {
		if remote, branch, _ := strings.Cut(strings.TrimPrefix(base.Name, remotes), "/"); branch != "" && slices.Contains(all, remote) {
			return Upstream{remote, branch}, nil
		}
		return Upstream{}, task.Refuse(task.CodeInvalid, "%s in %s is not a branch, so it cannot be fetched; choose a branch as the base.", base.Name, r.path)
	}
	remote, _ := r.main.lookup(ctx, "config", "--get", "branch."+base.Target+".remote")
	merge, _ := r.main.lookup(ctx, "config", "--get", "branch."+base.Target+".merge")
	switch branch, tracks := strings.CutPrefix(merge, heads); {
	case tracks && slices.Contains(all, remote):
		return Upstream{remote, branch}, nil
	case len(all) == 1:
		return Upstream{all[0], base.Target}, nil
	case slices.Contains(all, "origin"):
		return Upstream{"origin", base.Target}, nil
	}
	return Upstream{}, task.Refuse(task.CodeInvalid, "%s in %s follows no remote, so it cannot be fetched; give it an upstream, or turn fetching off.", base.Target, r.path)
}

// prefetched is where Git itself keeps what it fetches in the background.
const prefetched = "refs/prefetch/remotes/"

// Fetch updates the remote-tracking branch alone, and returns its commit.
func (r *Repo) Fetch(ctx context.Context, u Upstream) (string, error) {
	if err := r.fetchInto(ctx, u, remotes+u.String()); err != nil {
		return "", err
	}
	// What was prefetched is older now. If it stays, the next Prefetch replaces it.
	_, _ = r.main.text(ctx, "update-ref", "-d", prefetched+u.String())
	return r.tip(ctx, remotes+u.String())
}

// Prefetch is Fetch for when the user has not asked for one. It leaves the remote-tracking
// branch alone: `git push --force-with-lease` takes that for what the user has seen, and
// would overwrite a colleague's commits if it moved unnoticed.
func (r *Repo) Prefetch(ctx context.Context, u Upstream) (string, error) {
	if err := r.fetchInto(ctx, u, prefetched+u.String()); err != nil {
		return "", err
	}
	return r.tip(ctx, prefetched+u.String())
}

// fetchInto writes one ref, and no other.
func (r *Repo) fetchInto(ctx context.Context, u Upstream, ref string) error {
	_, err := r.main.online(ctx, r.git.patience(), "fetch", "--progress", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head",
		"--no-auto-maintenance", "--refmap=", "--", u.Remote, "+"+heads+u.Branch+":"+ref)
	return remoteRefusal(err, "Git could not fetch "+u.String()+":")
}

// newestUpstreamOf is upstreamOf, at the prefetched commit if the remote has moved on to that.
func (r *Repo) newestUpstreamOf(ctx context.Context, name string) (branch, error) {
	upstream, err := r.upstreamOf(ctx, name)
	if err != nil || upstream.commit == "" {
		return upstream, err
	}
	newer, err := r.tip(ctx, prefetched+upstream.name)
	if err != nil || newer == "" || newer == upstream.commit {
		return upstream, err
	}
	movedOn, err := r.contains(ctx, newer, upstream.commit)
	if movedOn {
		upstream.commit = newer
	}
	return upstream, err
}

// IsBehind reports whether a local branch has nothing that a commit lacks.
func (r *Repo) IsBehind(ctx context.Context, name, commit string) (bool, error) {
	tip, err := r.tip(ctx, heads+name)
	if err != nil || tip == "" {
		return false, err
	}
	return r.contains(ctx, commit, tip)
}

// String returns the name of the branch's copy here, such as origin/main.
func (u Upstream) String() string { return u.Remote + "/" + u.Branch }

// Followed returns the remote branch that a local one follows, if that was ever fetched.
func (r *Repo) Followed(ctx context.Context, name string) (u Upstream, follows bool, err error) {
	upstream, err := r.upstreamOf(ctx, name)
	if err != nil || upstream.commit == "" {
		return u, false, err
	}
	u, follows = r.RemoteBranch(ctx, remotes+upstream.name)
	return u, follows, nil
}

// RemoteBranch returns the branch on a remote that a base names, fetched yet or not.
// ok is false for a local branch, a tag or a commit.
func (r *Repo) RemoteBranch(ctx context.Context, name string) (u Upstream, ok bool) {
	if name == "" || strings.ContainsAny(name, "~^:*?[\\{ \x00") {
		return u, false
	}
	// This also turns origin and origin/HEAD into the branch that they stand for.
	ref, err := r.main.text(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
	if err == nil && !strings.HasPrefix(ref, remotes) {
		return u, false
	}
	if err != nil {
		// A name that several remotes have is refused where it is resolved.
		only, _ := r.findBranch(ctx, name)
		ref = cmp.Or(only.remoteRef, name)
	}
	ref = strings.TrimPrefix(strings.TrimPrefix(ref, remotes), "remotes/")
	all, _ := r.main.text(ctx, "remote")
	for remote := range strings.FieldsSeq(all) {
		if branch, on := strings.CutPrefix(ref, remote+"/"); on && len(remote) > len(u.Remote) {
			u = Upstream{remote, branch}
		}
	}
	if u.Remote == "" && err != nil {
		// Someone may have pushed a branch of that name since the last fetch.
		u, _ = r.UpstreamOf(ctx, Base{Target: name})
	}
	return u, u.Branch != ""
}

// FastForward moves a local branch on to a remote one, with its checkout if it has one,
// and returns by how many commits. After a refusal, nothing has changed.
func (r *Repo) FastForward(ctx context.Context, name, upstream string) (commits int, err error) {
	err = r.locks.merge.do(ctx, func() error {
		target, err := r.findBranch(ctx, name)
		if err != nil || target.commit == "" || target.remoteRef != "" {
			return err
		}
		tip, err := r.tip(ctx, remotes+upstream)
		if err != nil {
			return err
		}
		if commits, err = r.countCommits(ctx, tip, target.commit); err != nil || commits == 0 {
			return err
		}
		if behind, err := r.contains(ctx, tip, target.commit); err != nil || !behind {
			return cmp.Or(err, task.Refuse(task.CodeDiverged, "It has commits that %s lacks, so pull it yourself.", upstream))
		}
		return r.advance(ctx, target, tip)
	})
	return commits, err
}
