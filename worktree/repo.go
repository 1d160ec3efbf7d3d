package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"drover/convoy/task"
)

// Repo is an open repository. It holds no file open and needs no closing.
type Repo struct {
	git    *Git
	main   caller // runs in path
	path   string
	gitDir string // of the checkout at path
	common string // shared by all worktrees
	// bare says that path has no checkout, even if it is the folder above a .git.
	bare bool
	// plainRefs says that go-git understands how refs are stored.
	plainRefs bool
	locks     *repoLocks
	store     *store
	// settings keeps the answer of settingsFiles.
	settings atomic.Pointer[[]string]
}

// Path returns the top of the checkout, or the folder of a bare repository,
// with symbolic links resolved.
func (r *Repo) Path() string { return r.path }

// Open opens the repository that holds the folder at path.
func (g *Git) Open(ctx context.Context, path string) (*Repo, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, missingFolder(path)
	} else if !info.IsDir() {
		return nil, task.Refuse(task.CodeInvalid, "%s is a file. Choose the folder of a Git repository.", path)
	}
	if err := g.checkVersion(ctx, path); err != nil {
		return nil, err
	}
	found, err := g.layoutOf(ctx, path)
	if err != nil {
		return nil, err
	}
	r := &Repo{git: g, gitDir: found.gitDir, common: found.common, path: found.path, bare: found.bare}
	r.store = g.storeOf(r.common)
	r.main = g.in(r.path).withStore(r.store, r.objects())
	r.locks = g.locksOf(r.common)
	r.plainRefs = found.objectFormat == "sha1" && !exists(filepath.Join(r.common, "reftable"))

	// HEAD may be an unborn branch while others have commits.
	commit, err := r.head(ctx, r.gitDir)
	if err != nil {
		return nil, err
	}
	if commit == "" {
		commit, err = r.main.text(ctx, "rev-list", "--max-count=1", "--branches", "--remotes")
		if err != nil {
			return nil, err
		}
	}
	if commit == "" {
		return nil, task.Refuse(task.CodeInvalid, "The repository at %s has no commits yet. Make a first commit, so that tasks have something to start from.", r.path)
	}
	return r, nil
}

func cannotOpen(path string, err error) error {
	said, _ := complaint(err)
	switch {
	case strings.Contains(said, "dubious ownership"):
		return task.Refuse(task.CodeInvalid, "Git does not trust the repository at %s, because another user owns it. If you trust it, add it with `git config --global --add safe.directory` and its path.", path)
	case strings.Contains(said, "not a git repository"):
		return task.Refuse(task.CodeInvalid, "%s is not a Git repository. Choose another folder, or run `git init` there and make a first commit.", path)
	}
	return explain(err, "Git cannot open the repository at "+path+":")
}

// checkVersion refuses a Git that lacks `merge-tree --write-tree`.
func (g *Git) checkVersion(ctx context.Context, dir string) error {
	if g.versionOK.Load() {
		return nil
	}
	out, err := g.in(dir).text(ctx, "version")
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var major, minor int
	if err == nil {
		_, err = fmt.Sscanf(out, "git version %d.%d", &major, &minor)
	}
	if err != nil {
		return task.Refuse(task.CodeInvalid, "Drover could not run Git (%v). Install Git 2.38 or newer, and make sure that it is on PATH.", err)
	}
	if major < 2 || major == 2 && minor < 38 {
		return task.Refuse(task.CodeInvalid, "Drover needs Git 2.38 or newer, and found %d.%d. Update Git and try again.", major, minor)
	}
	g.versionOK.Store(true)
	return nil
}

// Init makes a repository on main at dir, whose one commit holds files. If dir
// already is a repository with a commit, it is opened as it is.
func (g *Git) Init(ctx context.Context, dir string, files fs.FS) (*Repo, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if err := g.checkVersion(ctx, dir); err != nil {
		return nil, err
	}
	gitDir := filepath.Join(realPath(dir), ".git")
	err := g.locksOf(gitDir).admin.do(ctx, func() error {
		git := g.in(dir).withoutHooks()
		if err := git.run(ctx, "init", "--quiet", "--template=", "--initial-branch=main"); err != nil {
			return err
		}
		if head, err := git.resolve(ctx, "HEAD"); err != nil || head != "" {
			return err
		}
		return firstCommit(ctx, git, files)
	})
	if err != nil {
		return nil, err
	}
	return g.Open(ctx, dir)
}

func firstCommit(ctx context.Context, git caller, files fs.FS) error {
	// Unlike os.CopyFS, this can finish a copy that a crash cut short.
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(git.dir, name), 0o755)
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(git.dir, name), data, 0o644)
	})
	if err != nil {
		return err
	}
	steps := [][]string{{"config", "commit.gpgSign", "false"}}
	if checkIdentity(ctx, git) != nil {
		steps = append(steps, []string{"config", "user.name", ownName}, []string{"config", "user.email", ownEmail})
	}
	steps = append(steps, []string{"add", "--all", "--force"}, []string{"commit", "--quiet", "--allow-empty", "--message=Start the sample project"})
	for _, step := range steps {
		if err := git.withConfig("core.safecrlf=false").run(ctx, step...); err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// realPath resolves symbolic links in as much of path as exists.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// readLine returns one of Git's one-line files, or "" if it cannot be read.
func readLine(path ...string) string {
	// Reading a pipe that stands in its place would never end.
	if info, err := os.Stat(filepath.Join(path...)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimRight(string(data), "\r\n")
}
