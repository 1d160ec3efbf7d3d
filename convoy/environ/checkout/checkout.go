// Package checkout keeps what runs in a worktree off the user's own checkout. A
// check that ran the checkout's code would prove nothing about the task's.
//
// It guards against the ways in which ordinary tools lead back there. It is no
// sandbox: a program that works the path out by itself is not stopped.
package checkout

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Project is one repository of a task.
type Project struct {
	// Worktree is where its code is to come from.
	Worktree string
	// Checkouts are the repository's other folders: the user's, and other tasks' worktrees.
	Checkouts []string
	// Tracks reports whether Git tracks a file or a folder, given from the top with slashes.
	Tracks func(path string) bool
}

// Guard serves one worktree. The paths of its projects have their links resolved.
type Guard struct {
	// Dir is the folder in which the program runs.
	Dir      string
	Projects []Project
	// Home is the user's, which may itself be a checkout.
	Home string
	// StandIns is the folder for the programs and Python environments that stand in for the checkout's.
	StandIns string
}

// reference is a path that leads into a checkout.
type reference struct {
	project Project
	// inner is the path from the checkout's top.
	checkout, inner string
}

func (r reference) path() string { return filepath.Join(r.checkout, r.inner) }

// counterpart returns the same place in the worktree.
func (r reference) counterpart() string { return filepath.Join(r.project.Worktree, r.inner) }

func (r reference) parts() []string { return strings.Split(filepath.ToSlash(r.inner), "/") }

// isDependency reports whether it lies among installed packages, which are not the project's code.
func (r reference) isDependency() bool {
	return slices.ContainsFunc(r.parts(), func(part string) bool { return part == "node_modules" || part == "site-packages" })
}

// buildFolders hold code although Git ignores them.
var buildFolders = []string{"bin", "build", "dist", "lib", "out", "target"}

// isCode tells the project's code from the data, keys and packages that lie beside it.
func (r reference) isCode() bool {
	top := r.parts()[0]
	if r.isDependency() {
		return false
	}
	return r.inner == "." || slices.Contains(buildFolders, top) || r.project.Tracks(filepath.ToSlash(r.inner))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	// EvalSymlinks asks the system about every folder on the way, and most paths here are only guesses.
	if exists(path) {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolve(parent), filepath.Base(path))
}

// inside returns a clean path as seen from a folder that holds it.
func inside(folder, path string) (inner string, ok bool) {
	if folder == "" || len(path) < len(folder) {
		return "", false
	}
	start := path[:len(folder)]
	rest := path[len(folder):]
	// The usual file systems of macOS and Windows ignore letter case.
	if start != folder && (runtime.GOOS == "linux" || !strings.EqualFold(start, folder)) {
		return "", false
	}
	if rest == "" {
		return ".", true
	}
	return strings.CutPrefix(rest, string(filepath.Separator))
}

// locate reports where an absolute path leads into a checkout, as it is written or through links.
func (g Guard) locate(path string) (reference, bool) {
	path = filepath.Clean(path)
	// A link out of a checkout, such as .venv/bin/python, still belongs to it.
	spellings := []string{path, filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))}
	if exists(path) {
		spellings = append(spellings, resolve(path))
	}
	for _, spelling := range spellings {
		if r, ok := g.locateExactly(spelling); ok {
			return r, true
		}
	}
	return reference{}, false
}

func (g Guard) locateExactly(path string) (found reference, ok bool) {
	for _, p := range g.Projects {
		for _, checkout := range p.Checkouts {
			if inner, in := inside(checkout, path); in && len(checkout) > len(found.checkout) {
				found = reference{p, checkout, inner}
			}
		}
	}
	if found.checkout == "" || found.parts()[0] == ".git" {
		return found, false
	}
	own := []string{g.Dir, g.StandIns}
	for _, p := range g.Projects {
		own = append(own, p.Worktree)
	}
	for _, folder := range own {
		if _, in := inside(folder, path); in && len(folder) >= len(found.checkout) {
			return found, false
		}
	}
	if _, holdsHome := inside(found.checkout, resolve(g.Home)); holdsHome {
		// In a repository of dotfiles, all the user's tools lie in the checkout.
		return found, found.inner != "." && found.project.Tracks(filepath.ToSlash(found.inner))
	}
	return found, true
}

// mention is a reference in a text, which it spans from start to end.
type mention struct {
	reference
	start, end int
}

const (
	// delimiters can end a path in a variable, a command or a settings file. A path may also hold them.
	delimiters = " \t:;,=\"'`()[]{}<>|&?#"
	// maxDelimiters is how many of them a path may hold.
	maxDelimiters = 8
)

// pathStart matches what precedes an absolute path, and that path's first character.
var pathStart = func() *regexp.Regexp {
	if runtime.GOOS == "windows" {
		return regexp.MustCompile(`(?:^|\W|-[IL])([A-Za-z]:[\\/])`)
	}
	return regexp.MustCompile(`(?:^|[^\w./~}-]|-[IL])/*(/)`)
}()

// mentions finds the absolute paths in a text that lead into a checkout.
func (g Guard) mentions(text string) (found []mention) {
	done := 0
	for _, match := range pathStart.FindAllStringSubmatchIndex(text, -1) {
		if start := match[2]; start >= done {
			if m, ok := g.mentionAt(text, start, match[3]); ok {
				found = append(found, m)
				done = m.end
			}
		}
	}
	return found
}

// mentionAt reads the path that starts at start. Nothing marks its end, so it is
// the longest that exists, or else the shortest that is in a checkout.
func (g Guard) mentionAt(text string, start, from int) (mention, bool) {
	var ends []int
	for i := from; i <= len(text) && len(ends) <= maxDelimiters; i++ {
		last := i == len(text) || text[i] == '\n' || text[i] == '\r'
		if last || strings.IndexByte(delimiters, text[i]) >= 0 {
			ends = append(ends, i)
		}
		if last {
			break
		}
	}
	for i, end := range slices.Backward(ends) {
		if exists(text[start:end]) {
			ends = ends[i:]
			break
		}
	}
	for _, end := range ends {
		if r, ok := g.locate(text[start:end]); ok {
			return mention{r, start, end}, true
		}
	}
	return mention{}, false
}

// rewrite replaces each path into a checkout by its counterpart in the worktree.
func (g Guard) rewrite(text string) string {
	for _, m := range slices.Backward(g.mentions(text)) {
		mapped := m.counterpart()
		if strings.HasSuffix(text[:m.end], "/") {
			mapped += "/"
		}
		if strings.Contains(text[m.start:m.end], `\\`) {
			// A Windows path in a Python string.
			mapped = strings.ReplaceAll(mapped, `\`, `\\`)
		}
		text = text[:m.start] + mapped + text[m.end:]
	}
	return text
}
