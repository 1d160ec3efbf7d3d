package weakened

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"

	"drover/convoy/task"
)

// fact is one statement, setting or word of what a check runs, in a form that
// comments and layout do not change.
type fact struct {
	text string
	path string
	line int
	// findLine, if set, works the line out. That is too slow to do for every fact.
	findLine func() int
	// harmless says that adding this fact cannot weaken a check.
	harmless bool
	// listed says that text is the path of a member of a list of files. Such a
	// fact may be added, may move, and may go when its file does.
	listed bool
	// mayGo says that removing this fact cannot weaken a check.
	mayGo bool
	// detail, if set, replaces that of the part.
	detail string
}

// part is something that a check runs, such as a script or a make target. The
// two sides are compared part by part.
type part struct {
	// name is the same on both sides.
	name string
	// detail completes a sentence that begins with the check.
	check, detail string
	facts         []fact
}

// followedChecks is the checks with both sides of the change.
type followedChecks struct {
	checks           []string
	oldSide, newSide side
	// before follows the checks on the old side, when that is first needed.
	before func() *walker
}

func followChecks(checks []string, changes []task.FileChange, files Files) followedChecks {
	oldSide, newSide := sidesOf(changes, files)
	return followedChecks{checks, oldSide, newSide, sync.OnceValue(func() *walker { return walk(oldSide, checks, nil) })}
}

// changedChecks follows the checks on both sides, and compares what it finds.
func changedChecks(f followedChecks, changes []task.FileChange) ([]Finding, error) {
	suspect := slices.IndexFunc(changes, mayBePartOfCheck)
	if len(f.checks) == 0 || suspect < 0 {
		return nil, nil
	}
	before := f.before()
	after := walk(f.newSide, f.checks, before)
	c := comparison{after: after, newPaths: map[string]string{}, fallback: cmp.Or(after.lastChanged, before.lastChanged, changes[suspect].Path)}
	for _, change := range changes {
		if change.OldPath != "" {
			c.newPaths[change.OldPath] = change.Path
		}
	}
	var added []*part
	for _, now := range after.parts {
		if old := before.named[now.name]; old != nil {
			c.compare(old.facts, now)
		} else {
			added = append(added, now)
		}
	}
	// If nothing else was found, the new parts were reached in a harmless way, as a new test is.
	if len(c.found) > 0 {
		for _, now := range added {
			if slices.ContainsFunc(now.facts, after.isChangedContent) {
				now.detail = "now runs this, which it did not before"
				c.compare(nil, now)
			}
		}
	}
	if check := cmp.Or(before.gaveUpOn, after.gaveUpOn); check != "" {
		c.found = append(c.found, tooMuchToFollow(check, changes[suspect].Path, changes))
	}
	return c.found, f.oldSide.err
}

// isChangedContent reports whether a fact comes from the inside of a changed file.
func (w *walker) isChangedContent(f fact) bool {
	return w.isChanged(f.path) && (f.line > 0 || f.findLine != nil || w.unreadable[f.path])
}

func mayBePartOfCheck(c task.FileChange) bool {
	isPlain := func(file, mode string) bool {
		extension := extensionOf(file)
		return mode == "" || mode == "100644" && (compiledExtensions[extension] && !namedAsProgramOfCheck(file) || contentExtensions[extension])
	}
	return !isPlain(c.Path, c.Mode) || !isPlain(cmp.Or(c.OldPath, c.Path), c.OldMode)
}

func tooMuchToFollow(check, file string, changes []task.FileChange) Finding {
	var contents []string
	for _, c := range changes {
		if mayBePartOfCheck(c) {
			contents = append(contents, c.Path, c.Mode, c.Blob)
		}
	}
	detail := sentence(check, "runs too much to follow, so this change may be part of it")
	return Finding{ID: digest(contents...), Path: file, Flag: task.Flag{Kind: task.FlagCheckChanged, Detail: detail}}
}

func sentence(check, detail string) string {
	return "The check " + task.Execution{Command: check}.Name() + " " + detail + "."
}

type comparison struct {
	after *walker
	// newPaths has the new path of each renamed file, which is the one that a review lists.
	newPaths map[string]string
	// fallback is blamed for a difference in files that did not change themselves.
	fallback string
	found    []Finding
	// wholeFiles have a finding about the file itself, which explains any other.
	wholeFiles []string
}

func (c *comparison) compare(old []fact, now *part) {
	old, oldList := splitListed(old)
	facts, newList := splitListed(now.facts)
	var removed, added []fact
	var identity []string
	if !differsHarmlessly(old, facts) {
		removed, added, identity = difference(old, facts)
	}
	for _, file := range slices.Sorted(maps.Keys(oldList)) {
		if _, kept := newList[file]; !kept && c.after.hasSource(file) {
			removed = append(removed, oldList[file])
			identity = append(identity, file)
		}
	}
	if identity == nil {
		return
	}
	at, isNew := c.blame(removed, added)
	finding := Finding{Path: cmp.Or(c.newPaths[at.path], at.path)}
	finding.ID = digest(append(identity, finding.Path, now.detail)...)
	finding.Kind = task.FlagCheckChanged
	finding.Detail = sentence(now.check, cmp.Or(at.detail, now.detail))
	if at.findLine != nil {
		at.line = at.findLine()
	}
	if isNew {
		finding.New = at.line
	} else {
		finding.Old = at.line
	}
	if slices.Contains(c.wholeFiles, finding.Path) && c.after.isUnusable(at.path) {
		return
	}
	if at.detail != "" {
		c.wholeFiles = append(c.wholeFiles, finding.Path)
	}
	if !slices.Contains(c.found, finding) {
		c.found = append(c.found, finding)
	}
}

// blame returns the first differing fact that is in a changed file.
func (c *comparison) blame(removed, added []fact) (at fact, isNew bool) {
	for _, f := range added {
		if c.after.isChanged(f.path) && !f.harmless {
			return f, true
		}
	}
	for _, f := range removed {
		if c.after.isChanged(f.path) {
			return f, false
		}
	}
	return fact{path: c.fallback}, true
}

func splitListed(facts []fact) (others []fact, listed map[string]fact) {
	listed = map[string]fact{}
	for _, f := range facts {
		if f.listed {
			listed[f.text] = f
		} else {
			others = append(others, f)
		}
	}
	return others, listed
}

func differsHarmlessly(old, now []fact) bool {
	for len(old) > 0 || len(now) > 0 {
		switch {
		case len(old) > 0 && len(now) > 0 && old[0].text == now[0].text:
			old = old[1:]
			now = now[1:]
		case len(now) > 0 && now[0].harmless:
			now = now[1:]
		case len(old) > 0 && old[0].mayGo:
			old = old[1:]
		default:
			return false
		}
	}
	return true
}

// difference returns the facts that only one side has, and what identifies the
// change. The identity pairs each fact with the one before it, so that moving
// an `exit 0` is another change, while an edit elsewhere in the part is not.
func difference(old, now []fact) (removed, added []fact, identity []string) {
	pairs := map[string]int{}
	count := func(facts []fact, step int) {
		previous := ""
		for _, f := range facts {
			pairs[previous+"\x00"+f.text] += step
			previous = f.text
		}
	}
	count(old, -1)
	count(now, 1)
	identity = []string{}
	for _, pair := range slices.Sorted(maps.Keys(pairs)) {
		if pairs[pair] != 0 {
			identity = append(identity, pair, strconv.Itoa(pairs[pair]))
		}
	}
	for len(old) > 0 && len(now) > 0 && old[0].text == now[0].text {
		old = old[1:]
		now = now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1].text == now[len(now)-1].text {
		old = old[:len(old)-1]
		now = now[:len(now)-1]
	}
	return old, now, identity
}
