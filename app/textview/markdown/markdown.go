// Package markdown turns GitHub-flavoured Markdown into rows of the text view,
// and loses none of it: HTML stays text, and an image stays its description and
// address.
package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"drover/app/textview"
	"drover/app/textview/syntax"
	"drover/app/theme"
)

const (
	// Parsing is quadratic for some input, so a longer text is shown as it is.
	maxSource = 128 << 10
	blockGap  = 8
	maxIndent = 240
)

var parser = goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()

// Rows renders source. It is slow enough to belong off the UI goroutine.
func Rows(source string) []textview.Row {
	if len(source) > maxSource {
		return textview.Row{Wrap: true}.Lines(source, textview.Style{})
	}
	w := writer{source: []byte(textview.Plain(source))}
	w.children(parser.Parse(text.NewReader(w.source)), place{})
	return w.rows
}

type writer struct {
	source []byte
	rows   []textview.Row
	// gap and marker wait for the next row.
	gap    float32
	marker string
}

// place is what a block inherits from those around it.
type place struct {
	indent float32
	rails  []float32
	style  textview.Style
	tight  bool
}

func (p place) indented(by float32) place {
	p.indent = min(p.indent+by, maxIndent)
	return p
}

func (w *writer) add(r textview.Row, at place) {
	r.Wrap = true
	r.Rails = at.rails
	r.Marker = w.marker
	if r.Card == nil {
		r.Indent = at.indent
	}
	r.Above = max(r.Above, w.gap)
	w.gap = 0
	w.marker = ""
	if r.Columns != nil {
		w.rows = append(w.rows, r)
		return
	}
	w.rows = append(w.rows, r.Chunks()...)
}

// flushMarker gives a waiting marker a row of its own.
func (w *writer) flushMarker(at place) {
	if w.marker != "" {
		w.add(textview.Row{}, at)
	}
}

func (w *writer) children(parent ast.Node, at place) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n != parent.FirstChild() {
			w.gap = max(w.gap, at.gap())
		}
		w.block(n, at)
	}
}

func (p place) gap() float32 {
	if p.tight {
		return 2
	}
	return blockGap
}

func (w *writer) block(node ast.Node, at place) {
	switch n := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		w.paragraph(n, at)
	case *ast.Heading:
		at.style.Bold = true
		switch n.Level {
		case 1:
			at.style.Size = textview.Title
		case 2:
			at.style.Size = textview.Large
		}
		w.gap *= 2
		w.paragraph(n, at)
	case *ast.ThematicBreak:
		w.add(textview.Row{Rule: true}, at)
	case *ast.Blockquote:
		w.flushMarker(at)
		if at.indent < maxIndent {
			at.rails = append(slices.Clone(at.rails), at.indent)
		}
		at.style.Color = theme.Dim
		at.tight = false
		w.children(n, at.indented(16))
	case *ast.List:
		w.list(n, at)
	case *ast.FencedCodeBlock:
		var info string
		if n.Info != nil {
			info = string(n.Info.Value(w.source))
		}
		w.code(w.lines(n), info, syntax.Named(string(n.Language(w.source))), at)
	case *ast.CodeBlock:
		w.code(w.lines(n), "", syntax.Language{}, at)
	case *extast.Table:
		w.table(n, at)
	case *ast.LinkReferenceDefinition:
		at.style.Color = theme.Dim
		w.verbatim([]string{"[" + string(n.Label) + "]: " + string(n.Destination) + quoted(n.Title)}, at)
	case *ast.HTMLBlock:
		lines := w.lines(n)
		if n.HasClosure() {
			lines = append(lines, string(n.ClosureLine.Value(w.source)))
		}
		w.verbatim(lines, at)
	}
}

func (w *writer) lines(n ast.Node) []string {
	lines := make([]string, n.Lines().Len())
	for i := range lines {
		segment := n.Lines().At(i)
		lines[i] = strings.TrimSuffix(string(segment.Value(w.source)), "\n")
	}
	return lines
}

func (w *writer) verbatim(lines []string, at place) {
	for _, line := range lines {
		for part := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\n") {
			w.add(textview.Row{Spans: []textview.Span{{Text: part, Style: at.style}}}, at)
		}
	}
}

func (w *writer) paragraph(n ast.Node, at place) {
	for _, spans := range inlines(n, w.source, at.style) {
		w.add(textview.Row{Spans: spans}, at)
	}
}

func (w *writer) list(list *ast.List, at place) {
	w.flushMarker(at)
	width := float32(20)
	if list.IsOrdered() {
		width = 16 + 8*float32(len(strconv.Itoa(list.Start+list.ChildCount()-1)))
	}
	at = at.indented(width)
	at.tight = list.IsTight
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if item != list.FirstChild() {
			w.gap = at.gap()
		}
		w.marker = "•"
		if list.IsOrdered() {
			w.marker = strconv.Itoa(number) + "."
		}
		number++
		w.children(item, at)
		w.flushMarker(at)
	}
}

func (w *writer) code(lines []string, info string, language syntax.Language, at place) {
	w.flushMarker(at)
	card := &textview.Card{Fill: theme.Panel, Border: theme.Line, Indent: at.indent}
	if len(w.rows) > 0 {
		w.gap = max(w.gap, blockGap)
	}
	if info != "" {
		w.add(textview.Row{Card: card, Spans: []textview.Span{{Text: info, Style: textview.Style{Color: theme.Dim, Size: textview.Small}}}}, at)
	}
	for _, spans := range language.Colour(lines) {
		w.add(textview.Row{Card: card, Spans: spans}, at)
	}
	w.gap = blockGap
}
