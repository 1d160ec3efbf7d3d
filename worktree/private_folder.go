package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Substitute is a folder that a sandbox shows in place of another.
type Substitute struct {
	Path, Source string
	// Shared names the entries of the real folder that still show. Source has an empty one of each.
	Shared []string
}

// CanMount says whether the runner's sandbox heeds [Reach.Sealed] and [Reach.Substitutes]. Call it before any other method.
func (g *Git) CanMount(can func() bool) { g.mounts = can }

func (g *Git) canMount() bool { return g.mounts != nil && g.mounts() }

// privateReach is reach with the worktree's copy of the refs in place of the repository's.
func (r *Repo) privateReach(ctx context.Context, s worktreeState) (Reach, error) {
	reach, err := r.reachWithoutRefs(ctx, s)
	if err != nil {
		return reach, err
	}
	if err := r.copyConfig(s); err != nil {
		return reach, err
	}
	shared, err := r.makeMountPoints(s, reach.Read)
	reach.Substitutes = []Substitute{{Path: r.common, Source: privateFolder(s.gitDir), Shared: shared}}
	return reach, err
}

// configNote holds the repository's settings as the copy last got them.
func configNote(gitDir string) string {
	return filepath.Join(filepath.Dir(privateFolder(gitDir)), "config")
}

// keepObjects makes Git refuse to prune. The copy lacks the refs that hold the user's stash and the checkpoints.
const keepObjects = "\n[extensions]\n\tpreciousObjects = true\n"

// copyConfig leaves what a confined process has set in its copy, until the repository's own settings change.
func (r *Repo) copyConfig(s worktreeState) error {
	config, err := os.ReadFile(filepath.Join(r.common, "config"))
	if err != nil {
		return err
	}
	given, _ := os.ReadFile(configNote(s.gitDir))
	if slices.Equal(given, config) && strings.Contains(string(readSmall(privateFolder(s.gitDir), "config")), keepObjects) {
		return nil
	}
	if err := writePrivate(s.gitDir, "config", string(config)+keepObjects); err != nil {
		return err
	}
	return writeNote(configNote(s.gitDir), string(config))
}

// makeMountPoints gives the copy an empty entry for each that it shares with the common Git directory, and returns their names.
func (r *Repo) makeMountPoints(s worktreeState, settings []string) (shared []string, err error) {
	entries, err := os.ReadDir(r.common)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(privateFolder(s.gitDir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(r.common, name)
		switch {
		case slices.Contains([]string{"refs", "logs", "reftable", "packed-refs", "config"}, name):
		case entry.Type() == fs.ModeSymlink:
			err = errors.Join(err, copyLink(root, path))
		case entry.IsDir(), name == "HEAD", name == "shallow", slices.Contains(settings, path):
			shared = append(shared, name)
			err = errors.Join(err, makeEmpty(root, name, entry.IsDir()))
		}
	}
	if !exists(filepath.Join(r.common, "shallow")) {
		_ = root.Remove("shallow")
	}
	// Git LFS must not keep a file where only this worktree would find it.
	if !exists(filepath.Join(r.common, "lfs")) {
		err = errors.Join(err, makeEmpty(root, "lfs", false))
	}
	return shared, err
}

// makeEmpty leaves an entry of the right kind alone, since a running sandbox may have a mount on it.
func makeEmpty(root *os.Root, name string, folder bool) error {
	if info, err := root.Lstat(name); err == nil && (folder && info.IsDir() || !folder && info.Mode().IsRegular()) {
		return nil
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	if folder {
		return root.MkdirAll(name, 0o755)
	}
	return root.WriteFile(name, nil, 0o644)
}

func copyLink(root *os.Root, link string) error {
	name := filepath.Base(link)
	target, err := os.Readlink(link)
	if copied, _ := root.Readlink(name); err != nil || copied == target {
		return err
	}
	return errors.Join(root.RemoveAll(name), root.Symlink(target, name))
}

// writePrivate replaces a file of the copy, where a confined process may be at work.
func writePrivate(gitDir, name, content string) error {
	return writeInside(privateFolder(gitDir), name, content)
}

func writeNote(note, content string) error {
	return writeInside(filepath.Dir(note), filepath.Base(note), content)
}

// writeInside replaces a file in one step, and follows no link out of folder.
func writeInside(folder, name, content string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	draft := "draft-" + rand.Text()
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(draft, []byte(content), 0o644)); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		_ = root.RemoveAll(name) // The rename reports what stays.
	}
	return root.Rename(draft, name)
}

// forgetPrivate deletes a worktree's copy of the refs.
func forgetPrivate(gitDir string) error { return RemoveAll(filepath.Dir(privateFolder(gitDir))) }
