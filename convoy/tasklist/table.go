package tasklist

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"drover/convoy/api"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// row is a record that has some text.
type row struct {
	line int
	// cells have no space round them, and the last is not empty.
	cells []string
}

// oneColumn is a separator that no text has. A spreadsheet with one column may leave its commas unquoted.
const oneColumn = '\x1f'

var separators = []rune{'\t', ';', ','}

var (
	// separatorLine is how Excel is told the separator.
	separatorLine = lazy.Regexp(`(?i)\A\s*"?sep=(.)"?[,;\t]*(?:\n|\z)`)
	quotedCell    = lazy.Regexp(`^"(?:[^"]|"")*"`)
	markdownStart = lazy.Regexp("^(?:[-*+] |\\d+[.)] |## |```|~~~)")
)

// readRows returns up to limit rows, or all for -1. It also returns those before a fault.
func readRows(text string, separator rune, limit int) (rows []row, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// A quote inside a cell is common in a file that was typed. Cells that begin with one are checked below.
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = separator != '\t'
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	for len(rows) != limit {
		cells, err := reader.Read()
		if err != nil {
			// With lazy quotes and any number of cells, only the end of the text is an error.
			return rows, nil //nolint:nilerr
		}
		for i := range cells {
			line, column := reader.FieldPos(i)
			if !isWellQuoted(text[min(starts[line-1]+column-1, len(text)):], separator) {
				return rows, refuse("The cell that starts with a quote on line %d does not end with one; put quotes round the whole cell, and double each quote inside it.", line)
			}
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 0 {
			line, _ := reader.FieldPos(0)
			rows = append(rows, row{line, cells})
		}
	}
	return rows, nil
}

// isWellQuoted reports whether the cell at the start of a text, if it is quoted, ends where its quotes do.
func isWellQuoted(text string, separator rune) bool {
	if !strings.HasPrefix(text, `"`) {
		return true
	}
	cell := quotedCell().FindString(text)
	next, size := utf8.DecodeRuneInString(text[len(cell):])
	return cell != "" && (size == 0 || next == '\n' || next == separator)
}

// header is the row that names the columns.
type header struct {
	separator rune
	line      int
	names     []string
}

// rowsAboveHeader is how many rows of title and notes may come first.
const rowsAboveHeader = 8

// withoutSeparatorLine returns the separators that a text may have, and the text with a blank line for one that names it.
func withoutSeparatorLine(text string) (string, []rune) {
	found := separatorLine().FindStringSubmatch(text)
	if found == nil || found[1] == `"` {
		return text, separators
	}
	return strings.Repeat("\n", strings.Count(found[0], "\n")) + text[len(found[0]):], []rune(found[1])
}

// findHeader returns the row that names the most columns, one of which must hold the task.
func findHeader(text string) (best header, found bool) {
	text, candidates := withoutSeparatorLine(text)
	most := 0
	for _, separator := range slices.Concat([]rune{oneColumn}, candidates) {
		rows, _ := readRows(text, separator, rowsAboveHeader+1)
		for _, r := range rows {
			if markdownStart().MatchString(r.cells[0]) {
				break
			}
			// A row of several cells is a better header than a title such as "Tasks" above it.
			score := knownColumns(r.cells) * min(len(r.cells), 2)
			if score > most {
				most = score
				best = header{separator, r.line, r.cells}
			}
			if score > 1 {
				break
			}
		}
	}
	return best, most > 0
}

func (r Reader) readTable(text string) (*division, error) {
	head, hasHeader := findHeader(text)
	text, candidates := withoutSeparatorLine(text)
	found := &division{BatchList: api.BatchList{Format: api.FormatCSV}}
	if !hasHeader {
		var err error
		if head, err = r.guessHeader(text, candidates); err != nil {
			return nil, err
		}
		found.Notes = append(found.Notes, "The table has no header that Drover knows, so its first row is a task too.")
	}
	rows, err := readRows(text, head.separator, -1)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		switch {
		case r.line < head.line && found.Title == "" && len(r.cells) == 1:
			found.Title = strings.TrimLeft(r.cells[0], "# ")
		case r.line < head.line:
			found.skip(r.line, strings.Join(r.cells, " "), "above the header")
		case r.line > head.line:
			found.entries = append(found.entries, head.entryOf(r))
		}
	}
	others := slices.DeleteFunc(slices.Clone(head.names), func(name string) bool { return name == "" || columnOf(name) != otherColumn })
	if len(others) > 0 {
		found.Notes = append(found.Notes, fmt.Sprintf("These columns are no settings, so they are added to each prompt as text: %s.", task.Names(others, 8)))
	}
	return found, nil
}

var (
	quotedText = lazy.Regexp(`"[^"]*"`)
	// cellBreak is a separator that is not followed by a space, as the commas of a sentence are.
	cellBreak = lazy.Regexp(`\S *\t+ *\S|[^\s,;][,;]+[^\s,;]`)
	rowEnd    = lazy.Regexp(`(?m)([,;\t])$`)
)

// guessHeader reads a table with no header: one column of tasks, or two of which one holds projects.
func (r Reader) guessHeader(text string, candidates []rune) (header, error) {
	for _, separator := range candidates {
		rows, err := readRows(text, separator, -1)
		if err != nil || len(rows) == 0 {
			continue
		}
		for at, names := range [][]string{{"project", "prompt"}, {"prompt", "project"}} {
			if !slices.ContainsFunc(rows, func(one row) bool { return len(one.cells) != 2 || !r.IsProject(one.cells[at]) }) {
				return header{separator: separator, names: names}, nil
			}
		}
	}
	bare := quotedText().ReplaceAllString(text, "q")
	if cellBreak().MatchString(bare) {
		return header{}, refuse("The table has several columns, and no header that names the one with the task. Add a first row such as: prompt,project")
	}
	head := header{separator: oneColumn, names: []string{"prompt"}}
	// A sheet that once had more columns ends each row with their separators.
	if end := rowEnd().FindStringSubmatch(firstLine(bare)); end != nil {
		head.separator = rune(end[1][0])
	}
	return head, nil
}
