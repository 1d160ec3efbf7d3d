package textview

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"drover/app/theme"
	"drover/convoy/task"
)

const (
	// Fyne takes seconds and gigabytes over a very long string, so it never sees one.
	maxUnwrapped = 1000
	maxWrapped   = 2 * chunkBytes
	tabWidth     = 4
)

// piece is a stretch of a row in a form that Fyne can draw.
type piece struct {
	text  string
	style Style
	// from and to are byte offsets in the row's own text.
	from, to int
	// standIn says that text is not the row's own, and so cannot be divided.
	standIn bool
	// nextCell marks the tab between two cells of a table.
	nextCell bool
}

// pieces expands tabs, spells out what would be invisible, and cuts a long row.
func (r *Row) pieces() []piece {
	room := maxUnwrapped
	if r.Wrap {
		room = maxWrapped
	}
	var out []piece
	offset := 0
	column := 0
	for _, span := range r.Spans {
		start := 0
		flush := func(end int) {
			if text := span.Text[start:end]; text != "" {
				out = append(out, piece{text: text, style: span.Style, from: offset + start, to: offset + end})
				column += columns(text)
			}
		}
		for i := 0; i < len(span.Text); room-- {
			if room == 0 {
				flush(i)
				end := r.length()
				label := fmt.Sprintf(" … %s not shown; copying includes them", task.Count(end-offset-i, "more byte"))
				return append(out, piece{text: label, style: Style{Color: theme.Warning, Size: Small}, from: offset + i, to: end, standIn: true})
			}
			char, size := utf8.DecodeRuneInString(span.Text[i:])
			if name := task.Spelled(char, span.Text[i:i+size]); name != "" || char == '\t' {
				flush(i)
				p := piece{text: name, style: span.Style, from: offset + i, to: offset + i + size, standIn: true}
				switch {
				case char != '\t':
					p.style.Color = theme.Warning
				case r.Columns != nil:
					p.nextCell = true
				default:
					p.text = strings.Repeat(" ", tabWidth-column%tabWidth)
				}
				out = append(out, p)
				column = column + len(p.text)
				start = i + size
			}
			i += size
		}
		flush(len(span.Text))
		offset += len(span.Text)
	}
	return out
}

func columns(text string) int {
	if isASCII(text) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// cut divides a piece at a byte offset in its text.
func (p piece) cut(at int) (head, tail piece) {
	head = p
	tail = p
	head.text = p.text[:at]
	tail.text = p.text[at:]
	if !p.standIn {
		head.to = p.from + at
		tail.from = p.from + at
	}
	return head, tail
}

// boundaries returns the offset at which each character of text ends.
func boundaries(text string) []int {
	ends := make([]int, 0, len(text))
	rest := text
	state := -1
	for rest != "" {
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		ends = append(ends, len(text)-len(rest))
	}
	return ends
}
