package worktree

import (
	"context"

	"drover/convoy/task"
)

// Join returns a commit that has a task's own change, at its Checkpoint, on top of another commit.
// It touches no branch. If the two conflict, it returns "" and the files.
func (r *Repo) Join(ctx context.Context, onto string, w task.Workspace) (commit string, conflicts []string, err error) {
	f, err := r.forecast(ctx, w, w.Checkpoint, branch{name: w.Target, commit: onto})
	if err != nil {
		return "", nil, err
	}
	landed, _, err := r.findLanding(ctx, w, f, branch{})
	switch {
	case err != nil:
		return "", nil, err
	case landed.Commit != "" || len(f.Changed) == 0:
		return onto, nil, nil
	case f.Tree == "":
		return "", f.Conflicts, nil
	}
	commit, err = r.ownCommit(ctx, "Work of an earlier task", f.Tree, onto)
	return commit, nil, err
}
