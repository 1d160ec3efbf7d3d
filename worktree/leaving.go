package worktree

import (
	"cmp"
	"context"
	"strings"

	"drover/convoy/task"
)

// CommitsToMerge lists the commits that a merge would add to its target's history, unless it squashes them.
func (r *Repo) CommitsToMerge(ctx context.Context, f Forecast) ([]string, error) {
	// A checkpoint itself never lands. Its parents are the task's HEAD and any unfinished merge.
	out, err := r.main.text(ctx, "rev-list", "--reverse", f.checkpoint+"^@", "^"+f.Onto, "--")
	return strings.Fields(out), err
}

// PushForecast is what pushing a checkpoint would send.
type PushForecast struct {
	// Commits are those that no remote is known to have, the user's own included.
	Commits []string
	// Published is the newest commit under the work that a remote has, or "".
	Published string
	// Fork is where the work leaves its target, so the work of a task that it follows comes after.
	Fork string
}

// ForeseePush works out a push, and changes nothing.
func (r *Repo) ForeseePush(ctx context.Context, w task.Workspace, s Sending) (f PushForecast, err error) {
	target, err := r.targetCommit(ctx, w)
	if err != nil {
		return f, err
	}
	if target != "" {
		if f.Fork, err = r.main.lookup(ctx, "merge-base", target, s.Checkpoint); err != nil {
			return f, err
		}
	}
	f.Fork = cmp.Or(f.Fork, w.BaseCommit)
	tips := s.Checkpoint + "^@"
	if s.Squash {
		if tips, err = r.forkPoint(ctx, w, work{head: s.Checkpoint}); err != nil {
			return f, err
		}
	}
	args := []string{"rev-list", "--reverse", "--boundary", tips, "--not", "--remotes"}
	if w.Pushed != nil {
		args = append(args, w.Pushed.Commit)
	}
	out, err := r.main.text(ctx, append(args, "--")...)
	if err != nil {
		return f, err
	}
	for commit := range strings.FieldsSeq(out) {
		if published, isBoundary := strings.CutPrefix(commit, "-"); isBoundary {
			f.Published = published
		} else {
			f.Commits = append(f.Commits, commit)
		}
	}
	if f.Commits == nil {
		// Only the uncommitted work is new.
		f.Published, err = r.main.resolve(ctx, strings.TrimSuffix(tips, "@"))
	}
	return f, err
}
