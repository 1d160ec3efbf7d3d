package projectfile

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// IsMisnamed reports whether a file's name looks like an attempt at [Name].
func IsMisnamed(name string) bool {
	if name == Name {
		return false
	}
	// Notepad adds .txt.
	name = strings.TrimSuffix(strings.ToLower(name), ".txt")
	stem := strings.TrimLeft(strings.TrimSuffix(name, path.Ext(name)), "._")
	otherFormat := stem == "drover" && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
	return otherFormat || strings.TrimLeft(name, "._") == Name[1:] || distance(name, Name) <= 1
}

// nearestKey returns the key that is spelled most like an unknown one.
func nearestKey(unknown string) string {
	unknown = strings.ToLower(unknown)
	// The more of the longer word is right, the nearer, or every short key would be near to all.
	wrongShare := func(key string) float64 {
		return float64(distance(unknown, key)) / float64(max(len(unknown), len(key)))
	}
	return slices.MinFunc(keys, func(a, b string) int { return cmp.Compare(wrongShare(a), wrongShare(b)) })
}

// distance counts the bytes to add, remove or change to turn a into b.
func distance(a, b string) int {
	previous := make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		row := []int{i + 1}
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row = append(row, min(change, previous[j+1]+1, row[j]+1))
		}
		previous = row
	}
	return previous[len(b)]
}
