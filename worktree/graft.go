package worktree

import "context"

// Graft returns a tree with the changes between two others made to it. It
// touches no worktree, and conflicts is nil unless they do not fit.
func (r *Repo) Graft(ctx context.Context, onto, from, to string) (tree string, conflicts []string, err error) {
	ours, theirs, err := r.graftSides(ctx, onto, from, to)
	if err != nil {
		return "", nil, err
	}
	return r.mergeTree(ctx, ours, theirs)
}

// graftSides returns commits of onto and to whose merge base has the files of from.
// Git 2.39 cannot be told a merge base, so each side is made its child.
func (r *Repo) graftSides(ctx context.Context, onto, from, to string) (ours, theirs string, err error) {
	if err := checkIDs(onto, from, to); err != nil {
		return "", "", err
	}
	base, err := r.ownCommit(ctx, "Graft base", from+"^{tree}")
	if err != nil {
		return "", "", err
	}
	if ours, err = r.ownCommit(ctx, "Graft stock", onto+"^{tree}", base); err != nil {
		return "", "", err
	}
	theirs, err = r.ownCommit(ctx, "Graft", to+"^{tree}", base)
	return ours, theirs, err
}
