package sandbox

import (
	"os"
	"slices"
)

// withRealStandIns is the policy for a system that has no stand-ins.
func (p Policy) withRealStandIns() Policy {
	p.Write = slices.Concat(p.Write, p.StandIns)
	p.StandIns = nil
	return p
}

// isShared reports whether a path lies in a real folder that the process can write.
func (p Policy) isShared(path string) bool {
	for _, folder := range p.Write {
		covered := func(standIn string) bool { return below(folder, standIn) && below(standIn, path) }
		if below(folder, path) && !slices.ContainsFunc(p.StandIns, covered) {
			return true
		}
	}
	return false
}

// standInGrants returns a grant for each stand-in that exists.
func (p Policy) standInGrants() (grants []grant) {
	for _, path := range p.StandIns {
		info, err := os.Stat(path)
		// An earlier run may have left a link there, to have another folder taken for it.
		link, _ := os.Readlink(path)
		if err == nil && (link == "" || !p.isShared(path)) {
			grants = append(grants, grant{resolved(path), info.IsDir(), standingIn})
		}
	}
	return grants
}
