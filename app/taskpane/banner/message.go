package banner

import (
	"errors"

	"drover/app/kit"
	"drover/app/taskpane/offer"
	"drover/convoy/task"
)

// Message is what a banner says. One without a title hides the banner.
type Message struct {
	Mark  kit.Mark
	Title string
	// Proofs follow the title, each with a tick, and Aside follows them.
	Proofs []string
	Aside  string
	Lines  []Line
	// Offer is a button, and Dismiss adds one that closes the banner.
	Offer   offer.Offer
	Dismiss func()
	// State is the state of the task that the outcome of a step speaks of.
	State task.State
}

// Line is a sentence, a warning or a path.
type Line struct {
	Text          string
	Warning, Path bool
	// Verbatim text holds the user's own words, whose backticks mark no command.
	Verbatim bool
}

// Say adds each sentence that is not empty.
func (m *Message) Say(sentences ...string) {
	for _, text := range sentences {
		if text != "" {
			m.Lines = append(m.Lines, Line{Text: text})
		}
	}
}

// Warn adds sentences with a warning sign.
func (m *Message) Warn(sentences ...string) {
	for _, text := range sentences {
		m.Lines = append(m.Lines, Line{Text: text, Warning: true})
	}
}

// Problem returns an error as a message, with the files that it names.
func Problem(title string, err error) Message {
	m := Message{Mark: kit.MarkProblem, Title: title}
	m.Say(err.Error())
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		for _, file := range refusal.Files {
			m.Lines = append(m.Lines, Line{Text: file, Path: true})
		}
	}
	return m
}
