package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"drover/app/textview"
	"drover/app/theme"
)

// inlines returns the lines of a paragraph. A line break in the source is kept,
// as it is in a chat.
func inlines(parent ast.Node, source []byte, style textview.Style) [][]textview.Span {
	w := inlineWriter{source: source, lines: make([][]textview.Span, 1)}
	w.children(parent, style)
	return w.lines
}

type inlineWriter struct {
	source []byte
	lines  [][]textview.Span
}

func (w *inlineWriter) write(text string, style textview.Style) {
	for i, part := range strings.Split(text, "\n") {
		if i > 0 {
			w.lines = append(w.lines, nil)
		}
		if line := &w.lines[len(w.lines)-1]; part != "" {
			*line = append(*line, textview.Span{Text: part, Style: style})
		}
	}
}

func (w *inlineWriter) children(parent ast.Node, style textview.Style) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		w.inline(n, style)
	}
}

func (w *inlineWriter) inline(node ast.Node, style textview.Style) {
	switch n := node.(type) {
	case *ast.Text:
		if n.IsRaw() {
			w.write(strings.ReplaceAll(string(n.Value(w.source)), "\n", " "), style)
		} else {
			w.write(unescaped(n.Value(w.source)), style)
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.write("\n", style)
		}
	case *ast.RawHTML:
		w.write(string(n.Segments.Value(w.source)), style)
	case *ast.AutoLink:
		w.write(string(n.Label(w.source)), linked(style, string(n.URL(w.source))))
	case *ast.Link:
		w.link(n, n.Destination, n.Title, style)
	case *ast.Image:
		w.write("Image: ", dim(style))
		w.link(n, n.Destination, n.Title, style)
	case *extast.TaskCheckBox:
		box := "[ ] "
		if n.IsChecked {
			box = "[x] "
		}
		style.Mono = true
		w.write(box, dim(style))
	case *ast.CodeSpan:
		style.Mono = true
		w.children(n, style)
	case *ast.Emphasis:
		style.Italic = style.Italic || n.Level == 1
		style.Bold = style.Bold || n.Level == 2
		w.children(n, style)
	case *extast.Strikethrough:
		style.Strike = true
		w.children(n, style)
	}
}

// link spells out a destination that cannot be opened, or that has no words to click.
func (w *inlineWriter) link(n ast.Node, destination, title []byte, style textview.Style) {
	address := unescaped(destination)
	inner := linked(style, address)
	w.children(n, inner)
	switch {
	case !n.HasChildren():
		w.write(address, inner)
	case inner.Link == style.Link && address != "":
		w.write(" ("+address+")", dim(style))
	}
	w.write(quoted(title), dim(style))
}

func linked(style textview.Style, address string) textview.Style {
	if link := textview.WebLink(address); link != nil {
		style.Link = link
		style.Color = theme.Accent
	}
	return style
}

func dim(style textview.Style) textview.Style {
	style.Color = theme.Dim
	return style
}

func quoted(title []byte) string {
	if len(title) == 0 {
		return ""
	}
	return " “" + string(title) + "”"
}

func unescaped(text []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(text))))
}
