//go:build unix

package proc

import "slices"

// sessionEntry is a process's place among the sessions.
type sessionEntry struct {
	pid, session int32
	// hidden says that the process's environment cannot be read, and so neither can a marker.
	hidden bool
}

// hiddenInSessions returns the hidden processes that share a session with a tree's members, or are in
// the session of its leader, which may be 0. A session is only ever inherited, and outlives the parent.
//
// A session whose own leader is alive and no member is someone else's, such as a terminal's. So is own.
func hiddenInSessions(all []sessionEntry, members []int32, leader, own int32) (found []int32) {
	ours := map[int32]bool{}
	for _, p := range all {
		if slices.Contains(members, p.pid) {
			ours[p.session] = true
		}
	}
	for _, p := range all {
		if !slices.Contains(members, p.pid) {
			delete(ours, p.pid)
		}
	}
	if leader != 0 {
		ours[leader] = true
	}
	delete(ours, own)
	for _, p := range all {
		if p.hidden && ours[p.session] && !slices.Contains(members, p.pid) {
			found = append(found, p.pid)
		}
	}
	return found
}
