package availability

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// anyVersion stands, in a usual folder, for each version that a manager holds.
const anyVersion = "<version>"

func isVersioned(folder string) bool { return strings.Contains(folder, anyVersion) }

// versions returns a folder once for each installed version: nvm's default
// first, and then the newest.
func versions(folder string) []string {
	parent, rest, versioned := strings.Cut(folder, anyVersion)
	if !versioned {
		return []string{folder}
	}
	entries, _ := os.ReadDir(parent)
	var names []string
	for _, entry := range entries {
		if semver.IsValid(canonical(entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	slices.SortFunc(names, func(a, b string) int { return semver.Compare(canonical(b), canonical(a)) })
	preferred := canonical(nvmDefault(filepath.Join(parent, "..", "..", "alias"))) + "."
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(canonical(name)+".", preferred) }); i > 0 {
		names = slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}
	folders := make([]string, len(names))
	for i, name := range names {
		folders[i] = filepath.Join(parent, name, rest)
	}
	return folders
}

// nvmDefault follows nvm's aliases, which are files: default, lts/*, lts/iron, v20.19.0.
func nvmDefault(aliases string) string {
	name := "default"
	for range 4 {
		next := strings.TrimSpace(firstLine(filepath.Join(aliases, name)))
		if next == "" {
			break
		}
		name = next
	}
	return name
}

func canonical(version string) string { return "v" + strings.TrimPrefix(version, "v") }
