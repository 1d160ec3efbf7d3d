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
}

// Reach returns what a confined process needs here, and makes those of the folders that are missing.
func (p Place) Reach(ctx context.Context) (Reach, error) {
	if p.worktreeState.confined == nil {
		return Reach{}, fmt.Errorf("the worktree %s is not ready for a sandbox", p.worktreeState.path)
	}
	return p.repo.reach(ctx, p.worktreeState)
}

func (r *Repo) reach(ctx context.Context, s worktreeState) (Reach, error) {
	settings, err := r.settingsFiles(ctx)
	if err != nil {
		return Reach{}, err
	}
	reach := Reach{Repo: r.path, Read: append(settings, r.common), Write: []string{s.path}}
	objects := r.objects()
	// Loose objects only: the packs, which hold most of the history, stay out of reach.
	reach.Records = looseFolders(objects)
	// A branch is named prefix/id/title, so its folder is the task's alone.
	if folder := path.Dir(s.confined.Branch); strings.Contains(folder, "/") && !exists(filepath.Join(r.common, "reftable")) {
		reach.Records = append(reach.Records, filepath.Join(r.common, heads, folder), filepath.Join(r.common, "logs", heads, folder))
	}
	like, err := os.Stat(objects)
	if err != nil {
		return reach, err
	}
	for _, folder := range reach.Records {
		if !exists(folder) {
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return reach, err
			}
			// As core.sharedRepository would have it.
			_ = os.Chmod(folder, like.Mode())
		}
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
