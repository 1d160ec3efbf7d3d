package worktree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

// Reach is what a process in a sandbox needs in order to work and commit in one worktree.
type Reach struct {
	// Repo is the repository's path, which is not itself in reach.
	Repo string
	// Read may hold paths that start with ~.
	Read, Write []string
	// Records must get nothing but plain files and folders, since Git writes there from outside too.
	Records []string
	// Sealed stays read-only inside Records. It and Substitutes are used only if [Git.CanMount] says so.
	Sealed      []string
	Substitutes []Substitute
	// Hooks says that the user's hooks run, which may build.
	Hooks bool
}

// Reach returns what a confined process needs here, and makes those of the folders that are missing.
func (p Place) Reach(ctx context.Context) (Reach, error) {
	if p.worktreeState.confined == nil {
		return Reach{}, fmt.Errorf("the worktree %s is not ready for a sandbox", p.worktreeState.path)
	}
	if !p.repo.git.canMount() {
		return p.repo.reach(ctx, p.worktreeState)
	}
	if _, err := p.repo.exchangeRefs(ctx, p.worktreeState); err != nil {
		return Reach{}, err
	}
	return p.repo.privateReach(ctx, p.worktreeState)
}

// reach opens the task's own branch in the repository itself.
func (r *Repo) reach(ctx context.Context, s worktreeState) (Reach, error) {
	reach, err := r.reachWithoutRefs(ctx, s)
	// A branch is named prefix/id/title, so its folder is the task's alone.
	folder := path.Dir(s.confined.Branch)
	if err != nil || !strings.Contains(folder, "/") || r.usesReftable() {
		return reach, err
	}
	own := []string{filepath.Join(r.common, heads, folder), filepath.Join(r.common, "logs", heads, folder)}
	reach.Records = append(reach.Records, own...)
	return reach, makeLike(r.objects(), own)
}

// openLooseObjects opens an object folder, but not its packs, which hold most of the history.
func (g *Git) openLooseObjects(reach *Reach, objects string) error {
	if !g.canMount() {
		loose := looseFolders(objects)
		reach.Records = append(reach.Records, loose...)
		return makeLike(objects, loose)
	}
	// Three mounts are far quicker to make than 256.
	sealed := []string{filepath.Join(objects, "pack"), filepath.Join(objects, "info")}
	reach.Records = append(reach.Records, objects)
	reach.Sealed = append(reach.Sealed, sealed...)
	return makeLike(objects, sealed)
}

// makeLike makes the folders that are missing, with the mode of another, as core.sharedRepository would have it.
func makeLike(model string, folders []string) error {
	like, err := os.Stat(model)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if !exists(folder) {
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return err
			}
			_ = os.Chmod(folder, like.Mode())
		}
	}
	return nil
}

func (r *Repo) reachWithoutRefs(ctx context.Context, s worktreeState) (Reach, error) {
	settings, err := r.settingsFiles(ctx)
	if err != nil {
		return Reach{}, err
	}
	reach := Reach{Repo: r.path, Read: append(settings, r.common), Write: []string{s.path}}
	objects := r.objects()
	if err := r.git.openLooseObjects(&reach, objects); err != nil {
		return reach, err
	}
	reach.Records = append(reach.Records, s.gitDir)
	if lfs := filepath.Join(r.common, "lfs"); exists(lfs) {
		reach.Write = append(reach.Write, lfs)
	}
	for line := range strings.Lines(readLine(objects, "info", "alternates")) {
		reach.Read = append(reach.Read, relativeTo(objects, strings.TrimSpace(line)))
	}
	return reach, nil
}

var namesFile = lazy.Regexp(`^(include\.path|includeif\..*\.path|core\.(excludesfile|attributesfile|hookspath)|commit\.template)$`)

// settingsFiles returns the user's Git settings, and the files and hooks that those name.
func (r *Repo) settingsFiles(ctx context.Context) ([]string, error) {
	if known := r.settings.Load(); known != nil {
		return slices.Clone(*known), nil
	}
	fields, err := r.main.list(ctx, "config", "--list", "--show-origin", "-z")
	if err != nil {
		return nil, err
	}
	var files []string
	for pair := range slices.Chunk(fields, 2) {
		origin, isFile := strings.CutPrefix(pair[0], "file:")
		origin = relativeTo(r.path, origin)
		if isFile {
			files = append(files, origin)
		}
		key, value, _ := strings.Cut(pair[len(pair)-1], "\n")
		switch {
		case !namesFile().MatchString(key):
		case strings.HasPrefix(value, "~/"):
			files = append(files, value)
		case filepath.IsAbs(value) || strings.HasPrefix(key, "include"):
			files = append(files, relativeTo(filepath.Dir(origin), value))
		case key == "core.hookspath" && filepath.IsLocal(value) && path.Clean(value) != ".":
			// Hook managers keep the hooks themselves in the folder above their launchers.
			top, _, _ := strings.Cut(path.Clean(value), "/")
			if info, err := os.Lstat(filepath.Join(r.path, top)); err == nil && info.IsDir() {
				files = append(files, filepath.Join(r.path, top))
			}
			// Their tools are lent from here to a worktree that has had no set-up.
			if packages := r.packagesFolder(filepath.Join(r.path, value)); packages != "" {
				files = append(files, filepath.Join(r.path, packages))
			}
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)
	r.settings.Store(&files)
	return slices.Clone(files), nil
}
