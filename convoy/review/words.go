package review

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"drover/convoy/task"
)

const (
	// In a block of up to searched lines, a removed line looks for its pair among
	// the next few added ones. In a longer one it takes the line opposite, so that a
	// page costs the same wherever it starts.
	searched  = 400
	lookAhead = 8
	// Lines that share less than this are different lines, and marks would be noise.
	leastAlike = 0.5
	// Lines longer than this get no marks.
	longestMarked = 1 << 10
)

// markWords returns a copy of lines[from:to] in which changed lines have their pairs.
func markWords(lines []task.DiffLine, from, to int) []task.DiffLine {
	page := append([]task.DiffLine{}, lines[from:to]...)
	onPage := func(i int) bool { return from <= i && i < to }
	pair := func(removed, added int, e edit) {
		if onPage(removed) {
			page[removed-from].Pair = lines[added].New
			page[removed-from].Words = e.old
		}
		if onPage(added) {
			page[added-from].Pair = lines[removed].Old
			page[added-from].Words = e.new
		}
	}
	at := from
	for at > 0 && at < to && lines[at].Kind != task.LineContext && lines[at].Kind != task.LineHunk {
		at--
	}
	for at < to {
		removed, added, end := task.Block(lines, at)
		at = max(end, at+1)
		if len(removed)+len(added) > searched {
			for i := range min(len(removed), len(added)) {
				if !onPage(removed[i]) && !onPage(added[i]) {
					continue
				}
				if e := compare(lines[removed[i]].Text, lines[added[i]].Text); e.alike >= leastAlike {
					pair(removed[i], added[i], e)
				}
			}
			continue
		}
		for n, r := range removed {
			best := edit{}
			chosen := 0
			for i, a := range added[:min(len(added), lookAhead)] {
				if e := compare(lines[r].Text, lines[a].Text); e.alike > best.alike {
					best = e
					chosen = i
				}
			}
			// The next removed line may have the better claim.
			if best.alike >= leastAlike && (n+1 == len(removed) || compare(lines[removed[n+1]].Text, lines[added[chosen]].Text).alike <= best.alike) {
				pair(r, added[chosen], best)
				added = added[chosen+1:]
			}
		}
	}
	return page
}

// edit is what differs between two lines. alike is the share of their text that does not.
type edit struct {
	old, new []task.Range
	alike    float64
}

func compare(before, after string) (e edit) {
	if len(before) > longestMarked || len(after) > longestMarked {
		return e
	}
	a, aStarts := splitWords(before)
	b, bStarts := splitWords(after)
	changed := 0
	for _, d := range lcs.DiffLines(a, b) {
		gone := task.Range{Start: aStarts[d.Start], End: aStarts[d.End]}
		come := task.Range{Start: bStarts[d.ReplStart], End: bStarts[d.ReplEnd]}
		changed += ink(before[gone.Start:gone.End]) + ink(after[come.Start:come.End])
		e.old = join(e.old, gone, before)
		e.new = join(e.new, come, after)
	}
	e.alike = 1 - float64(changed)/float64(max(ink(before)+ink(after), 1))
	return e
}

// ink counts the bytes that are not white space, so that indentation makes no lines alike.
func ink(text string) int {
	return len(text) - strings.Count(text, " ") - strings.Count(text, "\t") - strings.Count(text, "\r")
}

// join adds a range, as one with the last if only spaces lie between.
func join(ranges []task.Range, r task.Range, text string) []task.Range {
	switch last := len(ranges) - 1; {
	case r.Start == r.End:
	case last >= 0 && ink(text[ranges[last].End:r.Start]) == 0:
		ranges[last].End = r.End
	default:
		ranges = append(ranges, r)
	}
	return ranges
}

// splitWords cuts a line into words, runs of space and single signs. starts has
// one more item, the line's length.
func splitWords(line string) (words []string, starts []int) {
	const sign, space, letter = 0, 1, 2
	starts = make([]int, 0, len(line)/2+2)
	last := sign
	for at, r := range line {
		class := sign
		switch {
		case r > unicode.MaxLatin1 && at > 0 && unicode.IsMark(r):
			continue
		case unicode.IsSpace(r):
			class = space
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			// These are written without spaces, so each character stands alone.
		case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			class = letter
		}
		if class == sign || class != last {
			starts = append(starts, at)
		}
		last = class
	}
	starts = append(starts, len(line))
	words = make([]string, len(starts)-1)
	for i := range words {
		words[i] = line[starts[i]:starts[i+1]]
	}
	return words, starts
}
