package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"drover/convoy/task"
)

// Plain keeps an agent's or a repository's text from driving the terminal. It
// spells control characters out, and drops only the CR of a CRLF.
func Plain(text string) string {
	return task.Visible(strings.ReplaceAll(text, "\r\n", "\n"))
}

// Say prints one plain line.
func Say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, Plain(fmt.Sprintf(format, args...)))
}

// Print prints value as JSON with --json, and calls asText without.
func (c *Invocation) Print(value any, asText func()) error {
	if !c.AsJSON {
		asText()
		return nil
	}
	return c.PrintJSON(value)
}

// PrintJSON writes as \uXXXX what a terminal would act on, which leaves the value as it is.
func (c *Invocation) PrintJSON(value any) error {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, char := range encoded.String() {
		if char > '~' && task.Spelled(char, string(char)) != "" {
			fmt.Fprintf(&out, `\u%04x`, char)
		} else {
			out.WriteRune(char)
		}
	}
	_, err := io.WriteString(c.Stdout, out.String())
	return err
}

// ExactOutput returns stdout for output that programs read: byte for byte in a pipe
// or a file, and with control characters spelled out on a terminal.
func (c *Invocation) ExactOutput() io.Writer {
	if file, ok := c.Stdout.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return &visibleWriter{w: file}
		}
	}
	return c.Stdout
}

// visibleWriter passes whole characters through [task.Visible].
type visibleWriter struct {
	w io.Writer
	// rest is the start of a character whose end has yet to be written.
	rest string
}

func (v *visibleWriter) Write(data []byte) (int, error) {
	text := v.rest + string(data)
	end := 0
	for utf8.FullRuneInString(text[end:]) {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	v.rest = text[end:]
	_, err := io.WriteString(v.w, task.Visible(text[:end]))
	return len(data), err
}

// Table prints rows in aligned columns.
func Table(w io.Writer, rows [][]string) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = task.OneLine(Plain(cell), 2000)
		}
		fmt.Fprintln(columns, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = columns.Flush()
}

// LocalTime formats a time for a table, in this computer's zone.
func LocalTime(at time.Time) string {
	if at.IsZero() {
		return "unknown"
	}
	return at.Local().Format("2006-01-02 15:04")
}

// PrintNotes prints the engine's remarks on stderr.
func (c *Invocation) PrintNotes(notes []string) {
	for _, note := range notes {
		Say(c.Stderr, "%s", note)
	}
}

// Quoted sets text apart, so that none of its lines can pass for one of Drover's.
func Quoted(indent, text string) string {
	bar := indent + "| "
	return bar + strings.ReplaceAll(text, "\n", "\n"+bar)
}

// QuotedBlock is quoted for what follows a heading.
func QuotedBlock(text string) string { return Quoted("    ", strings.TrimRight(text, "\r\n")) }

// QuotedBelow is quoted for what ends a line, and is nothing for no text.
func QuotedBelow(text string) string {
	if text == "" {
		return ""
	}
	return "\n" + Quoted("  ", text)
}
