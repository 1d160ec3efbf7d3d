package digestpage

import (
	"cmp"

	"drover/app/kit"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// A folded task shows this many characters of a note, and this many of its assumptions and of its messages.
const foldedLength, foldedNotes = 320, 3

var dim = textview.Style{Color: theme.Dim}

// note is a line under a task's title. Its text is never read as markup.
type note struct {
	mark        kit.Mark
	label, text string
	button      textview.Button
}

func (n note) like() textview.Row {
	row := textview.Row{Wrap: true, Icon: textview.Icon{Name: n.mark.Icon, Color: n.mark.Color}}
	if n.mark.Icon != "" {
		row.Indent = textview.IconIndent
	}
	if n.button.Do != nil {
		row.Buttons = []textview.Button{n.button}
	}
	return row
}

func (n note) withLabel(row textview.Row) textview.Row {
	if n.label != "" {
		label := textview.Span{Text: n.label + "  ", Style: textview.Style{Color: n.mark.Color, Bold: true}}
		row.Spans = append([]textview.Span{label}, row.Spans...)
	}
	return row
}

// row returns the start of the note.
func (n note) row() textview.Row {
	row := n.like()
	row.Spans = []textview.Span{{Text: task.OneLine(n.text, foldedLength), Style: dim}}
	return n.withLabel(row)
}

func (n note) wholeRows() []textview.Row {
	rows := n.like().Lines(n.text, dim)
	rows[0] = n.withLabel(rows[0])
	for i := 1; i < len(rows); i++ {
		rows[i].Buttons = nil
	}
	return rows
}

func link(text string, do func()) textview.Button {
	return textview.Button{Text: text, Icon: textview.Icon{Color: theme.Accent}, Do: do}
}

// notesOf is called for every task whenever the page changes, so it only gathers text that exists.
func (p *Page) notesOf(it *item) (notes []note) {
	if outcome := p.visitOf(it).Outcome; outcome.Title != "" {
		for _, line := range outcome.Lines {
			notes = append(notes, note{mark: outcome.Mark, label: outcome.Title, text: kit.Quoted(line.Text), button: link("Dismiss", outcome.Dismiss)})
			outcome.Title = ""
			outcome.Dismiss = nil
		}
		if outcome.Offer.Exists() && len(notes) > 0 {
			notes[0].button = link(outcome.Offer.Label, outcome.Offer.Do)
		}
	}
	t := it.task
	if t == nil {
		return notes
	}
	unfolded := p.unfolded[it.key] != nil
	if text := it.mainText(unfolded); text != "" {
		n := note{text: text}
		if it.need != nil && !it.needs(api.NeedRace) {
			// It follows Drover's own sentence, and must not be taken for more of that.
			n.mark = kit.Mark{Icon: theme.IconAgents, Color: theme.Dim}
			n.label = "The agent says"
		}
		notes = append(notes, n)
	}
	most := foldedNotes
	if unfolded {
		most = len(t.Assumptions) + len(t.Unread)
	}
	for _, assumption := range t.Assumptions[:min(most, len(t.Assumptions))] {
		notes = append(notes, note{mark: kit.MarkInfo, label: "Assumed", text: assumption})
	}
	for i, message := range t.Unread[:min(most, len(t.Unread))] {
		n := note{mark: kit.Mark{Icon: theme.IconComment, Color: theme.Accent}, label: "Message", text: message.Text}
		if i == 0 {
			n.button = link("Mark as read", func() { p.markRead(it) })
		}
		notes = append(notes, n)
	}
	if more := max(0, len(t.Assumptions)-most) + max(0, len(t.Unread)-most); more > 0 {
		notes = append(notes, note{text: "Unfold for " + task.Count(more, "more note") + "."})
	}
	if draft := p.session.Draft(draftKey(t.ID)); draft != "" && p.box.key != it.key {
		pencil := kit.Mark{Icon: theme.IconPencil, Color: theme.Warning}
		notes = append(notes, note{mark: pencil, label: "Not sent yet", text: draft, button: link("Go on writing", func() { p.write(it) })})
	}
	return notes
}

// mainText is the line under the title. A need has its own, and shows the agent's summary
// only when unfolded, or if that is all there is to judge the work by.
func (it *item) mainText(unfolded bool) string {
	t := it.task
	switch {
	case it.need != nil && !it.needs(api.NeedRace, api.NeedChecks) && !unfolded:
		return ""
	case it.part == api.PartAnswered:
		return cmp.Or(t.Result, t.Summary)
	case it.section.part == api.PartWorking, it.section.part == api.PartOthers:
		return cmp.Or(t.Why, t.Summary)
	}
	return t.Summary
}

// detailRows are what only an unfolded item says: all of its flags, what the autopilot did, and why a check failed.
func detailRows(it *item) (rows []textview.Row) {
	if it.task == nil {
		return nil
	}
	for _, flag := range it.task.Flags {
		if flag.Review {
			rows = append(rows, note{mark: kit.MarkHeld, label: "Please read", text: flag.Label}.wholeRows()...)
		} else {
			rows = append(rows, note{mark: kit.Mark{Icon: theme.IconFlag, Color: theme.Dim}, text: flag.Label}.wholeRows()...)
		}
	}
	if it.task.Autopilot != nil {
		for _, step := range it.task.Autopilot.Steps {
			rows = append(rows, note{mark: kit.Mark{Icon: theme.IconClock, Color: theme.Dim}, label: "Autopilot", text: kit.Quoted(step.Why)}.wholeRows()...)
		}
	}
	if it.need == nil {
		return rows
	}
	for _, check := range it.need.Failed {
		rows = append(rows, note{mark: kit.MarkProblem, label: "Output of", text: check.Command}.wholeRows()...)
		rows = append(rows, textview.Row{Wrap: true, Indent: textview.IconIndent}.Lines(check.Output, textview.Style{Mono: true})...)
	}
	return rows
}
