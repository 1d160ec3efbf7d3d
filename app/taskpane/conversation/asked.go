package conversation

import (
	"drover/app/kit"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// asked returns the rows of a question, an answer or a permission request.
func (p page) asked(it *item, f folding) []textview.Row {
	switch it.Kind {
	case task.EventQuestion:
		return remark(kit.StateMark(task.Waiting), "Question", it.Text)
	case task.EventAnswer:
		return remark(kit.MarkOK, "Your answer", it.Text)
	}
	mark := kit.Mark{Icon: theme.IconShield, Color: theme.Warning}
	outcome := "Waiting for you"
	switch {
	case it.Decision != nil:
		mark.Color = theme.Dim
		outcome = it.Decision.Outcome()
		if it.Decision.Allow {
			mark.Color = theme.OK
		}
	case p.judged(it.Attempt):
		mark.Color = theme.Dim
		outcome = "Not answered"
	}
	var details []textview.Row
	if f.open {
		card := newCard()
		details = boxed(card, it.Request.Exact(), mono)
		notes := []string{it.Request.Where(), it.Request.Why()}
		if !it.Request.WishNamesPermission() {
			notes = append(notes, it.Request.Permission)
		}
		if it.Decision != nil && it.Decision.Reason != "" {
			notes = append(notes, "Your reason: "+it.Decision.Reason)
		}
		for _, note := range notes {
			if note != "" {
				details = append(details, boxed(card, note, small)...)
			}
		}
	}
	title := append(span("Asked to "+it.Request.Wish()+"  ", dim), span(task.OneLine(task.Clip(it.Request.Target, 1000), 240), mono)...)
	return f.rows(mark, title, span(outcome, small), details)
}
