package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"

	"drover/app/textview"
)

func (w *writer) table(table *extast.Table, at place) {
	// Every row shares columns, which is complete only after the last.
	columns := make([]int, len(table.Alignments))
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		style := at.style
		style.Bold = row == table.FirstChild()
		var spans []textview.Span
		column := 0
		for cell := row.FirstChild(); cell != nil; cell, column = cell.NextSibling(), column+1 {
			if column > 0 {
				spans = append(spans, textview.Span{Text: "\t"})
			}
			content := slices.Concat(inlines(cell, w.source, style)...)
			if cell.NextSibling() == nil {
				content = append(content, textview.Span{Text: w.surplus(cell), Style: style})
			}
			width := 0
			for _, span := range content {
				span.Text = strings.ReplaceAll(span.Text, "\t", " ")
				spans = append(spans, span)
				width = width + uniseg.StringWidth(span.Text)
			}
			columns[column] = max(columns[column], width+1)
		}
		w.add(textview.Row{Spans: spans, Columns: columns, Above: 4, Below: 4}, at)
	}
}

// surplus returns the cells after a row's last column, which the parser drops.
func (w *writer) surplus(last ast.Node) string {
	if last.Lines().Len() == 0 {
		return ""
	}
	rest, _, _ := bytes.Cut(w.source[last.Lines().At(0).Stop:], []byte("\n"))
	rest = bytes.Trim(rest, "| \t")
	if len(rest) == 0 {
		return ""
	}
	return " | " + string(rest)
}
