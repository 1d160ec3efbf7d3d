package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// This file gives hooks the ignored files that they have in the user's checkout.

// lendToScratch links into a scratch worktree what the task's own has besides
// its tree, since hooks run tools from node_modules, or from a submodule.
func (r *Repo) lendToScratch(ctx context.Context, owner, scratch worktreeState, hooks string) error {
	root, err := os.OpenRoot(scratch.path)
	if err != nil {
		return err
	}
	defer root.Close()
	var paths []string
	if owner.condition == sound {
		ignored, err := r.ignoredPaths(ctx, owner)
		if err != nil {
			return err
		}
		submodules, err := r.submodules(ctx, owner)
		if err != nil {
			return err
		}
		paths = slices.Concat(ignored, submodules)
	}
	// A hook that misses a link that could not be made says so itself.
	for _, name := range paths {
		name = strings.TrimSuffix(name, "/")
		from := filepath.Join(owner.path, name)
		if info, err := os.Lstat(from); err == nil && info.IsDir() {
			linkEntries(from, root, name, func(entry string) bool { return entry != ".git" })
			continue
		}
		_ = root.MkdirAll(path.Dir(name), 0o755)
		_ = lend(from, root, name)
	}
	r.lendPackages(scratch, hooks)
	return nil
}

// linkEntries makes a folder of links. A link to the whole folder would be a
// file to Git, which a pattern such as node_modules/ does not ignore.
func linkEntries(from string, to *os.Root, folder string, wanted func(entry string) bool) {
	_ = to.MkdirAll(folder, 0o755)
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		if wanted(entry.Name()) {
			_ = lend(filepath.Join(from, entry.Name()), to, path.Join(folder, entry.Name()))
		}
	}
}

// packagesFolder returns the checkout's node_modules that is nearest above the hooks, from its top, or "".
func (r *Repo) packagesFolder(hooks string) string {
	folder := slashed(r.path, filepath.Clean(hooks))
	if !filepath.IsLocal(folder) {
		folder = "."
	}
	for ; ; folder = path.Dir(folder) {
		packages := path.Join(folder, "node_modules")
		if info, err := os.Lstat(filepath.Join(r.path, packages)); err == nil && info.IsDir() {
			return packages
		}
		if folder == "." {
			return ""
		}
	}
}

// lendPackages links the checkout's packages into a worktree that has had no set-up. It
// leaves out the package manager's own records. They must be taken back before any check runs.
func (r *Repo) lendPackages(s worktreeState, hooks string) (takeBack func()) {
	packages := r.packagesFolder(hooks)
	root, err := os.OpenRoot(s.path)
	if err != nil {
		return func() {}
	}
	defer root.Close()
	if packages == "" || root.Mkdir(packages, 0o755) != nil {
		return func() {}
	}
	visible := func(entry string) bool { return !strings.HasPrefix(entry, ".") }
	for _, folder := range []string{packages, packages + "/.bin"} {
		linkEntries(filepath.Join(r.path, folder), root, folder, visible)
	}
	return func() { _ = os.RemoveAll(filepath.Join(s.path, packages)) }
}

// launcher is lendPackages for a hook that the agent's own Git runs.
const launcher = `#!/bin/sh
# Drover wrote this. It runs the hook of your checkout, and lends it the
# checkout's packages for that long if this worktree has none.
hook=%s
packages=%s
lent=%s
if [ -d "$packages" ] && mkdir "$lent" 2>/dev/null; then
	trap 'rm -rf "$lent"' EXIT
	trap 'exit 1' HUP INT TERM
	` + lendCommands + `
fi
"$hook" "$@"
`

func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// hookFile is a file that a worktree needs in its own hooks folder.
type hookFile struct {
	content []byte
	mode    fs.FileMode
}

// hookFiles returns, by path, the ignored files of a relative core.hooksPath, such as husky's
// .husky/_. Without them, Git runs no hook for the agent's own commits, and says nothing.
func (r *Repo) hookFiles(ctx context.Context, hooks string) (map[string]hookFile, error) {
	if r.bare || samePath(filepath.Dir(hooks), r.common) {
		return nil, nil
	}
	folder, err := r.main.lookup(ctx, "config", "--type=path", "core.hooksPath")
	if err != nil || !filepath.IsLocal(folder) || path.Clean(folder) == "." {
		return nil, err
	}
	ignored, err := r.main.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(literal)"+folder)
	packages := r.packagesFolder(hooks)
	files := map[string]hookFile{}
	for _, name := range ignored {
		source := filepath.Join(r.path, name)
		info, missing := os.Stat(source)
		file := hookFile{content: readSmall(r.path, name)}
		if missing != nil || file.content == nil {
			continue
		}
		file.mode = info.Mode().Perm()
		// The hooks of a checkout or a merge may install packages, which must not go through links.
		event := path.Base(name)
		if packages != "" && path.Dir(name) == path.Clean(folder) && (event == "pre-push" || slices.Contains(commitEvents, event)) {
			file.content = fmt.Appendf(nil, launcher, shellQuoted(filepath.ToSlash(source)), shellQuoted(filepath.ToSlash(filepath.Join(r.path, packages))), shellQuoted("./"+packages))
		}
		files[name] = file
	}
	return files, err
}

// layHookFiles writes those of the files that a new worktree lacks, and that Git ignores there too.
func (r *Repo) layHookFiles(ctx context.Context, s worktreeState, files map[string]hookFile) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(s.path)
	if err != nil {
		return err
	}
	defer root.Close()
	laid := map[string]bool{}
	for name, file := range files {
		if _, err := root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, file.content, file.mode)); err != nil {
			return err
		}
		laid[name] = true
	}
	ignoredBy, err := r.ignoreFiles(ctx, s, slices.Collect(maps.Keys(laid)))
	for name := range laid {
		if ignoredBy[name] == "" {
			err = errors.Join(err, root.Remove(name))
		}
	}
	return err
}

// withoutHookFiles leaves out of a list the files that the next worktree gets anyway.
func (r *Repo) withoutHookFiles(ctx context.Context, s worktreeState, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	hooks, err := r.hooksDir(ctx)
	if err != nil {
		return nil, err
	}
	files, err := r.hookFiles(ctx, hooks)
	return slices.DeleteFunc(paths, func(name string) bool {
		file, laid := files[name]
		return laid && bytes.Equal(readSmall(s.path, name), file.content)
	}), err
}
