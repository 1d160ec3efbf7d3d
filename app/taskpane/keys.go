package taskpane

import "fyne.io/fyne/v2"

// Write gives the keyboard to the box on screen that the agent is most waiting on.
func (p *Pane) Write() {
	switch {
	case !p.showing():
	case p.askCard.Visible() && p.askCard.shown.answer != nil:
		p.askCard.box.Focus()
	case p.messages.active:
		p.messages.prompt.Focus()
	case p.composer.Visible():
		p.composer.prompt.Focus()
	}
}

// TypedKey takes a key that nothing else wanted, so that the tab scrolls without being given the keyboard first.
func (p *Pane) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown, fyne.KeyHome, fyne.KeyEnd:
		if p.showing() {
			p.pages[p.tabs.Selected()].view.TypedKey(key)
		}
	}
}

// TypedRune takes a character that nothing else wanted: the keys of a review.
func (p *Pane) TypedRune(r rune) {
	if p.showing() && p.tabs.Selected() == changesTab {
		p.changes.TypedRune(r)
	}
}
