package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"drover/convoy/task"
)

// plain keeps an agent's or a repository's text from driving the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, ansi.Strip(text))
}

// say prints one plain line.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, plain(fmt.Sprintf(format, args...)))
}

// print prints value as JSON with --json, and calls asText without.
func (c *cli) print(value any, asText func()) error {
	if !c.asJSON {
		asText()
		return nil
	}
	return c.printJSON(value)
}

func (c *cli) printJSON(value any) error {
	encoder := json.NewEncoder(c.exact())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// exact returns stdout for output that programs read: byte for byte in a pipe
// or a file, and plain on a terminal.
func (c *cli) exact() io.Writer {
	if file, ok := c.stdout.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return &plainLines{w: file}
		}
	}
	return c.stdout
}

// plainLines passes whole lines through plain, so that no character is split.
type plainLines struct {
	w    io.Writer
	rest string
}

func (p *plainLines) Write(data []byte) (int, error) {
	text := p.rest + string(data)
	end := strings.LastIndexByte(text, '\n') + 1
	p.rest = text[end:]
	_, err := io.WriteString(p.w, plain(text[:end]))
	return len(data), err
}

// table prints rows in aligned columns.
func table(w io.Writer, rows [][]string) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = task.OneLine(plain(cell), 2000)
		}
		fmt.Fprintln(columns, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = columns.Flush()
}

func localTime(at time.Time) string {
	if at.IsZero() {
		return "unknown"
	}
	return at.Local().Format("2006-01-02 15:04")
}

func (c *cli) printNotes(notes []string) {
	for _, note := range notes {
		say(c.stderr, "%s", note)
	}
}

// quoted sets text apart, so that none of its lines can pass for one of Drover's.
func quoted(indent, text string) string {
	bar := indent + "| "
	return bar + strings.ReplaceAll(text, "\n", "\n"+bar)
}

// quotedBlock is quoted for what follows a heading.
func quotedBlock(text string) string { return quoted("    ", strings.TrimRight(text, "\n")) }

// quotedBelow is quoted for what ends a line, and is nothing for no text.
func quotedBelow(text string) string {
	if text == "" {
		return ""
	}
	return "\n" + quoted("  ", text)
}
