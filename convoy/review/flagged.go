package review

import (
	"context"

	"drover/convoy/task"
	"drover/worktree"
)

// FlaggedFiles returns the first files of each kind that a review flags for their names. It reads none of them.
func FlaggedFiles(ctx context.Context, repo *worktree.Repo, from, to string) (flagged []task.FlaggedFile, err error) {
	if from == to {
		return nil, nil
	}
	changes, err := repo.UncountedChanges(ctx, from, to)
	counts := map[task.FlagKind]int{}
	for _, change := range changes {
		for _, flag := range fileFlags(change) {
			counts[flag.Kind]++
			if counts[flag.Kind] <= mostFlags {
				flagged = append(flagged, task.FlaggedFile{Kind: flag.Kind, Path: change.Path})
			}
		}
	}
	return flagged, err
}
