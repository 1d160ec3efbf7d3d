package newbatch

import (
	"path/filepath"
	"slices"
	"strings"
)

// MayHoldList reports whether a file's name is that of a kind which lists are saved in.
func MayHoldList(path string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt", ".csv", ".tsv"}, strings.ToLower(filepath.Ext(path)))
}
