package worktree

import (
	"context"
	"slices"
	"strings"

	"drover/convoy/task"
)

// CommitsToMerge lists the commits that a merge would add to its target's history, unless it squashes them.
func (r *Repo) CommitsToMerge(ctx context.Context, f Forecast) ([]string, error) {
	// A checkpoint itself never lands. Its parents are the task's HEAD and any unfinished merge.
	args := slices.Concat([]string{"rev-list", "--reverse", f.checkpoint + "^@", "--not", f.Onto}, f.start.ancestors, []string{"--"})
	out, err := r.main.text(ctx, args...)
	return pathsWhere(strings.Fields(out), setOf(f.start.copies), false), err
}

// PushForecast is what pushing a checkpoint would send.
type PushForecast struct {
	// Commits are those that no remote is known to have, the user's own included.
	Commits []string
	// Published is the newest commit under the work that a remote has, or "".
	Published string
}

// ForeseePush works out a push, and changes nothing.
func (r *Repo) ForeseePush(ctx context.Context, w task.Workspace, s Sending) (f PushForecast, err error) {
	tips := []string{s.Checkpoint + "^@"}
	if s.Squash {
		from, err := r.findStart(ctx, w, work{head: s.Checkpoint}, "")
		if err != nil {
			return f, err
		}
		tips = from.parents()
	}
	args := slices.Concat([]string{"rev-list", "--reverse", "--boundary"}, tips, []string{"--not", "--remotes"})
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
		f.Published, err = r.main.resolve(ctx, strings.TrimSuffix(tips[0], "@"))
	}
	return f, err
}
