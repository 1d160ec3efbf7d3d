package worktree

import (
	"cmp"
	"context"

	"drover/convoy/task"
)

func checkIdentity(ctx context.Context, git caller) error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		err := git.run(ctx, "var", role)
		if exitCode(err) != 0 {
			return task.Refuse(task.CodeInvalid, "Git does not know who you are, so it cannot commit. Run `git config --global user.name \"Your Name\"` and `git config --global user.email you@example.com`, then try again.")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// draft is a commit to make.
type draft struct {
	tree, parent, message string
	// joins is the second parent of a merge commit.
	joins string
	// author holds Git's variables for an author other than the user.
	author []string
	// onlyPreCommit marks the draft of a rehearsal, for which no other hook runs.
	onlyPreCommit bool
}

// userCommit makes a commit with the user's identity, signing and hooks. It
// moves no branch. If the hooks change files, the error is a [*HookChanges].
func (r *Repo) userCommit(ctx context.Context, w task.Workspace, d draft) (string, error) {
	return r.commitWithHooksOr(ctx, w, d, r.signedCommit)
}

// lastUserCommit is userCommit for the last commit of a landing. It may leave that in the
// store, since the receipt is written next, and brings it into the repository.
func (r *Repo) lastUserCommit(ctx context.Context, w task.Workspace, d draft) (string, error) {
	return r.commitWithHooksOr(ctx, w, d, r.signedCommitInStore)
}

func (r *Repo) commitWithHooksOr(ctx context.Context, w task.Workspace, d draft, plain func(context.Context, draft) (string, error)) (string, error) {
	hooks, err := r.hooksDir(ctx)
	if err != nil {
		return "", err
	}
	hooked, err := r.hasHook(ctx, hooks, commitEvents...)
	if err != nil {
		return "", err
	}
	if hooked {
		return r.commitWithHooks(ctx, w, hooks, d)
	}
	// With no hook to look at the files, nothing needs to be checked out.
	return plain(ctx, d)
}

// signedCommit is userCommit without the hooks.
func (r *Repo) signedCommit(ctx context.Context, d draft) (string, error) {
	commit, err := r.signedCommitInStore(ctx, d)
	if err != nil {
		return "", err
	}
	return commit, r.admit(ctx, commit)
}

func (r *Repo) signsCommits(ctx context.Context) (bool, error) {
	sign, err := r.main.lookup(ctx, "config", "--type=bool", "commit.gpgSign")
	return sign == "true", err
}

func (r *Repo) signedCommitInStore(ctx context.Context, d draft) (string, error) {
	signs, err := r.signsCommits(ctx)
	if err != nil {
		return "", err
	}
	signing := "--no-gpg-sign"
	if signs {
		signing = "--gpg-sign"
	}
	args := []string{"commit-tree", signing, "-p", d.parent}
	if d.joins != "" {
		args = append(args, "-p", d.joins)
	}
	commit, err := r.main.withEnv(d.author...).withInput(d.message).text(ctx, append(args, d.tree)...)
	if err != nil {
		return "", cmp.Or(checkIdentity(ctx, r.main), explain(err, "Git could not make or sign the commit, so nothing was changed:"))
	}
	r.noteTree(commit, d.tree)
	return commit, nil
}
