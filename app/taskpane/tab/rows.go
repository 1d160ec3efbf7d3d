package tab

import (
	"slices"

	"drover/app/textview"
	"drover/app/theme"
)

// Secondary is the style of remarks.
var Secondary = textview.Style{Color: theme.Dim, Size: textview.Small}

// Subheading returns the heading of a part of a tab.
func Subheading(text string) textview.Row {
	return textview.Row{Above: 16, Spans: []textview.Span{{Text: text, Style: textview.Style{Color: theme.Dim, Bold: true, Size: textview.Small}}}}
}

// ReplaceRows changes only the rows that differ, so that a selection above them stays.
func ReplaceRows(view *textview.View, rows []textview.Row) {
	old := view.Rows()
	same := 0
	for same < min(len(old), len(rows)) && slices.Equal(old[same].Spans, rows[same].Spans) && slices.Equal(old[same].Trailer, rows[same].Trailer) {
		same++
	}
	if same == len(old) && same == len(rows) {
		return
	}
	// A card is one pointer, so its rows are replaced together.
	for same > 0 && old[same-1].Card != nil {
		same--
	}
	view.Apply(textview.Edit{From: same, To: len(old), Rows: rows[same:]})
}
