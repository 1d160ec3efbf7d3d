// Package blocked finds the paths that a sandbox kept from a command which failed.
//
// Inside the sandbox a closed path looks like a missing one, so the message says little.
// What decides is whether a path that the output names is there outside, and closed inside.
package blocked

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"drover/agents/sandbox"
	"drover/convoy/task"
)

// Finder knows the sandbox that a command ran in.
type Finder struct {
	View sandbox.View
	// Home has no link in it.
	Home string
	// Listed are the folders that the project lists for reading.
	Listed []string
	// MayList reports whether the project's settings would accept a path.
	MayList func(task.Blocked) bool
}

// In returns what the output of a failed command names, and the sandbox would have to allow.
func (f Finder) In(output string) []task.Blocked {
	var found []task.Blocked
	for _, m := range mentionsIn(output, f.Home) {
		need, path := f.judge(m)
		if need == "" {
			continue
		}
		if folder := filepath.Dir(path); need == task.NeedRead && hasFileBeside(found, path) && f.mayOffer(need, folder) {
			path = folder
		}
		if f.mayOffer(need, path) {
			found = add(found, task.Blocked{Need: need, Target: path})
		}
	}
	found = found[:min(len(found), task.MaxBlocks)]
	for i := range found {
		found[i].Target = f.shortened(found[i].Target)
	}
	return found
}

// judge returns what a mention needs, and for which path. The need is "" if the sandbox was not in its way.
func (f Finder) judge(m mention) (task.Need, string) {
	named := existingPart(m.path)
	missing := named != m.path
	path, err := filepath.EvalSymlinks(named)
	if err != nil || f.View.Writes(path) {
		return "", ""
	}
	info, err := os.Stat(path)
	// A socket or a device leads to more than its own contents.
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return "", ""
	}
	folder := path
	if !info.IsDir() {
		folder = filepath.Dir(path)
	}
	// The error code only tells a write from a read.
	readOnly := m.hasCode("EROFS", syscall.EROFS)
	denied := readOnly || m.hasCode("EACCES", syscall.EACCES)

	switch {
	case f.View.Reads(path):
		if denied && slices.ContainsFunc(f.Listed, func(listed string) bool { return sandbox.Holds(listed, path) }) {
			return task.NeedWrite, folder
		}
		return "", ""
	case !missing && readOnly:
		return task.NeedWrite, folder
	case !missing:
		return task.NeedRead, path
	case !sandbox.Holds(f.Home, path) || !info.IsDir():
		// The sandbox has a temp folder of its own, where the command may have made this path.
		return "", ""
	case !f.View.Surrounds(path) && denied:
		return task.NeedWrite, path
	case !f.View.Surrounds(path):
		// A look for a missing file fails just as a write does. Once the folder can be read, a write shows by its code.
		return task.NeedRead, path
	case denied:
		next, _, _ := strings.Cut(strings.TrimPrefix(m.path, named+"/"), "/")
		return task.NeedWrite, filepath.Join(path, next)
	}
	return "", ""
}

// mayOffer leaves out a folder around what is open already, such as ~/.config, and whatever holds sign-ins.
func (f Finder) mayOffer(need task.Need, path string) bool {
	listed := slices.ContainsFunc(f.Listed, func(listed string) bool { return sandbox.Holds(listed, path) })
	if f.View.Surrounds(path) && !listed || f.View.HasSignIns(path) {
		return false
	}
	return f.MayList(task.Blocked{Need: need, Target: path})
}

// hasFileBeside reports whether another path of the same folder is needed too.
func hasFileBeside(found []task.Blocked, path string) bool {
	return slices.ContainsFunc(task.BlockTargets(found), func(other string) bool {
		return other != path && filepath.Dir(other) == filepath.Dir(path)
	})
}

// add keeps only the blocks that no other one covers.
func add(found []task.Blocked, next task.Blocked) []task.Blocked {
	covers := func(outer, inner task.Blocked) bool {
		return sandbox.Holds(outer.Target, inner.Target) && (outer.Need == inner.Need || outer.Need == task.NeedWrite)
	}
	if slices.ContainsFunc(found, func(earlier task.Blocked) bool { return covers(earlier, next) }) {
		return found
	}
	return append(slices.DeleteFunc(found, func(earlier task.Blocked) bool { return covers(next, earlier) }), next)
}

func (f Finder) shortened(path string) string {
	if rest, inHome := strings.CutPrefix(path, f.Home+"/"); inHome {
		return "~/" + rest
	}
	return path
}
