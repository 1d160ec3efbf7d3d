package evidence

import (
	"fmt"
	"slices"

	"drover/app/taskpane/commands"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// recordRows shows what was recorded during an attempt. What Drover saw for
// itself never shares a heading, a card or a mark with what the agent says.
func (e *Tab) recordRows(attempt int) []textview.Row {
	var run, reported []textview.Row
	var steps *textview.Card
	for _, r := range e.records.List {
		switch {
		case r.Attempt != attempt:
		case r.Claim != nil:
			reported = append(reported, claimRows(*r.Claim)...)
		case r.Check != nil:
			steps = nil
			run = append(run, requestedCheckRows(*r.Check)...)
		case r.Page != nil:
			if steps == nil {
				steps = &textview.Card{Fill: theme.Panel, Border: theme.Line}
			}
			run = append(run, e.stepRows(r, steps)...)
		}
	}
	if e.records.Problem != nil && attempt == len(e.task.History) {
		run = append(run, textview.Row{Wrap: true, Above: 8}.Lines("This cannot be read. "+e.records.Problem.Error(), textview.Style{Color: theme.Error})...)
	}
	return slices.Concat(headed("Run by Drover, at the agent's request", run), headed("Reported by the agent, and not verified", reported))
}

func headed(heading string, rows []textview.Row) []textview.Row {
	if rows == nil {
		return nil
	}
	return append([]textview.Row{tab.Subheading(heading)}, rows...)
}

func requestedCheckRows(c task.Check) []textview.Row {
	tail := runningLines
	if c.Outcome == task.OutcomePassed {
		tail = passedLines
	}
	if c.Tree == "" {
		return commands.Rows(c.Execution, false, "", tail)
	}
	return commands.Rows(c.Execution, false, fmt.Sprintf(" · during the turn, on tree %.12s", c.Tree), tail)
}

func claimRows(c task.Claim) []textview.Row {
	rows := textview.Row{Wrap: true, Card: &textview.Card{Fill: theme.Background, Border: theme.Line}, Indent: textview.IconIndent}.Lines(c.Text, textview.Style{})
	rows[0].Above = 8
	rows[0].Icon = textview.Icon{Name: theme.IconComment, Color: theme.Dim}
	rows[0].Trailer = []textview.Span{{Text: c.Label(), Style: tab.Secondary}}
	return rows
}

func (e *Tab) stepRows(r task.Evidence, card *textview.Card) []textview.Row {
	seen := r.Page
	like := textview.Row{Wrap: true, Card: card, Indent: textview.IconIndent}
	head := like
	remarks := seen.Remarks()
	head.Above = 8
	head.Icon = textview.Icon{Name: theme.IconCircle, Color: theme.Dim}
	head.Spans = []textview.Span{{Text: seen.Step}}
	switch {
	case seen.Problem != "":
		head.Icon = textview.Icon{Name: theme.IconCross, Color: theme.Error}
	case remarks != nil || seen.Status >= 400:
		head.Icon = textview.Icon{Name: theme.IconAlert, Color: theme.Warning}
	}
	if seen.URL != "" {
		head.Spans = append(head.Spans, textview.Span{Text: "   " + seen.Place(), Style: tab.Secondary})
	}
	rows := []textview.Row{head}
	for _, remark := range remarks {
		rows = append(rows, like.Lines(remark, textview.Style{Color: head.Icon.Color, Size: textview.Small})...)
	}
	if seen.Picture {
		row, button := e.pictures.row(r.Number, like)
		rows[0].Buttons = []textview.Button{button}
		rows[0].OnTap = button.Do
		rows = append(rows, row)
	}
	return rows
}
