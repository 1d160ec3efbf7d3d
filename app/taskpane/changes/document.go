package changes

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"drover/app/textview/syntax"
	"drover/convoy/api"
	"drover/convoy/task"
)

// document is one file's diff, arranged for the screen. It never changes once it is loaded.
type document struct {
	shown api.ShownFile
	file  task.ReviewFile
	diff  task.FileDiff
	// withheld says that the diff is folded away, and so was not fetched.
	withheld bool
	// context holds the unchanged lines that were fetched, by their old numbers.
	context  map[int]*task.DiffLine
	pictures []picture
	language syntax.Language

	split   bool
	folded  map[string]bool
	entries []entry
	// digits is the width of a line number.
	digits int
}

// entry is one row of a document: a line, a pair of lines, or a band that stands
// for hidden lines, heads a hunk, or both.
type entry struct {
	// left is the line of the old side and right that of the new. A band has neither.
	left, right *task.DiffLine
	gap         *task.Gap
	// hunk is the one that the entry is in or near.
	hunk int32
	// old and new are the highest numbers so far, hidden lines included.
	old, new      int32
	heads, folded bool
}

func (e entry) line() *task.DiffLine { return cmp.Or(e.right, e.left) }

func (e entry) on(side task.Side) *task.DiffLine {
	if side == task.SideOld {
		return e.left
	}
	return e.right
}

// stretch is some lines of one side, both ends included.
type stretch struct {
	side     task.Side
	from, to int
}

func numberOn(side task.Side, line task.DiffLine) int {
	if side == task.SideOld {
		return line.Old
	}
	return line.New
}

func (s stretch) holds(line task.DiffLine) bool {
	n := numberOn(s.side, line)
	return n > 0 && n >= s.from && n <= s.to
}

// within returns the part of a gap that lies in the stretch.
func (s stretch) within(gap task.Gap) task.Gap {
	first := gap.New
	if s.side == task.SideOld {
		first = gap.Old
	}
	part, _ := gap.First(s.to - first + 1)
	_, part = part.First(s.from - first)
	return part
}

func (d *document) complete() bool {
	_, more := d.diff.Next()
	return !more
}

// hides reports whether some changed lines are not among the entries.
func (d *document) hides() bool {
	return d.withheld || !d.complete() || slices.ContainsFunc(d.entries, func(e entry) bool { return e.folded })
}

func (d *document) gaps() []task.Gap {
	var gaps []task.Gap
	for _, hunk := range d.diff.Hunks {
		gaps = append(gaps, hunk.Above)
	}
	return append(gaps, d.diff.Below)
}

// arrange makes the entries. A hunk that holds one of wanted is never folded.
func (d *document) arrange(wanted []stretch) {
	a := arranger{document: d}
	d.entries = make([]entry, 0, len(d.diff.Lines)+len(d.context)+1)
	for i, hunk := range d.diff.Hunks {
		a.hunk = int32(i)
		lines := d.diff.Lines[hunk.Start+1 : min(hunk.End, len(d.diff.Lines))]
		folded := d.folded[hunk.ID] && !slices.ContainsFunc(wanted, func(s stretch) bool { return slices.ContainsFunc(lines, s.holds) })
		head := entry{heads: true, folded: folded, gap: a.addGap(hunk.Above)}
		if folded {
			for i := range lines {
				a.count(&lines[i])
			}
			lines = nil
		}
		a.add(head)
		a.addLines(lines)
	}
	if d.complete() && !d.diff.Truncated {
		if gap := a.addGap(d.diff.Below); gap != nil {
			a.add(entry{gap: gap})
		}
	}
	d.digits = max(len(strconv.Itoa(int(max(a.old, a.new)))), 3)
}

type arranger struct {
	*document
	hunk, old, new int32
}

func (a *arranger) count(line *task.DiffLine) {
	if line != nil {
		a.old = max(a.old, int32(line.Old))
		a.new = max(a.new, int32(line.New))
	}
}

func (a *arranger) add(e entry) {
	a.count(e.left)
	a.count(e.right)
	e.hunk = a.hunk
	e.old = a.old
	e.new = a.new
	a.entries = append(a.entries, e)
}

// addGap adds the opened lines of a gap, and returns what is still hidden after the last of them.
func (a *arranger) addGap(gap task.Gap) (hidden *task.Gap) {
	for i := range gap.Lines {
		line := a.context[gap.Old+i]
		if line == nil {
			if hidden == nil {
				hidden = &task.Gap{Old: gap.Old + i, New: gap.New + i}
			}
			hidden.Lines++
			a.old = int32(gap.Old + i)
			a.new = int32(gap.New + i)
			continue
		}
		if hidden != nil {
			a.add(entry{gap: hidden})
			hidden = nil
		}
		// Lines above may have come or gone since it was fetched.
		if line.New != gap.New+i {
			line = new(*line)
			line.New = gap.New + i
		}
		a.add(entry{left: line, right: line})
	}
	return hidden
}

func (a *arranger) addLines(lines []task.DiffLine) {
	if a.split {
		at := func(i int) *task.DiffLine {
			if i < 0 {
				return nil
			}
			return &lines[i]
		}
		for _, row := range task.SideBySide(lines) {
			a.add(entry{left: at(row.Left), right: at(row.Right)})
		}
		return
	}
	for i := range lines {
		switch line := &lines[i]; line.Kind {
		case task.LineRemoved:
			a.add(entry{left: line})
		case task.LineContext:
			a.add(entry{left: line, right: line})
		default:
			a.add(entry{right: line})
		}
	}
}

// find returns the entry that shows or hides a line: the last one if the file is
// shorter, and -1 for line 0 or if there are none.
func (d *document) find(side task.Side, line int) int {
	if line == 0 {
		return -1
	}
	return min(len(d.entries)-1, sort.Search(len(d.entries), func(i int) bool {
		if side == task.SideOld {
			return int(d.entries[i].old) >= line
		}
		return int(d.entries[i].new) >= line
	}))
}

// nearest returns the entry closest to start that matches, or else start.
func (d *document) nearest(start int, matches func(i int) bool) int {
	for distance := range max(start+1, len(d.entries)-start) {
		for _, i := range [2]int{start + distance, start - distance} {
			if i >= 0 && i < len(d.entries) && matches(i) {
				return i
			}
		}
	}
	return start
}

// head returns the entry that heads a hunk.
func (d *document) head(hunk int) int {
	i := sort.Search(len(d.entries), func(i int) bool { return int(d.entries[i].hunk) >= hunk })
	return i + slices.IndexFunc(d.entries[i:], func(e entry) bool { return e.heads })
}

// follow returns where entry i of another version of the file is in this one.
func (d *document) follow(was *document, i int) int {
	e := was.entries[i]
	sameOld := was.file.OldBlob == d.file.OldBlob
	switch line := e.line(); {
	case len(d.entries) == 0:
		return -1
	case e.heads:
		if hunk := slices.IndexFunc(d.diff.Hunks, func(h task.Hunk) bool { return h.ID == was.diff.Hunks[e.hunk].ID }); hunk >= 0 {
			return d.head(hunk)
		}
	case line == nil:
	case line.Old > 0 && sameOld:
		return d.find(task.SideOld, line.Old)
	case line.New > 0 && was.file.Blob == d.file.Blob:
		return d.find(task.SideNew, line.New)
	default:
		// One line alone, such as "}", would match all over.
		landmark := was.entries[i:min(i+3, len(was.entries))]
		return d.nearest(max(d.find(task.SideNew, int(e.new)), 0), func(at int) bool {
			return slices.EqualFunc(landmark, d.entries[at:min(at+len(landmark), len(d.entries))], sameText)
		})
	}
	return max(d.find(task.SideOld, int(e.old)), 0)
}

func sameText(a, b entry) bool { return textOf(a.line()) == textOf(b.line()) }

func textOf(line *task.DiffLine) string {
	if line == nil {
		return ""
	}
	return line.Text
}
