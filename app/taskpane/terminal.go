package taskpane

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
)

// hasTerminal reports whether the conversation can be opened in the CLI itself.
func (p *Pane) hasTerminal() bool {
	t := p.task
	return t.Session || t.State.Settled() && !t.InTerminal && t.Conversation != "" && p.session.Agent(t.Agent).Abilities.Terminal
}

// openTerminal shows the command whatever happens, since a terminal that was started may never appear.
func (p *Pane) openTerminal() {
	t := p.task
	var terminal api.Terminal
	p.perform(t.ID, "Opening a terminal…", func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
		terminal, err = c.OpenTerminal(ctx, t.ID)
		return api.Closed{}, err
	}, p.orTellElse(t.ID, "Not opened", func() {
		m := message{mark: kit.MarkNote, title: "No terminal opened", state: t.State}
		if m.say(terminal.Detail); terminal.Opened {
			m.mark, m.title = kit.MarkOK, "Terminal opened"
			m.say("If it did not appear, paste this into one:")
		}
		m.say("`" + terminal.Command + "`")
		m.offer = step{label: "Copy command", do: func() {
			fyne.CurrentApp().Clipboard().SetContent(terminal.Command)
			p.session.Toast(session.Toast{Text: "Copied the command."})
		}}
		p.tell(t.ID, m)
	}))
}
