package task

import (
	"slices"
	"time"
)

// Delivery is what is known of a message that the user sent.
type Delivery string

// The deliveries. Only the CLI's own record makes a message delivered, and an
// uncertain one is never sent again unasked.
const (
	Pending   Delivery = "pending"
	Delivered Delivery = "delivered"
	Uncertain Delivery = "uncertain"
)

// deliveredText is how much of a message its receipt keeps once the conversation has it.
const deliveredText = 200

// Receipt follows one message.
type Receipt struct {
	// Number is that of the [FollowUp], while the message waits as one.
	Number int      `json:"number"`
	Text   string   `json:"text"`
	Status Delivery `json:"status"`
	// Attempt is the turn that was sent the message, or 0 while it waits for one.
	Attempt int `json:"attempt"`
	// Steer is the [Steer.ID] of a message sent into a running turn. It is empty
	// for one that is a turn's prompt.
	Steer string    `json:"steer,omitempty"`
	Sent  time.Time `json:"sent"`
}

// Explain says what the status means for this message.
func (r Receipt) Explain() string {
	switch {
	case r.Status == Delivered:
		return "The agent has it."
	case r.Status == Uncertain:
		return "The turn ended with no sign that the agent took it in. It is not sent again."
	case r.Attempt == 0:
		return "It is queued for the next turn."
	case r.Steer == "":
		return "It starts a new turn."
	}
	return "It was sent into the running turn, and the agent has not taken it in yet."
}

// Post opens the receipt of a new message, and returns its number.
func (t *Task) Post(text string) int {
	t.Posted++
	t.Receipts = append(t.Receipts, Receipt{Number: t.Posted, Text: text, Status: Pending, Sent: time.Now().UTC()})
	return t.Posted
}

// Receipt returns the receipt with a number, or nil.
func (q *Queueing) Receipt(number int) *Receipt {
	if at := slices.IndexFunc(q.Receipts, func(r Receipt) bool { return r.Number == number }); at >= 0 {
		return &q.Receipts[at]
	}
	return nil
}

// Defer makes a follow-up of a message that no turn was sent.
func (t *Task) Defer(number int) {
	r := t.Receipt(number)
	r.Status = Pending
	r.Attempt = 0
	r.Steer = ""
	t.FollowUps = append(t.FollowUps, FollowUp{Number: number, Text: r.Text})
}

// Deliver records that the last attempt took in a steer or, for "", its prompt.
func (t *Task) Deliver(steer string) {
	for i := range t.Receipts {
		if r := &t.Receipts[i]; r.Steer == steer && (steer != "" || r.Attempt == t.Last().Number) {
			r.Status = Delivered
			r.Text = Clip(r.Text, deliveredText)
		}
	}
}

// CloseReceipts makes uncertain what the last attempt left pending, and warns of lost steers.
func (t *Task) CloseReceipts() {
	for i := range t.Receipts {
		r := &t.Receipts[i]
		if r.Status != Pending || r.Attempt == 0 {
			continue
		}
		r.Status = Uncertain
		if r.Steer != "" {
			t.Last().Warnings = append(t.Last().Warnings, "The agent may not have read your message “"+OneLine(r.Text, 80)+"”.")
		}
	}
}
