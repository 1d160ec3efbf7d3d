package weakened

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/task"
)

const (
	// mostPerFile bounds the findings of one kind in one file.
	mostPerFile = 20
	// mostComparisons bounds the search for tests that were both renamed and edited.
	mostComparisons = 200_000
)

// testFile is a changed file that may hold tests. A side that holds none has an empty outline.
type testFile struct {
	task.FileChange
	old, now *outline
}

func weakenedTests(changes []task.FileChange, files Files) ([]Finding, error) {
	testFiles, err := readTestFiles(changes, files)
	if err != nil {
		return nil, err
	}
	pairTests(testFiles)
	oldSkips := map[*test][]string{}
	for _, f := range testFiles {
		for _, s := range f.old.skips {
			for _, t := range s.tests {
				oldSkips[t] = append(oldSkips[t], s.identity)
			}
		}
	}
	var found []Finding
	for _, f := range testFiles {
		found = append(found, bounded(f.deletions())...)
		found = append(found, bounded(f.newSkips(oldSkips))...)
	}
	return found, nil
}

func readTestFiles(changes []task.FileChange, files Files) ([]*testFile, error) {
	type request struct {
		path string
		into *outline
	}
	var testFiles []*testFile
	var requests []request
	var blobs []string
	for _, c := range changes {
		oldPath := cmp.Or(c.OldPath, c.Path)
		readsOld := strings.HasPrefix(c.OldMode, "100") && mayHoldTests(oldPath)
		readsNew := strings.HasPrefix(c.Mode, "100") && mayHoldTests(c.Path)
		if !readsOld && !readsNew {
			continue
		}
		f := &testFile{c, &outline{}, &outline{}}
		testFiles = append(testFiles, f)
		if readsOld {
			requests = append(requests, request{oldPath, f.old})
			blobs = append(blobs, c.OldBlob)
		}
		if readsNew {
			requests = append(requests, request{c.Path, f.now})
			blobs = append(blobs, c.Blob)
		}
	}
	if len(blobs) == 0 {
		return nil, nil
	}
	err := files.ReadEach(blobs, maxSize+1, func(text string) {
		*requests[0].into = *outlineOf(requests[0].path, text)
		requests = requests[1:]
	})
	return testFiles, err
}

// pairTests gives each test of the old side its partner on the new side, if it has one.
func pairTests(files []*testFile) {
	name := func(t *test) string { return t.name }
	body := func(t *test) string {
		var sum uint64
		for _, word := range t.words {
			sum += word
		}
		return strconv.FormatUint(sum, 16)
	}
	both := func(t *test) string { return name(t) + "\x00" + body(t) }
	var old, now []*test
	for _, f := range files {
		pairBy(f.old.tests, f.now.tests, both)
		pairBy(f.old.tests, f.now.tests, name)
		old = append(old, f.old.tests...)
		if f.isCollected() {
			now = append(now, f.now.tests...)
		}
	}
	pairBy(old, now, both)
	pairBy(old, now, name)
	pairBy(old, now, body)
	isPaired := func(t *test) bool { return t.partner != nil }
	now = slices.DeleteFunc(now, isPaired)
	comparisons := 0
	for _, t := range slices.DeleteFunc(old, isPaired) {
		for _, other := range now {
			comparisons++
			if comparisons > mostComparisons {
				return
			}
			if other.partner == nil && t.isEarlierFormOf(other) {
				t.partner = other
				other.partner = t
				break
			}
		}
	}
}

func pairBy(old, now []*test, key func(*test) string) {
	waiting := map[string][]*test{}
	for _, t := range now {
		if t.partner == nil {
			waiting[key(t)] = append(waiting[key(t)], t)
		}
	}
	for _, t := range old {
		if t.partner != nil {
			continue
		}
		if others := waiting[key(t)]; len(others) > 0 {
			t.partner = others[0]
			others[0].partner = t
			waiting[key(t)] = others[1:]
		}
	}
}

// isEarlierFormOf reports whether a test with another name keeps most of this one's body.
func (t *test) isEarlierFormOf(other *test) bool {
	kept := float64(sharedWords(t.words, other.words)) / float64(max(len(t.words), 1))
	if t.name != "" && strings.HasPrefix(other.name, t.name) {
		return kept >= 0.6
	}
	// Any long test has the few words of a short one.
	room := len(t.words) + len(t.words)/4
	if len(t.words) >= 30 {
		room = 3 * len(t.words)
	}
	return kept >= 0.8 && len(other.words) <= room
}

// sharedWords counts what two sorted lists have in common.
func sharedWords(a, b []uint64) (shared int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			shared++
			a = a[1:]
			b = b[1:]
		}
	}
	return shared
}

// isCollected reports whether a file still has a name and place that test runners look for.
func (f *testFile) isCollected() bool {
	switch {
	case f.OldPath == "":
		return true
	case !mayHoldTests(f.Path):
		return false
	case extensionOf(f.Path) == ".go":
		isHidden := func(file string) bool { return containsAny("/"+file, "/_", "/.") }
		return !isHidden(f.Path) || isHidden(f.OldPath)
	case languages[extensionOf(f.Path)] == rust || strings.Contains(f.Path, "__tests__/"):
		return true
	}
	return hasTestName(f.Path) || !hasTestName(f.OldPath)
}

func (f *testFile) finding(kind task.FlagKind, detail string, identity ...string) Finding {
	return Finding{ID: digest(append(identity, string(kind), f.Path, detail)...), Path: f.Path, Flag: task.Flag{Kind: kind, Detail: detail}}
}

func (f *testFile) deletions() []Finding {
	oldPath := cmp.Or(f.OldPath, f.Path)
	whole := func(detail string, identity ...string) []Finding {
		return []Finding{f.finding(task.FlagTestDeleted, detail, identity...)}
	}
	// Where no test is recognised, the file's name has to be believed.
	isOpaque := len(f.old.tests) == 0 && hasTestName(oldPath) && extensionOf(oldPath) != ".go" && !f.old.isEmpty && !isHelperName(oldPath)
	hadTests := len(f.old.tests) > 0 || isOpaque || len(f.old.assertions) > 0
	lost := slices.DeleteFunc(slices.Clone(f.old.tests), func(t *test) bool { return !t.isLost() })
	switch {
	case f.OldBlob == "":
		return nil
	case (f.old.tooLarge || f.now.tooLarge) && f.OldBlob != f.Blob && (hasTestName(oldPath) || hadTests):
		return whole("A test file changed, and is too large to examine.", f.Blob)
	case !hadTests:
		return nil
	case len(f.old.tests) > 0 && len(lost) == 0 && len(f.now.tests) == 0:
		return nil // All have moved.
	case f.Kind == task.FileDeleted:
		var names []string
		for _, t := range lost {
			names = append(names, t.name)
		}
		return whole("A test file is deleted.", names...)
	case !f.isCollected():
		return whole("A test file has a new name, under which it may not run.")
	case isOpaque && (f.now.isEmpty || !strings.HasPrefix(f.Mode, "100")):
		return whole("A test file is emptied.")
	}
	var found []Finding
	twins := map[string]int{}
	for _, t := range lost {
		twins[t.name]++
		finding := f.finding(task.FlagTestDeleted, "A test is removed.", t.name, strconv.Itoa(twins[t.name]))
		finding.Old = t.line
		found = append(found, finding)
	}
	for _, t := range f.now.tests {
		if t.partner != nil && t.stoppedChecking() {
			finding := f.finding(task.FlagTestDeleted, "A test no longer checks anything.", t.name)
			finding.New = t.line
			found = append(found, finding)
		}
	}
	return append(found, f.lostAssertions()...)
}

// isLost reports whether a test of the old side needs a finding of its own.
func (t *test) isLost() bool {
	switch {
	case t.partner != nil:
		return false
	case t.outer == nil:
		return true
	case t.outer.partner == nil:
		return false
	}
	// A subtest may have become a row of a table.
	name := appendWords(nil, t.name)
	slices.Sort(name)
	return sharedWords(name, t.outer.partner.words) < len(name)
}

// stoppedChecking reports whether a test of the new side has lost its body, or just all its assertions.
func (t *test) stoppedChecking() bool {
	old := t.partner
	return t.isHollow && !old.isHollow || old.asserts && !t.asserts && sharedWords(t.words, old.words) == len(t.words)
}

func isHelperName(file string) bool { return containsAny(path.Base(file), "helper", "util", "setup") }

// lostAssertions is for a file that is one script of assertions, each of which is a test.
func (f *testFile) lostAssertions() []Finding {
	if len(f.now.tests) > 0 || len(f.now.assertions) >= len(f.old.assertions) {
		return nil
	}
	kept := map[string]int{}
	for _, line := range f.now.assertions {
		kept[line.text]++
	}
	var lost []string
	first := 0
	for _, line := range f.old.assertions {
		kept[line.text]--
		if kept[line.text] < 0 {
			lost = append(lost, line.text)
			first = cmp.Or(first, line.number)
		}
	}
	finding := f.finding(task.FlagTestDeleted, "A test script asserts less than it did.", lost...)
	finding.Old = first
	return []Finding{finding}
}

func (f *testFile) newSkips(oldSkips map[*test][]string) []Finding {
	had := map[string]int{}
	for _, s := range f.old.skips {
		had[s.identity]++
	}
	var found []Finding
	for _, s := range f.now.skips {
		var newlySkipped []string
		for _, t := range s.tests {
			if t.partner == nil && s.always && len(s.tests) == 1 || t.partner != nil && !slices.Contains(oldSkips[t.partner], s.identity) {
				newlySkipped = append(newlySkipped, t.name)
			}
		}
		had[s.identity]--
		countsAlone := s.everywhere || s.inScript && f.OldBlob != ""
		if len(newlySkipped) == 0 && (!countsAlone || had[s.identity] >= 0) {
			continue
		}
		// A skip of a whole file stays the same change when the base adds a test to that file.
		if len(s.tests) > 1 {
			newlySkipped = []string{strconv.Itoa(had[s.identity])}
		}
		finding := f.finding(task.FlagTestSkipped, "This line keeps tests from running, or from failing.", append(newlySkipped, s.identity)...)
		if s.line == 0 {
			finding.Detail = "The name of this file limits its tests to one platform."
		}
		finding.New = s.line
		found = append(found, finding)
	}
	for _, t := range f.now.tests {
		if t.partner != nil && (t.isDormant && !t.partner.isDormant || t.partner.isCalled && !t.isCalled) {
			finding := f.finding(task.FlagTestSkipped, "Nothing runs this test any more.", t.name)
			finding.New = t.line
			found = append(found, finding)
		}
	}
	return found
}

// bounded keeps the first findings. The last of those stands for the rest in its ID.
func bounded(found []Finding) []Finding {
	if len(found) <= mostPerFile {
		return found
	}
	var ids []string
	for _, f := range found[mostPerFile-1:] {
		ids = append(ids, f.ID)
	}
	last := &found[mostPerFile-1]
	last.ID = digest(ids...)
	last.Detail += " There are " + strconv.Itoa(len(ids)-1) + " more such changes in this file."
	return found[:mostPerFile]
}
