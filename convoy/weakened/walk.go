package weakened

import (
	"maps"
	"path"
	"strings"

	"drover/convoy/task"
)

// The bounds of a walk. Past one, the change is a finding.
const (
	mostSteps = 50_000
	mostFiles = 2000
	mostDepth = 64
	// longestValue bounds a variable, which could double on each line.
	longestValue = 64 << 10
)

// top stands for the repository's top folder in the value of $PWD and the like.
const top = "/<top>"

// walker follows the checks on one side, and collects their parts.
type walker struct {
	side
	// earlier is the walk of the old side, if this one is of the new side.
	earlier *walker
	check   string

	parts []*part
	named map[string]*part
	seen  set
	// isScript says of each file that was run whether it is a check's own script.
	isScript map[string]bool
	// mentioned are the variables that shell commands read.
	mentioned  set
	makefiles  []*makefile
	unreadable set
	parsed     map[string]settings
	// settingsFiles are the changed files that each tool may read.
	settingsFiles map[*tool][]string
	// commands are all that were followed, with the places that each names.
	commands []command
	// lastChanged is the changed file that was last looked for.
	lastChanged string

	steps, depth int
	gaveUpOn     string
}

func walk(s side, checks []string, earlier *walker) *walker {
	w := &walker{side: s, earlier: earlier, named: map[string]*part{}, seen: set{}, isScript: map[string]bool{}, mentioned: set{}, unreadable: set{}, parsed: map[string]settings{}, settingsFiles: map[*tool][]string{}}
	for _, check := range checks {
		w.check = check
		w.runShell(task.CleanText(check), newShell("."))
		for _, m := range w.makefiles {
			w.recordExports(m)
		}
	}
	return w
}

// record notes a part. One with no facts is noted too, so that its arrival is a change.
func (w *walker) record(name, detail string, facts []fact) {
	if w.named[name] == nil {
		w.named[name] = &part{name: name, check: w.check, detail: detail, facts: facts}
		w.parts = append(w.parts, w.named[name])
	}
}

// firstVisit reports whether this is the first call with these words.
func (w *walker) firstVisit(words ...string) bool {
	key := strings.Join(words, "\x00")
	first := !w.seen[key]
	w.seen[key] = true
	return first
}

// step counts a unit of work, and reports whether the walk is within its bounds.
func (w *walker) step() bool {
	w.steps++
	if w.gaveUpOn == "" && (w.steps > mostSteps || w.depth > mostDepth || len(w.contents) > mostFiles) {
		w.gaveUpOn = w.check
	}
	return w.gaveUpOn == "" && w.err == nil
}

// document is a file that a check uses.
type document struct{ path, text string }

// open reads a file through any links. It reports false if there is nothing to examine.
func (w *walker) open(file string) (document, bool) {
	target, way := w.resolve(file)
	w.record("way to "+file, "", way)
	if w.isChanged(target) {
		w.lastChanged = target
	}
	entry := w.entry(target)
	w.record("readable "+target, "", nil)
	if !strings.HasPrefix(entry.Mode, "100") {
		return document{path: target}, false
	}
	text := w.blob(entry.Blob)
	if len(text) > maxSize {
		w.cannotRead(target, "uses this file, which is too large to examine")
		return document{path: target}, false
	}
	return document{target, task.CleanText(text)}, true
}

// openFirst opens the first of some files that exists in a folder.
func (w *walker) openFirst(dir string, names ...string) (document, bool) {
	for _, name := range names {
		if doc, ok := w.open(path.Join(dir, name)); ok || w.unreadable[doc.path] {
			return doc, ok
		}
	}
	return document{}, false
}

// openNearest is openFirst in a folder, or else in the nearest one above it.
func (w *walker) openNearest(dir string, names ...string) (document, bool) {
	for {
		doc, ok := w.openFirst(dir, names...)
		if doc.path != "" || dir == "." || dir == "/" {
			return doc, ok
		}
		dir = path.Dir(dir)
	}
}

// cannotRead makes any change to an opened file a finding.
func (w *walker) cannotRead(file, detail string) {
	w.unreadable[file] = true
	w.named["readable "+file].facts = []fact{{path: file, text: w.entry(file).Blob, detail: detail}}
}

func (w *walker) cannotParse(file string) {
	w.cannotRead(file, "uses this file, which changed and cannot be parsed")
}

// isUnusable reports whether a file is missing, a link or unreadable.
func (w *walker) isUnusable(file string) bool {
	return w.unreadable[file] || !strings.HasPrefix(w.entry(file).Mode, "100")
}

// hasSource reports whether a file exists, or the source that it is built from.
func (w *walker) hasSource(file string) bool {
	stem := strings.TrimSuffix(file, ".o")
	for _, extension := range []string{"", ".c", ".cc", ".cpp"} {
		if w.entry(stem+extension).Mode != "" {
			return true
		}
	}
	return false
}

// shell is the state in which a command runs.
type shell struct {
	dir       string
	variables map[string]string
	// captured says that another command reads the output.
	captured bool
}

func newShell(dir string) *shell { return &shell{dir: dir, variables: map[string]string{}} }

func (s *shell) child() *shell {
	return &shell{dir: s.dir, variables: maps.Clone(s.variables), captured: s.captured}
}

// in returns a child that is in another folder.
func (s *shell) in(dir string) *shell {
	child := s.child()
	child.dir = s.locate(dir)
	return child
}

// locate returns a path from the top folder. A path that began with an unknown
// variable, and so begins with a slash, is taken to start there too.
func (s *shell) locate(file string) string {
	if path.IsAbs(file) {
		return path.Join(".", strings.TrimPrefix(file, top))
	}
	return path.Join(s.dir, file)
}
