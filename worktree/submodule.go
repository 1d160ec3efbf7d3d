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

// keptSubmodulesFolder is where the repositories of a task's submodules wait while it has no
// worktree. Git keeps them in the worktree's entry, and deletes them with it.
func (r *Repo) keptSubmodulesFolder(id task.ID) string {
	return filepath.Join(r.common, "drover", "modules", string(id))
}

// eraseKeepingSubmodules is erase for a worktree whose submodules may hold commits.
func (r *Repo) eraseKeepingSubmodules(ctx context.Context, id task.ID, s worktreeState) error {
	if modules := filepath.Join(s.gitDir, "modules"); s.gitDir != "" && s.condition != foreign && exists(modules) {
		if err := s.retire(); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(r.keptSubmodulesFolder(id)), 0o755); err != nil {
			return err
		}
		if err := os.Rename(modules, r.keptSubmodulesFolder(id)); err != nil {
			return err
		}
	}
	return r.erase(ctx, s)
}

func (r *Repo) restoreSubmoduleRepos(id task.ID, s worktreeState) error {
	if !exists(r.keptSubmodulesFolder(id)) {
		return nil
	}
	return os.Rename(r.keptSubmodulesFolder(id), filepath.Join(s.gitDir, "modules"))
}

// fillSubmodules checks out the submodules of a new worktree. One that cannot
// be fetched is a warning, since many tasks have no need of it.
func (r *Repo) fillSubmodules(ctx context.Context, s worktreeState, saved *work) error {
	if !exists(filepath.Join(s.path, ".gitmodules")) {
		return nil
	}
	paths, err := r.submodules(ctx, s)
	if err != nil {
		return err
	}
	git := r.inFolderOf(s, s.path).endingOnSilence()
	if s.confined != nil && !exists(filepath.Join(s.gitDir, "modules")) {
		// A first clone needs the user's credentials, and meets no settings of the agent's.
		git = r.git.in(s.path).withoutHooks().endingOnSilence()
	}
	for _, path := range paths {
		if exists(filepath.Join(s.path, path, ".git")) {
			continue // Its repository was kept, and is back.
		}
		// init writes to the config that all worktrees share.
		err := r.locks.admin.do(ctx, func() error { return git.run(ctx, "submodule", "--quiet", "init", "--", ":(literal)"+path) })
		if err == nil {
			err = git.run(ctx, "submodule", "--quiet", "update", "--init", "--recursive", "--", ":(literal)"+path)
		}
		if said, failed := complaint(err); failed {
			saved.warn("The submodule %s could not be filled. Git said:\n%s", path, said)
		} else if err != nil {
			return err
		} else if err := r.trustSubmodule(ctx, s, path); err != nil {
			return err
		}
	}
	return nil
}

// trustSubmodule is trustCheckout for a submodule that has just been filled, and for those inside it.
func (r *Repo) trustSubmodule(ctx context.Context, s worktreeState, path string) error {
	if !exists(filepath.Join(s.path, path, ".git")) {
		return nil
	}
	git := r.innerAt(s, path).git
	if err := r.trustCheckout(ctx, git); err != nil || !exists(filepath.Join(git.dir, ".gitmodules")) {
		return err
	}
	nested, err := gitlinks(ctx, git)
	for _, name := range nested {
		err = errors.Join(err, r.trustSubmodule(ctx, s, path+"/"+name))
	}
	return err
}

// submodules lists the submodules that have a folder in the worktree. A nested
// repository that the agent staged is one too.
func (r *Repo) submodules(ctx context.Context, s worktreeState) ([]string, error) {
	return gitlinks(ctx, r.at(s))
}

// isGitlink reports whether an entry of `ls-files --stage` points to a commit.
func isGitlink(entry string) bool { return strings.HasPrefix(entry, task.ModeSubmodule+" ") }

func gitlinks(ctx context.Context, git caller) (paths []string, err error) {
	entries, err := git.list(ctx, "ls-files", "-z", "--stage")
	for _, entry := range entries {
		if _, path, _ := strings.Cut(entry, "\t"); isGitlink(entry) && exists(filepath.Join(git.dir, path)) {
			paths = append(paths, path)
		}
	}
	// One in conflict has an entry for each side.
	return slices.Compact(paths), err
}

// inner is a repository inside a worktree: a submodule, or one that was cloned
// or started there.
type inner struct{ git caller }

func (r *Repo) innerAt(s worktreeState, path string) inner {
	dir := filepath.Join(s.path, path)
	return r.innerWith(s, dir, filepath.Join(dir, ".git"))
}

func (r *Repo) innerWith(s worktreeState, dir, gitDir string) inner {
	return inner{r.inFolderOf(s, dir).withoutStore().withoutHooks().withEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir)}
}

// edited reports uncommitted changes. A repository that Git cannot read counts
// as edited, since nothing shows that its files are saved.
func (in inner) edited(ctx context.Context) (bool, error) {
	return in.prints(ctx, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
}

// unpushed reports commits that no remote has.
func (in inner) unpushed(ctx context.Context, revisions ...string) (bool, error) {
	return in.prints(ctx, append(append([]string{"rev-list", "--max-count=1"}, revisions...), "--not", "--remotes", "--")...)
}

func (in inner) prints(ctx context.Context, args ...string) (bool, error) {
	out, err := in.git.text(ctx, args...)
	if exitCode(err) != 0 {
		return true, nil
	}
	return out != "", err
}

// submodulesWhere lists the filled submodules that pass a test.
func (r *Repo) submodulesWhere(ctx context.Context, s worktreeState, test func(path string, in inner) (bool, error)) (found []string, err error) {
	paths, err := r.submodules(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if !exists(filepath.Join(s.path, path, ".git")) {
			continue
		}
		if passed, err := test(path, r.innerAt(s, path)); err != nil {
			return nil, err
		} else if passed {
			found = append(found, path)
		}
	}
	return found, nil
}

func (r *Repo) editedSubmodules(ctx context.Context, s worktreeState) ([]string, error) {
	if !exists(filepath.Join(s.path, ".gitmodules")) {
		return nil, nil
	}
	return r.submodulesWhere(ctx, s, func(_ string, in inner) (bool, error) { return in.edited(ctx) })
}

// checkSubmodulesShared refuses a merge that would leave out work in a
// submodule, or point the target at a commit that only this worktree has.
func (r *Repo) checkSubmodulesShared(ctx context.Context, w task.Workspace, s worktreeState) error {
	private, err := r.submodulesWhere(ctx, s, func(path string, in inner) (bool, error) {
		if edited, err := in.edited(ctx); err != nil || edited {
			return edited, err
		}
		before, err := r.main.resolve(ctx, w.BaseCommit+":"+path)
		if err != nil {
			return false, err
		}
		return r.pointsAtUnpushed(ctx, s, path, before)
	})
	if err == nil && private != nil {
		err = refuseFiles(task.CodeWrongState, "A submodule or nested repository has work that exists only in the task's worktree: %s. Commit and push it there, or undo it, then merge again.", private)
	}
	return err
}

// pointsAtUnpushed reports whether a submodule, or one inside it, has moved to a commit that
// no remote has. before is the commit that the base points to, which is not the task's doing.
func (r *Repo) pointsAtUnpushed(ctx context.Context, s worktreeState, path, before string) (bool, error) {
	in := r.innerAt(s, path)
	if now, _ := in.git.resolve(ctx, "HEAD"); now == before {
		return false, nil
	}
	if unpushed, err := in.unpushed(ctx, "HEAD"); err != nil || unpushed {
		return unpushed, err
	}
	nested, err := gitlinks(ctx, in.git)
	if err != nil {
		return false, err
	}
	for _, name := range nested {
		if !filled(s, path+"/"+name) {
			continue
		}
		var was string
		if before != "" {
			was, _ = in.git.resolve(ctx, before+":"+name) // One that was not there is new.
		}
		if unpushed, err := r.pointsAtUnpushed(ctx, s, path+"/"+name, was); err != nil || unpushed {
			return unpushed, err
		}
	}
	return false, nil
}
