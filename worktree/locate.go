package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Git locks a new worktree with lockReason from its first moment. When the
// worktree is complete, the lock file is renamed to madeFile. So one or the
// other proves that the worktree is Drover's, whenever a crash comes.
const (
	lockReason = "Drover is preparing this worktree"
	lockFile   = "locked"
	madeFile   = "made-by-drover"
)

// condition is what stands at a worktree's path.
type condition int

const (
	absent   condition = iota // no folder, or an empty one
	halfMade                  // ours, and never handed to an agent
	sound
	foreign // not provably ours
)

// worktreeState is what stands at the path of a worktree, which may be nothing.
type worktreeState struct {
	path string
	// gitDir is the worktree's entry in the repository, or "".
	gitDir    string
	condition condition
	// confined is nil unless the worktree is written from a sandbox.
	confined *confinement
}

// locate finds a worktree from the repository's side. The .git file in the
// folder is not believed, because an agent can rewrite it.
func (r *Repo) locate(path string) worktreeState {
	if path == "" {
		return worktreeState{}
	}
	// A link in place of the folder is not followed.
	s := worktreeState{path: filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))}
	s.gitDir = r.entryOf(s.path)
	s.confined = confinementOf(s.gitDir)
	made := s.gitDir != "" && exists(filepath.Join(s.gitDir, madeFile))
	info, err := os.Lstat(s.path)
	switch {
	case err == nil && !info.IsDir(), err != nil && !errors.Is(err, fs.ErrNotExist):
		s.condition = foreign
	case s.gitDir != "" && !made:
		s.condition = foreign
		if readLine(s.gitDir, lockFile) == lockReason {
			s.condition = halfMade
		}
	case err != nil || isEmpty(s.path):
		s.condition = absent
	case made:
		s.condition = sound
	default:
		s.condition = foreign
	}
	return s
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// entries returns the Git directories of the linked worktrees.
func (r *Repo) entries() []string {
	found, _ := os.ReadDir(filepath.Join(r.common, "worktrees"))
	dirs := make([]string, len(found))
	for i, entry := range found {
		dirs[i] = filepath.Join(r.common, "worktrees", entry.Name())
	}
	return dirs
}

func (r *Repo) entryOf(path string) string {
	usual := filepath.Join(r.common, "worktrees", filepath.Base(path))
	if pointsAt(usual, path) {
		return usual
	}
	entries := r.entries()
	if i := slices.IndexFunc(entries, func(dir string) bool { return pointsAt(dir, path) }); i >= 0 {
		return entries[i]
	}
	return ""
}

func pointsAt(gitDir, path string) bool {
	if c := confinementOf(gitDir); c != nil {
		return c.Worktree == path
	}
	link := readLine(gitDir, "gitdir")
	return link != "" && samePath(filepath.Dir(relativeTo(gitDir, link)), path)
}

// relativeTo resolves a path that Git may have written relative to dir.
func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func samePath(a, b string) bool { return a == b || realPath(a) == realPath(b) }

// at runs git in a worktree, whatever its .git and commondir files say.
func (r *Repo) at(s worktreeState) caller {
	git := r.inFolderOf(s, s.path).withoutHooks().withEnv("GIT_COMMON_DIR=" + r.commonOf(s))
	git.options = append(git.options, "--git-dir="+s.gitDir, "--work-tree="+s.path)
	return git
}

// register adds a half-made worktree with no files, at a branch or a commit.
// Only this step takes the lock, so checkouts and hooks run side by side.
func (r *Repo) register(ctx context.Context, path, start string) (worktreeState, error) {
	err := r.locks.admin.do(ctx, func() error {
		r.forgetConfinements()
		// Killed midway, Git can leave an entry that breaks every other worktree command.
		return r.main.run(context.WithoutCancel(ctx), "worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", lockReason, "--", path, start)
	})
	s := r.locate(path)
	if err != nil {
		return s, err
	}
	if s.condition != halfMade {
		err = foreignFolder(path)
		if err != nil {
			return s, err
		}
	}
	return s, copyFilterKeys(r.gitDir, s.gitDir)
}

// fill checks a tree out into a newly registered worktree.
func (r *Repo) fill(ctx context.Context, s worktreeState, tree string) error {
	settings, err := r.filterSettings(ctx, s, tree)
	if err != nil {
		return err
	}
	if err := checkOut(ctx, r.at(s).withConfig("checkout.workers=0").withConfig(settings...), tree); err != nil {
		return err
	}
	return r.trustCheckout(ctx, r.at(s))
}

// checkOut writes each file that is missing, differs from the tree, or was touched since the index saw it.
func checkOut(ctx context.Context, git caller, tree string) error {
	// core.ignoreStat would mark every file as unchanged for good.
	return git.withConfig("core.ignoreStat=false").endingOnSilence().
		run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
}

// endingOnSilence gives up on an HTTP fetch that receives nothing for two
// minutes. One that is only slow may take as long as it needs.
func (c caller) endingOnSilence() caller {
	return c.withConfig("http.lowSpeedLimit=1", "http.lowSpeedTime=120")
}

// erase deletes a worktree of ours, and its own entry only.
func (r *Repo) erase(ctx context.Context, s worktreeState) error {
	if s.condition == foreign || s.gitDir == "" {
		return nil
	}
	if err := s.retire(); err != nil {
		return err
	}
	if err := RemoveAll(s.path); err != nil {
		return err
	}
	return r.locks.admin.do(context.WithoutCancel(ctx), func() error {
		defer r.forgetConfinements()
		// Without this file Git passes over the entry, however much of it remains.
		if err := os.RemoveAll(filepath.Join(s.gitDir, "gitdir")); err != nil {
			return err
		}
		return RemoveAll(s.gitDir)
	})
}

// retire makes a sound worktree half made again. If its deletion stops midway,
// what is left must not pass for the task's work.
func (s *worktreeState) retire() error {
	if s.condition != sound {
		return nil
	}
	if err := os.WriteFile(filepath.Join(s.gitDir, lockFile), []byte(lockReason+"\n"), 0o644); err != nil {
		return err
	}
	s.condition = halfMade
	return os.Remove(filepath.Join(s.gitDir, madeFile))
}

// RemoveAll is os.RemoveAll that also deletes read-only folders, such as Go's module cache.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// unfinished names the Git operation that a checkout is in the middle of, or "".
func unfinished(gitDir string) string {
	for _, sign := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(gitDir, sign.file)) {
			return sign.operation
		}
	}
	return ""
}
