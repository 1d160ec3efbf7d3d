package sandbox

import (
	"runtime"
	"strings"
)

// Substitute shows the folder Source in place of Path, which the policy must let be read. The
// process may keep plain files and folders there, and unlike a temp folder's they outlast it.
type Substitute struct {
	Path, Source string
	// Shared names the entries of the real folder that still show, with the access that the lists give. Source has an empty one of each.
	Shared []string
}

// CanMount reports whether this system heeds [Policy.Sealed], [Policy.StandIns] and [Policy.Substitutes].
func CanMount() bool { return runtime.GOOS == "linux" && Complete() == nil }

const substituteLetter = 'u'

// argument has its parts on lines of their own. Drover opens no repository with a line break in its path.
func (s Substitute) argument() string {
	return string(substituteLetter) + strings.Join(append([]string{s.Path, s.Source}, s.Shared...), "\n")
}

func parseSubstitute(text string) Substitute {
	path, rest, _ := strings.Cut(text, "\n")
	parts := strings.Split(rest, "\n")
	return Substitute{Path: path, Source: parts[0], Shared: parts[1:]}
}
