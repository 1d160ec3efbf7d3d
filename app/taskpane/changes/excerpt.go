package changes

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"

	"drover/app/textview"
	"drover/app/textview/syntax"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// The first read of an excerpt is about a screen or three, and each later one as much as is cheap to fetch.
const (
	firstLines, firstFiles = 120, 6
	laterLines, laterFiles = api.DiffPage, 100
)

// Excerpt is the start of a task's changes as rows, for a page that shows several tasks. It never changes once it is read.
type Excerpt struct {
	Rows []textview.Row
	// unread are the files that Rows does not hold whole.
	unread []excerptFile
}

type excerptFile struct {
	task.ReviewFile
	id   task.ID
	view task.View
	// name is the path, under its project's name in a linked task.
	name string
	// pressing files are read whole from the start.
	pressing bool
	// read of its total lines are in the excerpt.
	read, total int
}

// rank puts first what the reviewer must see, and last what is seldom worth reading.
func (f excerptFile) rank() int {
	switch {
	case f.pressing:
		return 0
	case len(f.Flags) > 0:
		return 1
	case f.Fold == "":
		return 2
	}
	return 3
}

// ReadExcerpt reads all of the files named in pressing, and the first lines of the others. It runs off the UI thread.
func ReadExcerpt(ctx context.Context, c *api.Client, t api.Task, pressing []string) (Excerpt, error) {
	parts := []string{""}
	if t.Linked != nil {
		parts = nil
	}
	for _, part := range t.Linked {
		parts = append(parts, part.Name)
	}
	var e Excerpt
	for _, part := range parts {
		id := t.ID.In(part)
		review, err := c.Review(ctx, id, api.ReviewQuery{})
		if err != nil {
			return Excerpt{}, err
		}
		for _, file := range review.Files {
			name := path.Join(part, file.Path)
			e.unread = append(e.unread, excerptFile{ReviewFile: file, id: id, view: review.View, name: name, pressing: slices.Contains(pressing, name)})
		}
	}
	slices.SortStableFunc(e.unread, func(a, b excerptFile) int { return a.rank() - b.rank() })
	return e.extended(ctx, c, firstLines, firstFiles)
}

// More returns a longer excerpt. It runs off the UI thread.
func (e Excerpt) More(ctx context.Context, c *api.Client) (Excerpt, error) {
	return e.extended(ctx, c, laterLines, laterFiles)
}

// Rest says what the excerpt lacks, as in "2 more files". It is empty for one that is whole.
func (e Excerpt) Rest() string {
	if len(e.unread) == 0 {
		return ""
	}
	next := e.unread[0]
	if next.read == 0 {
		return task.Count(len(e.unread), "more file")
	}
	lines := task.Count(next.total-next.read, "more line")
	if len(e.unread) == 1 {
		return lines
	}
	return lines + " and " + task.Count(len(e.unread)-1, "more file")
}

// LacksPressing reports whether some of a pressing file has yet to be read.
func (e Excerpt) LacksPressing() bool { return len(e.unread) > 0 && e.unread[0].pressing }

func (e Excerpt) extended(ctx context.Context, c *api.Client, lines, files int) (Excerpt, error) {
	first := len(e.Rows) == 0
	e.Rows = slices.Clip(e.Rows)
	e.unread = slices.Clone(e.unread)
	for len(e.unread) > 0 {
		f := &e.unread[0]
		limit := lines
		if f.pressing {
			limit = laterLines
		} else if lines <= 0 || files <= 0 || first && f.Fold != "" && len(e.Rows) > 0 {
			break
		}
		diff, err := c.Diff(ctx, f.id, api.Shown(f.view, f.FileChange), f.read, limit)
		if err != nil {
			return Excerpt{}, err
		}
		e.Rows = append(e.Rows, f.rows(diff)...)
		lines -= len(diff.Lines)
		files--
		next, more := diff.Next()
		if more {
			f.read = next
			f.total = diff.Total
			break
		}
		e.unread = e.unread[1:]
	}
	return e, nil
}

// rows draws a page of the file's diff.
func (f *excerptFile) rows(diff task.FileDiff) (rows []textview.Row) {
	d := &document{file: f.ReviewFile, diff: diff, language: syntax.ForFile(f.Path), digits: 3}
	if f.read == 0 {
		rows = f.headRows(d)
	}
	a := arranger{document: d}
	for i, line := range diff.Lines {
		if line.Kind == task.LineHunk {
			a.add(entry{gap: &task.Gap{}})
		} else {
			a.addLines(diff.Lines[i : i+1])
		}
	}
	d.digits = max(d.digits, len(strconv.Itoa(int(max(a.old, a.new)))))
	coloured := d.colour(0, len(d.entries))
	for i, e := range d.entries {
		if line := e.line(); line != nil {
			row := codeRow(line, coloured[line], d.number(cmp.Or(line.New, line.Old))+" ")
			row.Wrap = true
			row.Hangs = true
			rows = append(rows, row.Chunks()...)
		} else if f.read+i > 0 {
			rows = append(rows, textview.Row{
				Aside: true, Background: theme.Panel, Indent: textview.IconIndent, Icon: textview.Icon{Name: theme.IconMore, Color: theme.Dim},
				Spans: []textview.Span{{Text: task.OneLine(diff.Lines[i].Text, 120), Style: small}},
			})
		}
	}
	if _, more := diff.Next(); !more && diff.Truncated {
		rows = append(rows, noteRow(theme.IconAlert, theme.Warning, truncated))
	}
	return rows
}

// headRows name the file, and say what its lines do not.
func (f *excerptFile) headRows(d *document) []textview.Row {
	rows := []textview.Row{{
		Aside: true, Parted: true, Background: theme.Panel, Pad: 4,
		Spans: []textview.Span{{Text: f.name, Style: textview.Style{Size: textview.Small, Bold: true}}},
	}}
	for _, note := range notes(d) {
		rows = append(rows, noteRow(theme.IconInfo, theme.Dim, note))
	}
	for _, flag := range f.Flags {
		label := flag.Kind.Label()
		if _, line := flagLine(flag); line > 0 {
			label += fmt.Sprint(", line ", line)
		}
		rows = append(rows, noteRow(flagMark.Icon, flagMark.Color, label+": "+flag.Detail))
	}
	return rows
}
