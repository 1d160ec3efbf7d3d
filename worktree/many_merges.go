package worktree

import (
	"context"
	"fmt"
	"strings"

	"drover/convoy/task"
)

// CheckCheckoutAt refuses if the checkout of a workspace's target could not go on to a commit without harm.
func (r *Repo) CheckCheckoutAt(ctx context.Context, w task.Workspace, commit string) error {
	target, err := r.findTarget(ctx, w, "")
	if err != nil {
		return err
	}
	_, err = r.readyCheckout(ctx, target, commit)
	return err
}

// CheckUnmergeAll returns why Unmerge could not take some merges off their one target, given newest
// first. It also returns those that would move the target, which are the ones that it still has.
func (r *Repo) CheckUnmergeAll(ctx context.Context, merges []task.Workspace) (standing []task.Workspace, err error) {
	target, err := r.findMergedInto(ctx, merges[0])
	if err != nil || target.commit == "" {
		return nil, err
	}
	for _, w := range merges {
		if w.MergedBy == "" {
			continue
		}
		// As for Unmerge, a commit that cannot be found is not on the target.
		if in, _ := r.stillHas(ctx, target, w); in {
			standing = append(standing, w)
		}
	}
	if len(standing) == 0 {
		return nil, ctx.Err()
	}
	revert := revertCommand(standing)
	at := target.commit
	for _, w := range standing {
		if w.Merged != at {
			return nil, task.Refuse(task.CodeWrongState, "%s has moved on since the merge. `%s` takes the changes out.", target.name, revert)
		}
		at = w.MergedOnto
	}
	pushed, err := r.main.text(ctx, "for-each-ref", "--count=1", "--format=%(refname)", "--contains", standing[len(standing)-1].Merged, remotes)
	if err != nil {
		return nil, err
	}
	if pushed != "" {
		return nil, task.Refuse(task.CodeWrongState, "The merge has been pushed to %s. `%s` takes the changes out.", strings.TrimPrefix(pushed, remotes), revert)
	}
	// The checkout passes through each commit, and one may touch a file that a later one restores.
	for _, w := range standing {
		if _, err := r.readyCheckout(ctx, target, w.MergedOnto); err != nil {
			return nil, err
		}
	}
	return standing, nil
}

// revertCommand names squashes, given newest first, as a range if no other commit lies between them.
func revertCommand(merges []task.Workspace) string {
	command := "git revert"
	adjacent := true
	for i, w := range merges {
		command += fmt.Sprintf(" %.10s", w.Merged)
		adjacent = adjacent && (i == 0 || merges[i-1].MergedOnto == w.Merged)
	}
	if adjacent && len(merges) > 1 {
		return fmt.Sprintf("git revert %.10s..%.10s", merges[len(merges)-1].MergedOnto, merges[0].Merged)
	}
	return command
}
