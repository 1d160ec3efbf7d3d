package agentpicker

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// note is a card with a sentence, and the buttons that answer it.
type note struct {
	kit.Card
	text *kit.Paragraph
}

func newNote(mark kit.Mark, buttons fyne.CanvasObject) note {
	text := kit.NewParagraph("", kit.Body)
	return note{kit.NewCard(kit.Row(12, kit.NewIcon(mark.Icon, mark.Color), text, buttons)), text}
}

func (n note) say(text string) {
	n.text.Text = text
	n.Hidden = text == ""
}

func (p *Picker) makeNotes() {
	p.problem = kit.Problem()
	p.unusable = newNote(kit.MarkProblem, kit.NewButton("Open Agents", kit.Plain, func() { p.session.ShowAgents() }))
	p.terms = newNote(kit.Mark{Icon: theme.IconInfo, Color: theme.Warning}, kit.Column(4,
		kit.NewButton("Add an API-key account", kit.Plain, func() { p.session.AddAccount(p.chosen.Agent) }),
		kit.NewButton("Got it", kit.Quiet, p.DismissNotice)))
	p.caution = newNote(kit.MarkCaution, kit.Row(0))
	p.caveat = newNote(kit.MarkCaution, kit.Row(0))
	p.Notes = kit.Column(8, p.problem, p.caution.Container, p.caveat.Container, p.unusable.Container, p.terms.Container)
}

func unusable(agent api.Agent) bool {
	return agent.Status == task.AgentUnavailable || agent.Status == task.AgentInvalid
}

// notice returns what must be said of the CLI's own sign-in, while that is chosen for new work.
func (p *Picker) notice() string {
	if p.last != nil || p.Options().Account != "" {
		return ""
	}
	return p.agent().Notice
}

func (p *Picker) showNotes() {
	p.terms.say(p.notice())
	p.unusable.say("")
	p.caveat.say("")
	if p.last == nil {
		p.caveat.say(p.agent().Caveat)
	}
	if agent := p.agent(); p.last == nil && unusable(agent) {
		p.terms.say("")
		p.unusable.say(cmp.Or(agent.Detail, agent.Name+" cannot be used."))
	}
	p.Notes.Hidden = p.problem.Hidden && p.caution.Hidden && p.caveat.Hidden && p.unusable.Hidden && p.terms.Hidden
}

// DismissNotice records that the notice on screen, if any, was seen. Call it when work has started.
func (p *Picker) DismissNotice() {
	if id := p.chosen.Agent; p.notice() != "" {
		session.Do(p.session, nil, func(ctx context.Context, c *api.Client) error { return c.DismissNotice(ctx, id) }, p.session.Report)
	}
}
