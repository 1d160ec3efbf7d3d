package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type access int

const (
	reading access = iota
	locking
	recording
	writing
	// standingIn is writing, to a private folder in the real one's place.
	standingIn
)

// grant is access to something that exists, by a path with no link in it.
type grant struct {
	path   string
	folder bool
	access access
}

// grants resolves a policy against the files as they are now.
func (p Policy) grants() (grants []grant) {
	var hidden []string
	for _, path := range p.Hidden {
		hidden = append(hidden, resolved(path))
	}
	for a, paths := range map[access][]string{reading: p.Read, locking: p.Locks, recording: p.Records, writing: p.Write} {
		for _, path := range paths {
			// An earlier run may have put a link in its place, and it is covered anyway.
			if !filepath.IsAbs(path) || p.isShared(path) {
				continue
			}
			grants = append(grants, around(path, a, hidden)...)
		}
	}
	return append(grants, p.standInGrants()...)
}

// around grants a path, less what is hidden. The kernel knows no exceptions, so a
// folder that holds something hidden is granted entry by entry.
func around(path string, a access, hidden []string) (grants []grant) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	named := resolvedAbove(path)
	info, err := os.Stat(target)
	if err != nil || slices.ContainsFunc(hidden, func(h string) bool { return h == target || below(h, target) && !below(h, named) }) {
		return nil
	}
	if !slices.ContainsFunc(hidden, func(h string) bool { return below(target, h) }) {
		return []grant{{target, info.IsDir(), a}}
	}
	entries, _ := os.ReadDir(target)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			grants = append(grants, around(filepath.Join(target, entry.Name()), a, hidden)...)
		}
	}
	return grants
}

// WithLinks returns a folder and the links at its top, so that what those lead to
// is granted too: people keep their settings in one place, and link them to where
// tools look. It must not be used on a folder that a confined process can write.
func WithLinks(folder string) []string {
	paths := []string{folder}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// resolvedAbove follows the links on the way to a path, but not one at its end.
func resolvedAbove(path string) string {
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// below reports whether inner is inside outer, and is not outer itself.
func below(outer, inner string) bool {
	const slash = string(filepath.Separator)
	outer = filepath.Clean(outer)
	inner = filepath.Clean(inner)
	return outer != inner && strings.HasPrefix(inner, strings.TrimSuffix(outer, slash)+slash)
}

// Holds reports whether inner is outer or lies inside it, once links are followed.
func Holds(outer, inner string) bool {
	return holdsPath(resolved(outer), resolved(inner))
}

// holdsPath is [Holds] for paths that have no links in them.
func holdsPath(outer, inner string) bool { return outer == inner || below(outer, inner) }
