package task

import (
	"strings"
	"time"
	"unicode/utf8"
)

// User stands for the user as the sender or the recipient of a [Message].
const User ID = "user"

// Limits on messages. The counts do not bind the user.
const (
	MaxNote = 16 << 10
	// MaxUnread bounds what a task may leave unacknowledged with one recipient, and MaxMessages all of a task's messages.
	MaxUnread   = 50
	MaxMessages = 1000
)

// CodeFull is a message or a piece of evidence for which there is no more room.
const CodeFull Code = "full"

// Message waits in an inbox until its recipient acknowledges it. Unlike a [Steer], it interrupts nobody.
type Message struct {
	ID   int `json:"id"`
	From ID  `json:"from"`
	To   ID  `json:"to"`
	// FromTitle and ToTitle are empty for the user.
	FromTitle    string    `json:"from_title,omitempty"`
	ToTitle      string    `json:"to_title,omitempty"`
	Text         string    `json:"text"`
	Sent         time.Time `json:"sent"`
	Acknowledged time.Time `json:"acknowledged,omitzero"`
}

// Awaits reports whether the message is for reader, who has yet to acknowledge it.
func (m Message) Awaits(reader ID) bool { return m.To == reader && m.Acknowledged.IsZero() }

// Mail counts the messages to and from a task.
type Mail struct {
	Total int `json:"total"`
	// ForUser and ForTask count those that each has yet to acknowledge.
	ForUser int `json:"for_user"`
	ForTask int `json:"for_task"`
}

// CleanNote tidies the text of a message or an observation, which is what noun calls it.
func CleanNote(noun, text string) (string, error) {
	text = strings.TrimSpace(CleanText(text))
	switch {
	case text == "":
		return "", Refuse(CodeInvalid, "The %s is empty; give it some text.", noun)
	case len(text) > MaxNote:
		return "", Refuse(CodeInvalid, "The %s is larger than 16 KiB; shorten it.", noun)
	case !utf8.ValidString(text):
		return "", Refuse(CodeInvalid, "The %s is not valid UTF-8 text; save it as UTF-8.", noun)
	}
	return text, nil
}
