// Package tasklist divides a text into the items of a batch: a Markdown list, Markdown sections or CSV.
// It touches no disk. All of the text goes into an item, is reported as skipped, or has the text refused.
package tasklist

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Reader says how to read a text.
type Reader struct {
	// Format is empty to have it told from the text and from FileName.
	Format   api.ListFormat
	FileName string
	// IsProject reports whether a heading, or the word ahead of an item, is the name or the path of a project.
	IsProject func(name string) bool
}

// Read returns the items of a text. Their projects are left as the text names them.
func (r Reader) Read(saved []byte) (api.BatchList, error) {
	text, err := decode(saved)
	if err != nil {
		return api.BatchList{}, err
	}
	found, err := r.divide(text)
	if err != nil {
		return api.BatchList{}, err
	}
	return found.list()
}

func (r Reader) divide(text string) (*division, error) {
	switch r.Format {
	case api.FormatCSV:
		return r.readTable(text)
	case api.FormatList, api.FormatSections:
		return r.readMarkdown(text)
	case "":
	default:
		return nil, refuse("The format must be %s, %s or %s.", api.FormatList, api.FormatSections, api.FormatCSV)
	}
	switch strings.ToLower(filepath.Ext(r.FileName)) {
	case ".csv", ".tsv":
		return r.readTable(text)
	case ".md", ".markdown":
		return r.readMarkdown(text)
	}
	head, hasHeader := findHeader(text)
	if hasHeader && len(head.names) > 1 {
		return r.readTable(text)
	}
	found, err := r.readMarkdown(text)
	// Cells that were copied from a spreadsheet have tabs between them.
	if errors.Is(err, errProse) && (hasHeader || strings.Contains(strings.TrimSpace(firstLine(text)), "\t")) {
		return r.readTable(text)
	}
	return found, err
}

// mostLines bounds the time of reading, which goes by lines more than by bytes.
const mostLines = 50_000

var errProse = refuse(`The text has no list, no ## sections and no CSV header, so Drover cannot tell where a task begins. Start each task with "- " on a line of its own.`)

func refuse(format string, args ...any) error { return task.Refuse(task.CodeInvalid, format, args...) }

// decode returns a saved text as UTF-8, with each line ended by a line feed.
func decode(saved []byte) (string, error) {
	if len(saved) > task.MaxBatchBytes {
		return "", refuse("The list is longer than %d MiB; split it, or move long texts into files that its items name.", task.MaxBatchBytes>>20)
	}
	if bytes.HasPrefix(saved, []byte("\xff\xfe")) || bytes.HasPrefix(saved, []byte("\xfe\xff")) {
		var err error
		saved, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(saved)
		if err != nil {
			return "", refuse("The list is not the UTF-16 that it claims to be; save it as UTF-8.")
		}
	}
	// Files that were joined have a byte order mark at the start of each.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(saved))
	switch {
	case strings.HasPrefix(text, "PK\x03\x04"), strings.HasPrefix(text, "\xd0\xcf\x11\xe0"), strings.HasPrefix(text, `{\rtf`):
		return "", refuse("This is a spreadsheet or a formatted document, and not plain text; save it as CSV or as plain text.")
	case strings.Contains(text, "\x00"):
		return "", refuse("The list is not plain text, or is UTF-16 with no byte order mark; save it as UTF-8.")
	case strings.Count(text, "\n") > mostLines:
		return "", refuse("The list has more than %d lines; split it, or take out what is done.", mostLines)
	case strings.TrimSpace(text) == "":
		return "", refuse("The list is empty.")
	}
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return "", refuse("Line %d is not UTF-8; save the list as UTF-8, which Excel calls “CSV UTF-8”.", i+1)
		}
	}
	return text, nil
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	return first
}
