package conversation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/textview/markdown"
	"drover/app/theme"
	"drover/convoy/task"
)

// Each item has linePad above and below it, and prose has prosePad.
const linePad, prosePad = 4, 8

var (
	small = textview.Style{Color: theme.Dim, Size: textview.Small}
	dim   = textview.Style{Color: theme.Dim}
	mono  = textview.Style{Mono: true}
)

// page is what items need to know to become rows.
type page struct {
	history     []task.Attempt
	steps       []task.AutopilotStep
	now         time.Time
	showChanges func(attempt int)
	agentName   func(task.AgentID) string
}

// folding is the state of an item that hides its details.
type folding struct {
	open   bool
	toggle func()
}

func (p page) judged(attempt int) bool {
	return attempt >= 1 && attempt <= len(p.history) && p.history[attempt-1].Verdict != nil
}

func (p page) rows(it *item, f folding) []textview.Row {
	switch {
	case it.Kind == task.EventPrompt, it.Kind == task.EventSteer:
		return p.prompt(it)
	case it.Kind == task.EventQuestion, it.Kind == task.EventAnswer, it.Request != nil:
		return p.asked(it, f)
	case it.Kind == task.EventVerdict:
		return p.footer(it.Attempt)
	case it.Kind == task.EventText:
		return padded(markdown.Rows(it.text()), prosePad)
	case it.Kind == task.EventThinking:
		details := textview.Row{Wrap: true, Indent: textview.IconIndent}.Lines(it.text(), dim)
		return f.rows(kit.Mark{Icon: theme.IconMore, Color: theme.Dim}, span("Thinking", dim), nil, details)
	case it.Kind == task.EventUnknown:
		title := span("Event that Drover does not know: "+task.OneLine(it.Key, 80), dim)
		return f.rows(kit.Mark{Icon: theme.IconQuestion, Color: theme.Dim}, title, nil, boxed(newCard(), it.Text, mono))
	case it.Kind == task.EventRetry:
		return remark(kit.MarkCaution, "Retrying", strings.TrimPrefix(it.Text, "Retrying "))
	case it.Tool != nil:
		return p.tool(it, f)
	case it.Denial != nil:
		denied := task.Tool{Name: it.Denial.Permission, Operation: it.Denial.Operation, Target: it.Denial.Target}
		return remark(kit.Mark{Icon: theme.IconShield, Color: theme.Error}, "Not allowed", denied.Summary())
	case it.Failure != nil:
		return remark(kit.MarkProblem, it.Failure.Reason.Label(), it.Failure.Message)
	}
	return remark(kit.MarkInfo, "", it.Text)
}

func span(text string, style textview.Style) []textview.Span {
	return []textview.Span{{Text: text, Style: style}}
}

func icon(mark kit.Mark) textview.Icon { return textview.Icon{Name: mark.Icon, Color: mark.Color} }

func padded(rows []textview.Row, by float32) []textview.Row {
	if len(rows) > 0 {
		rows[0].Above = by
		rows[len(rows)-1].Below = by
	}
	return rows
}

func newCard() *textview.Card {
	return &textview.Card{Fill: theme.Panel, Border: theme.Line, Indent: textview.IconIndent}
}

func boxed(card *textview.Card, text string, style textview.Style) []textview.Row {
	return textview.Row{Wrap: true, Card: card}.Lines(text, style)
}

func (p page) prompt(it *item) []textview.Row {
	card := &textview.Card{Fill: theme.Panel, Border: theme.Line}
	who := p.author(it)
	if it.Kind == task.EventPrompt && p.begunByAutopilot(it.Attempt) {
		// The card must not look like one that the user wrote.
		card.Fill = theme.Background
	}
	if !it.At.IsZero() {
		who += " · " + words.Moment(it.At, p.now)
	}
	if it.Kind == task.EventSteer {
		who += " · during the turn · " + string(p.delivery(it))
	} else if it.Attempt > 1 && it.Attempt <= len(p.history) && p.history[it.Attempt-1].NewConversation {
		if agent := p.history[it.Attempt-1].Agent; agent != p.history[it.Attempt-2].Agent {
			who += " · handed to " + p.agentName(agent)
		}
		who += " · starts a new conversation"
	}
	rows := append(boxed(card, who, small), written(card, it.Text)...)
	for _, a := range it.Attachments {
		file := textview.Row{Card: card, Icon: textview.Icon{Name: theme.IconFile, Color: theme.Dim}, Indent: textview.IconIndent}
		rows = append(rows, file.Lines(a.Name+" · "+task.Bytes(a.Size), dim)...)
	}
	return padded(rows, prosePad)
}

// author names whoever wrote a prompt or a message.
func (p page) author(prompt *item) string {
	if prompt.Kind != task.EventPrompt || prompt.Attempt < 1 {
		return "You"
	}
	if prompt.Attempt > len(p.history) {
		// Its record is still on the way.
		return "Next turn"
	}
	switch a := p.history[prompt.Attempt-1]; {
	case a.Cause == task.CauseDelegated:
		return "Its parent task"
	case a.Cause == task.CauseAutopilot:
		return "Autopilot"
	case a.CheckRetry > 0, a.Cause != "" && a.Cause != task.CauseFollowUp:
		return "Drover"
	}
	return "You"
}

func (p page) delivery(steer *item) task.Delivery {
	switch {
	case steer.delivered:
		return task.Delivered
	case p.judged(steer.Attempt):
		return task.Uncertain
	}
	return task.Pending
}

// changedHands reports whether more than one agent has worked on the task.
func (p page) changedHands() bool {
	return slices.ContainsFunc(p.history, func(a task.Attempt) bool { return a.Agent != p.history[0].Agent })
}

func (p page) footer(number int) []textview.Row {
	row := textview.Row{Rule: true, Above: linePad, Below: prosePad, Trailer: []textview.Span{}}
	text := fmt.Sprint("Attempt ", number)
	if p.judged(number) {
		a := p.history[number-1]
		if p.changedHands() {
			text += " · " + p.agentName(a.Agent)
		}
		if a.Verdict.State != task.Ready {
			text += " · " + words.Outcome(*a.Verdict)
		}
		if !a.Started.IsZero() && !a.Ended.IsZero() {
			text += " · " + words.Duration(a.Ended.Sub(a.Started))
		}
		// A narrow window cuts the line's end, and what paid matters more than the counts.
		if a.Verdict.PaidBy.Known() {
			text += " · " + a.Verdict.PaidBy.Brief()
		}
		text += " · " + a.Verdict.Usage.String()
		if len(a.Checkpoints) > 0 {
			row.Trailer = span("Changes in this attempt", textview.Style{Color: theme.Accent, Size: textview.Small})
			row.OnTap = func() { p.showChanges(number) }
		}
	}
	row.Spans = span(text, small)
	return []textview.Row{row}
}

func (p page) tool(it *item, f folding) []textview.Row {
	tool := it.Tool
	mark := kit.MarkOK
	status := "done"
	switch took := it.At.Sub(it.began); {
	case tool.Status == task.ToolRunning && p.judged(it.Attempt):
		mark = kit.MarkIdle
		status = "no result"
	case tool.Status == task.ToolRunning:
		mark = kit.MarkWorking
		status = "running"
	case tool.Status != task.ToolDone:
		mark = kit.Mark{Icon: theme.IconCross, Color: theme.Error}
		status = string(tool.Status)
	case took >= 50*time.Millisecond:
		status = words.Duration(took)
	}
	var details []textview.Row
	if f.open {
		card := newCard()
		details = boxed(card, tool.Name, small)
		if tool.Target != "" {
			details = append(details, boxed(card, tool.Target, mono)...)
		}
		if tool.Output != "" {
			details = append(details, textview.Row{Card: card, Rule: true})
			details = append(details, boxed(card, tool.Output, mono)...)
		}
	}
	title := task.OneLine(textview.Plain(task.Clip(tool.Summary(), 1000)), 240)
	return f.rows(mark, span(title, mono), span(status, small), details)
}

// rows returns one line that folds or unfolds details.
func (f folding) rows(mark kit.Mark, title, status []textview.Span, details []textview.Row) []textview.Row {
	head := textview.Row{
		Spans: title, Icon: icon(mark), Indent: textview.IconIndent, Above: linePad, Below: linePad,
		Trailer: status, TrailerIcon: textview.Icon{Name: theme.IconRight, Color: theme.Dim}, OnTap: f.toggle,
	}
	if !f.open {
		return []textview.Row{head}
	}
	head.TrailerIcon.Name = theme.IconDown
	return append([]textview.Row{head}, padded(details, linePad)...)
}

// remark returns a message that is always shown in full.
func remark(mark kit.Mark, label, text string) []textview.Row {
	var ink fyne.ThemeColorName
	if label == "" {
		ink = theme.Dim
	}
	rows := textview.Row{Wrap: true, Icon: icon(mark), Indent: textview.IconIndent}.Lines(text, textview.Style{Color: ink})
	if label == "" && len(rows) == 1 {
		rows[0].Spans = textview.WithCode(rows[0].Text(), dim)
	}
	if label != "" {
		rows[0].Spans = append(span(label+"  ", textview.Style{Color: mark.Color, Bold: true}), rows[0].Spans...)
	}
	return padded(rows, linePad)
}
