package sandbox

import (
	"path/filepath"
	"slices"
)

// substitute puts a folder in place of another, under the mounts of what they share. It returns the access to it.
func (p *rootPlan) substitute(s Substitute) grant {
	p.mounts = slices.DeleteFunc(p.mounts, func(m mount) bool { return m.path == s.Path })
	added := []mount{{source: s.Source, path: s.Path, folder: true}}
	for _, name := range s.Shared {
		path := filepath.Join(s.Path, name)
		if filepath.Dir(path) == s.Path && !slices.ContainsFunc(p.mounts, func(m mount) bool { return m.path == path }) {
			added = append(added, mount{source: path, path: path, readOnly: true})
		}
	}
	p.mounts = append(p.mounts, added...)
	slices.SortStableFunc(p.mounts, func(a, b mount) int { return comparePaths(a.path, b.path) })
	return grant{s.Path, true, recording}
}
