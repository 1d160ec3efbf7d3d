package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
}

// userCommit makes a commit with the user's identity, signing and hooks. It
// moves no branch.
func (r *Repo) userCommit(ctx context.Context, w task.Workspace, d draft) (string, error) {
	hooks, err := r.hooksDir(ctx)
	if err != nil {
		return "", err
	}
	// Newer Git also takes hooks from its configuration.
	configured, err := r.main.lookup(ctx, "config", "--get-regexp", `^hook\..*\.event$`)
	if err != nil {
		return "", err
	}
	if configured != "" || slices.ContainsFunc([]string{"pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit"}, func(hook string) bool {
		return exists(filepath.Join(hooks, hook)) || exists(filepath.Join(hooks, hook+".exe"))
	}) {
		return r.commitWithHooks(ctx, w, hooks, d)
	}
	// With no hook to look at the files, nothing needs to be checked out.
	return r.signedCommit(ctx, d)
}

// signedCommit is userCommit without the hooks.
func (r *Repo) signedCommit(ctx context.Context, d draft) (string, error) {
	if err := checkIdentity(ctx, r.main); err != nil {
		return "", err
	}
	sign, err := r.main.lookup(ctx, "config", "--type=bool", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	signing := "--no-gpg-sign"
	if sign == "true" {
		signing = "--gpg-sign"
	}
	args := []string{"commit-tree", signing, "-p", d.parent}
	if d.joins != "" {
		args = append(args, "-p", d.joins)
	}
	commit, err := r.main.withEnv(d.author...).withInput(d.message).text(ctx, append(args, d.tree)...)
	if err != nil {
		return "", explain(err, "Git could not make or sign the commit, so nothing was changed:")
	}
	return commit, r.admit(ctx, commit)
}

// scratchPath is where a task's merge is committed. It is always the same, so
// that the next Merge or Remove finds what a crash left there.
func scratchPath(w task.Workspace) string { return filepath.Clean(w.Worktree) + ".merge" }

func (r *Repo) eraseScratch(ctx context.Context, w task.Workspace) error {
	if s := r.locate(scratchPath(w)); s.condition == halfMade {
		return r.erase(ctx, s)
	}
	return nil
}

func (r *Repo) commitWithHooks(ctx context.Context, w task.Workspace, hooks string, d draft) (string, error) {
	if err := checkIdentity(ctx, r.main); err != nil {
		return "", err
	}
	if err := r.eraseScratch(ctx, w); err != nil {
		return "", err
	}
	if err := r.admit(ctx, d.tree, d.parent, d.joins); err != nil {
		return "", err
	}
	defer func() { _ = r.eraseScratch(ctx, w) }() // A leftover does not undo the commit.
	s, err := r.register(ctx, scratchPath(w), d.parent)
	if err == nil {
		err = r.confine(&s, w.Confined, "")
	}
	if err == nil {
		err = r.fill(ctx, s, d.tree)
	}
	if err != nil {
		return "", explain(err, "Git could not check the merge out for your commit hooks:")
	}
	if err := r.lendIgnored(ctx, r.locate(w.Worktree), s); err != nil {
		return "", err
	}
	git := r.withUserHooks(s, hooks).alsoWriting(w.Worktree).withoutMaintenance()
	if d.joins != "" {
		if err = s.beginMerge(d.joins); err == nil {
			err = git.run(ctx, "hook", "run", "--ignore-missing", "pre-merge-commit")
		}
	}
	if err == nil {
		err = git.withEnv(d.author...).withInput(d.message).run(ctx, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	}
	if err != nil && w.Confined {
		return "", explain(err, "A commit hook refused the commit, so nothing was changed. It ran in the task's sandbox, so list any folder that it needs in the project's settings, or put this right, and try again:")
	}
	if err != nil {
		return "", explain(err, "A commit hook refused the commit, or it could not be signed, so nothing was changed. Put this right and try again:")
	}
	commit, err := r.head(ctx, s.gitDir)
	if err != nil {
		return "", err
	}
	altered, err := r.changedPaths(ctx, d.tree, commit)
	if err == nil && len(altered) > 0 {
		err = refuseFiles(task.CodeChanged, "A commit hook changed %s, so the commit is not what you reviewed and it was not used. Make the same change in the task's worktree, then try again.", altered)
	}
	if err == nil && w.Confined {
		return r.remake(ctx, commit, d)
	}
	return commit, err
}

// beginMerge makes the next commit a merge, even where a fast-forward would do.
func (s site) beginMerge(other string) error {
	return errors.Join(os.WriteFile(filepath.Join(s.gitDir, "MERGE_HEAD"), []byte(other+"\n"), 0o644),
		os.WriteFile(filepath.Join(s.gitDir, "MERGE_MODE"), []byte("no-ff"), 0o644))
}

// lendIgnored links the task's ignored files into the scratch worktree, because
// hooks often run tools from folders such as node_modules.
func (r *Repo) lendIgnored(ctx context.Context, owner, scratch site) error {
	if owner.condition != sound {
		return nil
	}
	ignored, err := r.ignoredPaths(ctx, owner)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(scratch.path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range ignored {
		// A hook that misses a link that could not be made says so itself.
		_ = root.Symlink(filepath.Join(owner.path, path), strings.TrimSuffix(path, "/"))
	}
	return nil
}
