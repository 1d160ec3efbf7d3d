package changes

import (
	"cmp"
	"fmt"

	"fyne.io/fyne/v2"

	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

const truncated = "The rest of this diff is too long to show. Merge lands all of it, and “drover diff” prints it."

func noteRow(icon theme.Icon, color fyne.ThemeColorName, text string) textview.Row {
	return textview.Row{
		Wrap: true, Pad: 6, Indent: 8 + textview.IconIndent, Icon: textview.Icon{Name: icon, Color: color},
		Spans: []textview.Span{{Text: text, Style: textview.Style{Color: color}}},
	}
}

// addNotes says what the lines of a diff do not.
func (s *sheet) addNotes() {
	d := s.doc
	for _, note := range notes(d) {
		s.add(-1, "", nil, noteRow(theme.IconInfo, theme.Dim, note))
	}
	if d.withheld {
		show := step{Button: button("Show the diff", theme.Accent, s.tab.reveal)}
		if d.file.Fold == task.FoldWhitespace {
			show.Button = button("Show white space", theme.Accent, s.tab.toggleWhitespace)
		}
		s.add(-1, "", []step{show}, noteRow(theme.IconInfo, theme.Dim, d.file.Fold.Label()+", so its diff is folded"))
	}
	if d.pictures != nil {
		s.add(-1, "", nil, textview.Row{Object: s.tab.frame.gallery.of(d.pictures), Pad: 8, Indent: 8})
	}
}

func (s *sheet) addEnd() {
	last := len(s.doc.entries) - 1
	switch {
	case !s.doc.complete():
		s.add(last, "", nil, noteRow(theme.IconWorking, theme.Dim, fmt.Sprintf("Loading the rest of %s…", task.Count(s.doc.diff.Total, "line"))))
	case s.doc.diff.Truncated:
		s.add(last, "", nil, noteRow(theme.IconAlert, theme.Warning, truncated))
	}
}

func notes(d *document) (out []string) {
	file := d.file
	if file.Inside.Submodule != "" {
		out = append(out, "Inside the submodule "+file.Inside.Submodule)
	}
	if file.OldPath != "" {
		out = append(out, "Renamed from "+file.OldPath)
	}
	switch mode := cmp.Or(file.Mode, file.OldMode); {
	case file.OldMode != "" && file.Mode != "" && file.OldMode != file.Mode:
		out = append(out, "Changed from "+modeName(file.OldMode)+" to "+modeName(file.Mode))
	case mode == task.ModeSymlink:
		out = append(out, "A symbolic link: its line is the path that it points to")
	case mode == task.ModeSubmodule:
		out = append(out, "A submodule: its line is the commit that it points to")
	case file.OldMode == "" && mode == modeExecutable:
		out = append(out, "Added as "+modeName(mode))
	}
	switch {
	case d.withheld, d.pictures != nil, len(d.diff.Lines) > 0, d.diff.Truncated:
	case file.Binary:
		out = append(out, "Binary file, "+sizes(d))
	case file.Kind == task.FileAdded || file.Kind == task.FileDeleted:
		out = append(out, "Empty file")
	default:
		out = append(out, "No lines changed")
	}
	return out
}

func sizes(d *document) string {
	switch d.file.Kind {
	case task.FileAdded:
		return "added with " + bytesLabel(d.diff.Size)
	case task.FileDeleted:
		return "deleted with " + bytesLabel(d.diff.OldSize)
	}
	return bytesLabel(d.diff.OldSize) + " before and " + bytesLabel(d.diff.Size) + " after"
}

func bytesLabel(n int64) string {
	switch {
	case n < 1<<10:
		return task.Count(int(n), "byte")
	case n < 1<<20:
		return fmt.Sprintf("%.1f KB", float64(n)/(1<<10))
	}
	return fmt.Sprintf("%.1f MB", float64(n)/(1<<20))
}

const modeExecutable = "100755"

func modeName(mode string) string {
	switch mode {
	case "100644":
		return "a regular file"
	case modeExecutable:
		return "an executable file"
	case task.ModeSymlink:
		return "a symbolic link"
	case task.ModeSubmodule:
		return "a submodule"
	}
	return "mode " + mode
}
