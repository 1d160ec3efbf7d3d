package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"drover/convoy/task"
)

// layout is where Git finds a repository.
type layout struct {
	path, gitDir, common string
	objectFormat         string
	bare                 bool
}

// knownLayout is what Git said of a plain checkout. It holds while that has the same .git folder and settings.
type knownLayout struct {
	layout
	folder, config fs.FileInfo
}

// layoutOf asks Git only once about a plain checkout, since every step of a task opens its repository.
func (g *Git) layoutOf(ctx context.Context, path string) (layout, error) {
	dotGit := filepath.Join(path, ".git")
	gitDir, _ := os.Lstat(dotGit)
	config, err := os.Lstat(filepath.Join(dotGit, "config"))
	if err != nil || gitDir == nil || !gitDir.IsDir() || realPath(path) != path {
		return g.askLayout(ctx, path)
	}
	g.mu.Lock()
	known, asked := g.layouts[path]
	g.mu.Unlock()
	if asked && os.SameFile(known.folder, gitDir) && os.SameFile(known.config, config) && known.config.ModTime().Equal(config.ModTime()) && exists(filepath.Join(dotGit, "HEAD")) {
		return known.layout, nil
	}
	found, err := g.askLayout(ctx, path)
	if err == nil && found.path == path && found.common == dotGit {
		g.mu.Lock()
		g.layouts[path] = knownLayout{layout: found, folder: gitDir, config: config}
		g.mu.Unlock()
	}
	return found, err
}

func (g *Git) askLayout(ctx context.Context, path string) (layout, error) {
	out, err := g.in(path).text(ctx, "rev-parse", "--path-format=absolute",
		"--show-object-format", "--git-dir", "--git-common-dir", "--show-toplevel")
	facts := strings.Split(out, "\n")
	bare := false
	switch {
	case err != nil && len(facts) == 3:
		// Only the top level is missing: the repository is bare, or path is inside .git.
		facts = append(facts, strings.TrimSuffix(facts[2], "/.git"))
		answer, _ := g.in(path).text(ctx, "rev-parse", "--is-bare-repository")
		bare = answer == "true" || facts[3] == facts[2]
	case err != nil:
		return layout{}, cannotOpen(path, err)
	case len(facts) != 4:
		return layout{}, task.Refuse(task.CodeInvalid, "The path %q has a line break in it. Rename the folder and try again.", path)
	}
	return layout{objectFormat: facts[0], gitDir: realPath(facts[1]), common: realPath(facts[2]), path: realPath(facts[3]), bare: bare}, nil
}
