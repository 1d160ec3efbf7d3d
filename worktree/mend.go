package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"drover/convoy/task"
)

// Relink points a sound worktree at its repository again, after that was moved.
func (r *Repo) Relink(ctx context.Context, w task.Workspace) (err error) {
	if s := r.locate(w.Worktree); s.condition == sound {
		_, err = r.mend(ctx, s)
	}
	return err
}

// mend puts right what would break the agent's own Git commands in a sound worktree.
func (r *Repo) mend(ctx context.Context, s worktreeState) (warnings []string, err error) {
	if lock := filepath.Join(s.gitDir, "index.lock"); exists(lock) {
		warnings = append(warnings, "The worktree's index is locked, so the agent cannot stage or commit. If no Git command is running there, delete "+lock+".")
	}
	// The link is wrong after the repository is moved. `git worktree repair`
	// would also rewrite the links of worktrees that are not ours.
	link := filepath.Join(s.path, ".git")
	// git-annex turns the file into a symbolic link, which the links to its contents go through.
	if samePath(relativeTo(s.path, strings.TrimPrefix(readLine(link), "gitdir: ")), s.gitDir) || samePath(link, s.gitDir) {
		return warnings, nil
	}
	if info, err := os.Lstat(link); err == nil && info.IsDir() {
		return nil, task.Refuse(task.CodeWrongState, "The worktree was turned into a repository of its own. Move %s elsewhere and try again.", link)
	}
	if err := r.relinkSubmodules(ctx, s); err != nil {
		return nil, err
	}
	return warnings, writeLink(link, s.gitDir)
}

// relinkSubmodules points each submodule and its repository at each other again.
func (r *Repo) relinkSubmodules(ctx context.Context, s worktreeState) error {
	return filepath.WalkDir(s.path, func(link string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.Name() != ".git" {
			return ctx.Err()
		}
		_, name, isOurs := strings.Cut(readLine(link), "/worktrees/"+filepath.Base(s.gitDir)+"/modules/")
		if !isOurs || !filepath.IsLocal(name) {
			return nil
		}
		gitDir := filepath.Join(s.gitDir, "modules", name)
		if err := r.main.run(ctx, "config", "--file", filepath.Join(gitDir, "config"), "core.worktree", filepath.Dir(link)); err != nil {
			return err
		}
		return writeLink(link, gitDir)
	})
}

// writeLink replaces a .git file, never writing through a symbolic link.
func writeLink(link, gitDir string) error {
	if err := os.RemoveAll(link); err != nil {
		return err
	}
	return os.WriteFile(link, []byte("gitdir: "+filepath.ToSlash(gitDir)+"\n"), 0o644)
}
