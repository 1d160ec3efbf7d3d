package textview

import (
	"bytes"
	"cmp"
	"iter"
	"unicode"
	"unicode/utf8"
)

// Matches is the outcome of a search: the selected match is Current of Total,
// counting from 1.
type Matches struct{ Current, Total int }

// Direction says which match a search selects.
type Direction int

// The directions. Each wraps around at the end of the text.
const (
	// Here stays on the selection if it still matches, as typing a query needs.
	Here Direction = iota
	Next
	Previous
)

// Find marks every match of query, ignoring case, then selects and shows one.
// An empty query removes the marks.
func (v *View) Find(query string, direction Direction) Matches {
	v.query = fold(v.query, query)
	from, _ := v.selection.ordered()
	if v.selection.empty() {
		from = position{row: v.top.row}
		if direction == Next {
			direction = Here
		}
	}
	here := match{from, v.beside && v.Len() > from.row && v.row(from.row).Beside != nil && !v.selection.empty()}
	// Matches are counted, not kept: one letter can have millions.
	var first, last, before, after numberedMatch
	for i := 0; i < v.Len() && query != ""; i++ {
		for half, text := range v.texts(i) {
			for offset := range v.matchesIn(text) {
				last = numberedMatch{match{position{i, offset}, half == 1}, last.number + 1}
				if first.number == 0 {
					first = last
				}
				if last.precedes(here) || direction == Next && last.match == here {
					before = last
				} else if after.number == 0 {
					after = last
				}
			}
		}
	}
	if last.number == 0 {
		if query != "" {
			v.selection.anchor = v.selection.head
		}
		v.redraw()
		return Matches{}
	}
	found := cmp.Or(after, first)
	if direction == Previous {
		found = cmp.Or(before, last)
	}
	p := found.position
	v.beside = found.beside
	v.picking = true
	v.selection = selection{p, position{p.row, p.offset + len(v.query)}}
	v.reveal(p)
	return Matches{Current: found.number, Total: last.number}
}

type match struct {
	position
	beside bool
}

// numberedMatch counts from 1, so that its zero value is no match.
type numberedMatch struct {
	match
	number int
}

func (m match) precedes(other match) bool {
	if m.row == other.row && m.beside != other.beside {
		return other.beside
	}
	return m.before(other.position)
}

// matchesIn yields the offsets of the query in text. It allocates nothing, since
// every key that is typed searches every row.
func (v *View) matchesIn(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		v.scratch = fold(v.scratch, text)
		for at := 0; ; at += len(v.query) {
			i := bytes.Index(v.scratch[at:], v.query)
			at += i
			if i < 0 || !yield(at) {
				return
			}
		}
	}
}

// fold returns text in lower case, with every character at its offset. It reuses out.
func fold(out []byte, text string) []byte {
	out = append(out[:0], text...)
	for i, char := range text {
		if 'A' <= char && char <= 'Z' {
			out[i] += 'a' - 'A'
		} else if char >= utf8.RuneSelf {
			if lower := unicode.ToLower(char); lower != char && utf8.RuneLen(lower) == utf8.RuneLen(char) {
				utf8.EncodeRune(out[i:], lower)
			}
		}
	}
	return out
}
