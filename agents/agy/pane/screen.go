package pane

import (
	"slices"
	"strings"
)

// Screen is what a pane shows.
type Screen struct {
	Text string
	// PID is the CLI's. Attached says that a person has the pane open.
	PID             int
	Alive, Attached bool
}

// State is what the CLI's screen waits for.
type State int

// The states. The CLI's wording is not documented, so any release may be Unknown.
const (
	Unknown State = iota
	Ready
	Busy
	Trust
	Approval
	SignedOut
)

var dialogs = []struct {
	state State
	words []string
}{
	{Approval, []string{"Requesting permission for:", "Do you want to proceed?", "Run this command?", "Allow access to this", "Allow calling this tool?"}},
	{Trust, []string{"Do you trust the contents of this project?"}},
	{SignedOut, []string{"You are currently not signed in", "Select login method:"}},
}

const (
	readyWords = "? for shortcuts"
	busyWords  = "esc to cancel"
	errorWords = "⚠ agent executor error:"
	// bottomRows leaves out old answers, which can quote any of these words.
	bottomRows = 14
)

func (s Screen) rows() (rows []string) {
	for row := range strings.Lines(s.Text) {
		row = strings.TrimSpace(row)
		if row != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

func (s Screen) bottom() []string {
	rows := s.rows()
	return rows[max(0, len(rows)-bottomRows):]
}

// State reads the bottom of the screen.
func (s Screen) State() State {
	if s.idle() {
		return Ready
	}
	if dialog := s.Dialog(""); dialog != Unknown {
		return dialog
	}
	if rows := s.bottom(); strings.Contains(strings.Join(rows, "\n"), busyWords) {
		return Busy
	}
	return Unknown
}

// idle wants the input box and its footer at the very bottom, where no answer can put them.
func (s Screen) idle() bool {
	rows := s.bottom()
	n := len(rows)
	isRule := func(row string) bool { return strings.HasPrefix(row, "───") }
	return n >= 4 && strings.Contains(rows[n-1], readyWords) && !strings.Contains(rows[n-1], busyWords) &&
		isRule(rows[n-2]) && strings.HasPrefix(rows[n-3], ">") && isRule(rows[n-4])
}

// Dialog returns the question that Enter would answer, or Unknown. Words that
// are part of typed, the text in the input box, are no question.
func (s Screen) Dialog(typed string) State {
	bottom := strings.Join(s.bottom(), "\n")
	for _, dialog := range dialogs {
		if !s.idle() && slices.ContainsFunc(dialog.words, func(words string) bool { return strings.Contains(bottom, words) && !strings.Contains(typed, words) }) {
			return dialog.state
		}
	}
	return Unknown
}

// Names reports whether a row is exactly this folder.
func (s Screen) Names(folder string) bool { return slices.Contains(s.rows(), folder) }

// Shows reports whether a paste seems to have reached the input box.
func (s Screen) Shows(text string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	bottom := squeeze(strings.Join(s.bottom(), ""))
	text = squeeze(text)
	return strings.Contains(bottom, "[Pastedtext#") || strings.Contains(bottom, text[max(0, len(text)-16):])
}

// Error returns the last line that the CLI marked as a model's error, or "".
func (s Screen) Error() string {
	for _, row := range slices.Backward(s.bottom()) {
		if message, found := strings.CutPrefix(row, errorWords); found {
			return strings.TrimSpace(message)
		}
	}
	return ""
}
