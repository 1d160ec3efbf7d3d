package taskpane

import (
	"fyne.io/fyne/v2"

	"drover/app/attachments"
	"drover/app/kit"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/tab"
)

// Send sends what is typed in the box that has the keyboard, or else in the composer.
func (p *Pane) Send() {
	switch {
	case !p.task.Showing():
	case p.messages.Active():
		p.messages.Send()
	case p.askCard.Visible() && p.askCard.Box.HasKeyboard():
		p.askCard.Send()
	case p.changes.AddComment():
		// A review comment had the keyboard, and has been added.
	default:
		p.composer.Send()
	}
}

// Write gives the keyboard to the box on screen that the agent is most waiting on.
func (p *Pane) Write() {
	switch {
	case !p.task.Showing():
	case p.askCard.TakesText():
		p.askCard.Box.Focus()
	case p.messages.Active():
		p.messages.Prompt.Focus()
	case p.composer.Visible():
		p.composer.Prompt.Focus()
	}
}

// Attachments returns the strip of the box on screen, or nil if no message can be written.
func (p *Pane) Attachments() *attachments.Strip {
	if !p.task.Showing() || p.task.State.Closed() {
		return nil
	}
	return p.composer.Strip
}

// Steps returns all that can be done to the task on screen: the answers to what
// it asks, the next step, the links of its banners, and the menu.
func (p *Pane) Steps() []kit.MenuItem {
	if !p.task.Showing() {
		return nil
	}
	var links []offer.Offer
	for _, b := range p.banners() {
		if b.Visible() {
			links = append(links, b.Message().Offer)
		}
	}
	return append(p.askCard.Answers(), p.steps.List(links)...)
}

// ShowSteps opens [Pane.Steps] as a list that typing narrows.
func (p *Pane) ShowSteps() {
	if !p.task.Showing() {
		return
	}
	choices := kit.MenuChoices(p.Steps())
	choices.Search = "Find a step"
	choices.Width = 300
	kit.ShowChooser(kit.CanvasOf(p), p.header.more, choices, "")
}

// TypedKey takes a key that nothing else wanted, so that the tab scrolls without being given the keyboard first.
func (p *Pane) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown, fyne.KeyHome, fyne.KeyEnd:
		if p.task.Showing() {
			p.page().View.TypedKey(key)
		}
	}
}

// TypedRune takes a character that nothing else wanted: the keys of a review.
func (p *Pane) TypedRune(r rune) {
	if p.task.Showing() && p.task.Tab() == tab.Changes {
		p.changes.TypedRune(r)
	}
}
