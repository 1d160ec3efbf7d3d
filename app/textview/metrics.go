package textview

import (
	"math"
	"sort"

	"fyne.io/fyne/v2"

	"drover/app/theme"
)

// metrics measures text in the current theme.
type metrics struct {
	body, small, code, large, title, row float32
	fonts                                map[face]font
}

type face struct {
	size  float32
	style fyne.TextStyle
}

type font struct {
	face
	// advance is the width of a digit, and so of any ASCII character in monospace.
	advance, height, baseline float32
}

func newMetrics() *metrics {
	return &metrics{
		body: theme.Size(theme.SizeText), small: theme.Size(theme.SizeSecondary), code: theme.Size(theme.SizeCode),
		large: theme.Scale(15), title: theme.Size(theme.SizeTitle), row: theme.Size(theme.SizeRow),
		fonts: map[face]font{},
	}
}

func (m *metrics) font(s Style) font {
	key := face{size: m.body, style: fyne.TextStyle{Bold: s.Bold, Italic: s.Italic, Monospace: s.Mono}}
	switch {
	case s.Size == Title:
		key.size = m.title
	case s.Size == Large:
		key.size = m.large
	case s.Mono:
		key.size = m.code
	case s.Size == Small:
		key.size = m.small
	}
	f, known := m.fonts[key]
	if !known {
		size, baseline := theme.Measure("0", key.size, key.style)
		f = font{face: key, advance: size.Width, height: size.Height, baseline: baseline}
		m.fonts[key] = f
	}
	return f
}

// line returns the height of a row's lines, and their baseline.
func (m *metrics) line(r *Row) (height, baseline float32) {
	size := m.body
	if len(r.Spans) > 0 {
		size = max(size, m.font(r.Spans[0].Style).size)
	}
	height = round(size * m.row / m.body)
	return height, round(height/2 + size*0.35)
}

func (m *metrics) width(text string, s Style) float32 {
	f := m.font(s)
	if text == "" || s.Mono && isASCII(text) {
		return f.advance * float32(len(text))
	}
	size, _ := theme.Measure(text, f.size, f.style)
	return size.Width
}

// fitting returns how many bytes of text, in whole characters, fit in room.
func (m *metrics) fitting(text string, s Style, room float32) int {
	// No visible character is narrower than two units or needs many bytes, so
	// the search can leave the far end of a long word unmeasured.
	ends := boundaries(text)
	ends = ends[:min(len(ends), max(0, int(room/2))+1)]
	n := sort.Search(len(ends), func(i int) bool { return m.width(text[:ends[i]], s) > room })
	if n == 0 {
		return 0
	}
	return ends[n-1]
}

func round(x float32) float32 { return float32(math.Round(float64(x))) }

func ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }
