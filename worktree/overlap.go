package worktree

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// overlap lists the user's changed, untracked and ignored files that going from
// one tree to the other would overwrite.
func (r *Repo) overlap(ctx context.Context, checkout caller, from, to string) ([]string, error) {
	changed, err := r.changedPaths(ctx, from, to)
	if err != nil {
		return nil, err
	}
	// An index that already holds a merged file is a landing that was cut short.
	pending, err := checkout.list(ctx, "diff-index", "--cached", "-z", "--name-only", to, "--")
	if err != nil {
		return nil, err
	}
	status, err := checkout.list(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	added, err := r.pathsWithStatus(ctx, from, to, "A")
	if err != nil {
		return nil, err
	}
	isChanged := setOf(changed)
	isPending := setOf(pending)
	var files []string
	for _, entry := range status {
		if file := entry[3:]; isChanged[file] && (entry[1] != ' ' || isPending[file]) {
			files = append(files, file)
		}
	}
	// What the merge itself deletes is not in the way, as when a folder becomes a file.
	leaving := setOf(changed)
	for _, file := range added {
		delete(leaving, file)
	}
	for _, file := range added {
		if isPending[file] {
			files = append(files, inTheWay(checkout.dir, file, leaving)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// inTheWay lists the files in dir that stand at, above or below a new file's path.
func inTheWay(dir, file string, leaving map[string]bool) (found []string) {
	for above := path.Dir(file); above != "."; above = path.Dir(above) {
		if info, err := os.Lstat(filepath.Join(dir, above)); err == nil && !info.IsDir() {
			if leaving[above] {
				return nil
			}
			return []string{above}
		}
	}
	_ = filepath.WalkDir(filepath.Join(dir, file), func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		name = slashed(dir, name)
		if !leaving[name] && !renamedInCase(dir, name, leaving) {
			found = append(found, name)
		}
		return nil
	})
	return found
}

// renamedInCase reports whether name exists only because the file system ignores
// letter case, and the file really is one that the merge deletes.
func renamedInCase(dir, name string, leaving map[string]bool) bool {
	for other := range leaving {
		if strings.EqualFold(other, name) {
			a, _ := os.Lstat(filepath.Join(dir, name))
			b, _ := os.Lstat(filepath.Join(dir, other))
			return os.SameFile(a, b)
		}
	}
	return false
}

// slashed returns a path below dir as Git would name it.
func slashed(dir, path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
