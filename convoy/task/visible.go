package task

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Spelled names a character that would draw as nothing, reorder its neighbours
// or drive a terminal, and returns "" for any other. encoded is its bytes.
func Spelled(char rune, encoded string) string {
	switch {
	case char >= ' ' && char < 0x7f, char == '\t':
		return ""
	case char == utf8.RuneError && len(encoded) == 1:
		return fmt.Sprintf("<0x%02X>", encoded[0])
	case char == 0:
		return "<NUL>"
	case char == '\r':
		return "<CR>"
	case char == '\n':
		return "<LF>"
	case char == 0x1b:
		return "<ESC>"
	case unicode.In(char, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp), char == 0x200b, char == 0xfeff:
		return fmt.Sprintf("<U+%04X>", char)
	}
	return ""
}

// Visible returns text with every character spelled out that [Spelled] names, except line feeds. It drops nothing.
func Visible(text string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		char, size := utf8.DecodeRuneInString(text[i:])
		if char != '\n' {
			if name := Spelled(char, text[i:i+size]); name != "" {
				out.WriteString(text[copied:i])
				out.WriteString(name)
				copied = i + size
			}
		}
		i += size
	}
	return out.String() + text[copied:]
}

var nameBreaks = strings.NewReplacer("\n", "<LF>", "\t", "<TAB>")

// VisibleName is [Visible] for a file's name, in which a line feed or a tab is no layout either.
func VisibleName(name string) string { return nameBreaks.Replace(Visible(name)) }

// styling matches the whole escape sequences that programs dress their output with. None holds any text to read.
var styling = regexp.MustCompile(`\x1b(?:` +
	`\[[0-9;:?]*[A-HJKSTfhlmsu]` + // colour, cursor and erasing
	`|\(B|[78]` + // what `tput sgr0`, `sc` and `rc` print
	`|\]8;[^\x00-\x20;]*;[^\x00-\x20]*(?:\x07|\x1b\\)` + // the two ends of a link
	`)`)

// Unstyled returns a program's output without its colours and cursor movements.
// Any other escape stays, so that it cannot take the text after it along.
func Unstyled(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	return styling.ReplaceAllString(output, "")
}
