package task

import (
	"cmp"
	"path/filepath"
	"strings"
)

// ProjectName returns what the repository at a path is called. The bare
// repositories shop.git, shop/.bare and shop/.git are all called shop.
func ProjectName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".git")
	if name != "" && name != ".bare" {
		return name
	}
	parent := strings.TrimSuffix(filepath.Base(filepath.Dir(path)), ".git")
	return cmp.Or(strings.Trim(parent, `/\`), filepath.Base(path))
}
