package conversation

import (
	"regexp"
	"strings"

	"drover/app/textview"
	"drover/app/theme"
)

var (
	fence    = regexp.MustCompile("^`{3,}")
	heading  = regexp.MustCompile(`^#{2,6} `)
	codeSpan = regexp.MustCompile("`[^`]+`")
	faint    = textview.Style{Mono: true, Color: theme.Dim}
)

// written returns a prompt with every character that was sent. Its Markdown
// only chooses the type, so that quoted code and review comments stand out.
func written(card *textview.Card, text string) []textview.Row {
	rows := boxed(card, text, textview.Style{})
	opener := ""
	for i := range rows {
		switch line := rows[i].Text(); {
		case opener != "" && strings.TrimSpace(line) == opener:
			rows[i].Spans = span(line, faint)
			opener = ""
		case opener != "":
			rows[i].Spans = span(line, mono)
		case fence.MatchString(line) && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
			rows[i].Spans = span(line, faint)
			opener = fence.FindString(line)
		case heading.MatchString(line):
			marks := heading.FindString(line)
			rows[i].Spans = append(span(marks, dim), inline(line[len(marks):], textview.Style{Bold: true})...)
		default:
			rows[i].Spans = inline(line, textview.Style{})
		}
	}
	return rows
}

func inline(line string, style textview.Style) (spans []textview.Span) {
	done := 0
	for _, at := range codeSpan.FindAllStringIndex(line, -1) {
		spans = append(spans, textview.Span{Text: line[done:at[0]], Style: style}, textview.Span{Text: line[at[0]:at[1]], Style: mono})
		done = at[1]
	}
	return append(spans, textview.Span{Text: line[done:], Style: style})
}
