// Package reviewpage reads a review in a test, whether it came from the service or through the API.
package reviewpage

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Page is a review, with the way to its diffs.
type Page struct {
	task.Review
	t     testing.TB
	fetch func(api.ShownFile) (task.FileDiff, error)
}

// New returns a page whose diffs come from fetch.
func New(t testing.TB, review task.Review, fetch func(api.ShownFile) (task.FileDiff, error)) Page {
	return Page{Review: review, t: t, fetch: fetch}
}

// Paths lists the files.
func (p Page) Paths() (paths []string) {
	for _, f := range p.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

// File returns a file that has to be listed.
func (p Page) File(path string) task.ReviewFile {
	p.t.Helper()
	require.Contains(p.t, p.Paths(), path)
	return p.Files[slices.Index(p.Paths(), path)]
}

// Shown names a file as this page shows it.
func (p Page) Shown(path string) api.ShownFile { return api.Shown(p.View, p.File(path).FileChange) }

// Diff returns the start of a file's diff.
func (p Page) Diff(path string) task.FileDiff {
	p.t.Helper()
	diff, err := p.fetch(p.Shown(path))
	require.NoError(p.t, err)
	return diff
}

// Edits returns the added and removed lines of a file, with their marks.
func (p Page) Edits(path string) (lines []string) {
	marks := map[task.LineKind]string{task.LineAdded: "+", task.LineRemoved: "-"}
	for _, line := range p.Diff(path).Lines {
		if mark := marks[line.Kind]; mark != "" {
			lines = append(lines, mark+line.Text)
		}
	}
	return lines
}

// Numbered returns the lines 1 to n, with pairs of an old and a new line replaced.
func Numbered(n int, pairs ...string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		line := strconv.Itoa(i)
		for pair := range slices.Chunk(pairs, 2) {
			if pair[0] == line {
				line = pair[1]
			}
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
