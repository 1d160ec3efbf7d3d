// Package offer describes something that the user can click to act on a task.
package offer

import "time"

// ID names a row of the table in package steps. The zero ID names none.
type ID int

// Offer is the label and the action of a button, a link or a line of a menu.
// The zero Offer offers nothing.
type Offer struct {
	// ID keeps one step from being listed twice.
	ID    ID
	Label string
	Do    func()
	// Plain keeps a step that is merely possible from looking advised.
	Plain bool
}

// Exists reports whether there is anything to click.
func (o Offer) Exists() bool { return o.Do != nil }

// As returns the offer in other words, which makes it a line of its own in a list of steps.
func (o Offer) As(label string) Offer {
	if !o.Exists() {
		return Offer{}
	}
	return Offer{Label: label, Do: o.Do, Plain: o.Plain}
}

// Plainly returns the offer with Plain set.
func (o Offer) Plainly() Offer {
	o.Plain = true
	return o
}

// ReactionTime is how long a click is still taken to be meant for the offer that
// was there before. Otherwise a late Stop, or a double click, would merge.
const ReactionTime = 600 * time.Millisecond
