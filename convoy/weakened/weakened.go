// Package weakened finds the changes after which passing checks may prove less
// than they did: a change to what a check runs, and deleted or skipped tests.
// It reads files and runs nothing. docs/reference/weakened-checks.md has the rules.
package weakened

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// maxSize is the size of the largest file that is examined.
const maxSize = 2 << 20

// Entry is a file of a tree, as Git describes it. The zero Entry is no file.
type Entry struct{ Mode, Blob string }

// Files gives the contents of both sides of a change. Find calls it only for what it needs.
type Files interface {
	// ListOld returns every file of the old side by its path.
	ListOld() (map[string]Entry, error)
	// Read returns the first limit bytes of a blob.
	Read(blob string, limit int) (string, error)
	// ReadEach is Read for many blobs, which it visits in order.
	ReadEach(blobs []string, limit int, visit func(string)) error
}

// Finding is one weakening change. Path is that of one of the changed files.
type Finding struct {
	task.Flag
	// ID is as in [task.Weakening].
	ID   string
	Path string
}

// Find returns the weakening changes, ordered by path. The checks are shell
// commands that run in the repository's top folder.
func Find(checks []string, changes []task.FileChange, files Files) ([]Finding, error) {
	followed := followChecks(checks, changes, files)
	inChecks, err := changedChecks(followed, changes)
	if err != nil {
		return nil, err
	}
	inTests, err := weakenedTests(changes, files)
	if err != nil {
		return nil, err
	}
	inSettings, err := droppedChecks(changes, files)
	if err != nil {
		return nil, err
	}
	moved, err := movedOutOfReach(followed, changes)
	if err != nil {
		return nil, err
	}
	for _, f := range moved {
		if !slices.ContainsFunc(inTests, func(other Finding) bool { return other.Path == f.Path && other.Kind == f.Kind }) {
			inTests = append(inTests, f)
		}
	}
	inChecks = append(inChecks, inSettings...)
	// A script such as test.sh is both a check and a test. One finding is enough.
	flagged := map[string]bool{}
	for _, f := range inChecks {
		flagged[f.Path] = !isSingleTest(f.Path)
	}
	found := append(inChecks, slices.DeleteFunc(inTests, func(f Finding) bool { return flagged[f.Path] })...)
	slices.SortStableFunc(found, func(a, b Finding) int { return strings.Compare(a.Path, b.Path) })
	return found, nil
}

func digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// set is a set of words.
type set map[string]bool

func setOf(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

func containsAny(text string, pieces ...string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(text, piece) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
