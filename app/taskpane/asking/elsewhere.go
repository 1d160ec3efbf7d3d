package asking

import (
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// Permission returns what a card would show of a request and the ways to decide
// it, for a page that lays them out itself. That page asks for a denial's reason.
func Permission(s *session.Session, t *current.Task, r task.Petition) (rows []textview.Row, offers []offer.Offer) {
	c := &Card{session: s, task: t}
	// With the reason asked for already, no offer needs the card's box.
	c.explaining = DraftKey(t.ID, r.Number)
	a := c.permission(r)
	dim := textview.Style{Color: theme.Dim}
	rows = append(textview.Row{Wrap: true}.Lines(a.title+":", dim), requestRows(r.Request)...)
	for _, p := range a.prefixes {
		if p.text != "" {
			spans := []textview.Span{{Text: "For the task or project, this allows commands that start with ", Style: dim}, {Text: p.text, Style: textview.Style{Mono: true}}}
			rows = append(rows, textview.Row{Wrap: true, Spans: spans}.Chunks()...)
		}
	}
	return rows, a.offers
}
