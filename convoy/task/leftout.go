package task

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// LeftOut lists the files that were written in a worktree but will not land:
// those that Git ignores, very large untracked ones, and nested repositories. What
// Drover copied in, and what the set-up and the checks made, is not among them.
type LeftOut struct {
	// Files counts them all. Entries may name only the first.
	Files   int            `json:"files"`
	Entries []LeftOutEntry `json:"entries"`
}

// LeftOutEntry is one file, or a folder that stands for many.
type LeftOutEntry struct {
	// Path ends in a slash for a folder.
	Path  string `json:"path"`
	Files int    `json:"files"`
	// Repository marks a folder that is a Git repository of its own.
	Repository bool `json:"repository,omitempty"`
}

func (e LeftOutEntry) String() string {
	switch {
	case e.Repository:
		return e.Path + " (a Git repository)"
	case strings.HasSuffix(e.Path, "/"):
		return fmt.Sprintf("%s (%s)", e.Path, Count(e.Files, "file"))
	}
	return e.Path
}

// LargeFile is the size above which an untracked file is left out of the work, and kept as an
// ignored one is. Forges warn of such a file, and Git would hold every version of it.
const LargeFile = 50_000_000

// LargeFilesNote tells the user of such files.
func LargeFilesNote(paths []string) string {
	return fmt.Sprintf("An untracked file of more than %d MB is kept outside Git, and is not merged or pushed: %s. To include it, run `git add` on it in the worktree.",
		LargeFile/1_000_000, Names(paths, 5))
}

// toolOutput names what build tools write by themselves, and can write again.
var toolOutput = []string{
	"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".venv", "venv", ".gradle",
	".next", ".nuxt", ".turbo", ".parcel-cache", ".cache", "target", "dist", "coverage", ".coverage", ".DS_Store",
}

var toolEndings = []string{".log", ".pyc", ".o", ".class", ".tsbuildinfo", ".egg-info"}

// FromATool reports whether the path is one that build tools write.
func (e LeftOutEntry) FromATool() bool {
	isOutput := func(name string) bool {
		return slices.Contains(toolOutput, name) || slices.Contains(toolEndings, path.Ext(name))
	}
	return slices.ContainsFunc(strings.Split(path.Clean(e.Path), "/"), isOutput)
}

// Work returns the paths that may be somebody's work, since no tool is known to write them.
func (l LeftOut) Work() (paths []string) {
	for _, entry := range l.Entries {
		if !entry.FromATool() {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// Names lists the first few entries, for a sentence.
func (l LeftOut) Names(most int) string {
	names := make([]string, len(l.Entries))
	for i, entry := range l.Entries {
		names[i] = entry.String()
	}
	return Names(names, most)
}
