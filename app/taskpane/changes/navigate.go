package changes

import (
	"cmp"
	"path"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/app/theme"
	"drover/convoy/task"
)

// Step shows the next file, or for -1 the previous one. Before the first come the comments.
func (t *Tab) Step(by int) {
	if i := t.index(t.path) + by; i == -1 && t.remarks() > 0 {
		t.showOverview()
	} else {
		t.pick(i)
	}
}

func (t *Tab) pick(i int) {
	if i < 0 || i >= len(t.review.Files) || t.review.Files[i].Path == t.path && t.page.doc != nil {
		return
	}
	t.path = t.review.Files[i].Path
	t.overview = false
	t.editor.open = false
	t.releaseKeyboard()
	t.turnPage()
	t.present()
	t.render()
	t.files.reveal()
}

func (t *Tab) showOverview() {
	t.path = ""
	t.overview = true
	t.turnPage()
	t.decorate()
	t.render()
	t.files.reveal()
}

// goTo shows an extra of a file, with the cursor on it. With reveal it unfolds a generated file.
func (t *Tab) goTo(path, key string, reveal bool) {
	t.pick(t.index(path))
	t.page.revealed = t.page.revealed || reveal
	t.page.arrive = func() {
		if row := t.page.sheet.rowOfKey(key, 0); row >= 0 {
			t.View.ScrollToRow(row - 6)
			t.View.Pick(row, true)
			kit.Focus(t.View)
		}
	}
	t.present()
}

// entryAtCursor returns the entry that the line cursor is on or under, and whether there is one.
func (t *Tab) entryAtCursor() (entry, bool) {
	if t.page.doc == nil || len(t.page.doc.entries) == 0 {
		return entry{}, false
	}
	row, _, _ := t.View.Picked()
	return t.page.doc.entries[max(t.page.sheet.entryAt(row), 0)], true
}

func (t *Tab) hunkAtCursor() (id string) {
	if e, found := t.entryAtCursor(); found && len(t.page.doc.diff.Hunks) > 0 {
		return t.page.doc.diff.Hunks[e.hunk].ID
	}
	return ""
}

func (t *Tab) goToHunk(hunk int) {
	row := t.page.sheet.rowOfEntry(t.page.doc.head(hunk))
	// The first hunk has the file's notes and flags above it.
	t.View.ScrollToRow(row)
	if hunk == 0 {
		t.View.ScrollToRow(0)
	}
	t.View.Pick(row, true)
}

// stepHunk goes on to the neighbouring file after the last hunk, or before the first.
func (t *Tab) stepHunk(by int) {
	e, found := t.entryAtCursor()
	if hunk := int(e.hunk) + by; found && hunk >= 0 && hunk < len(t.page.doc.diff.Hunks) {
		t.goToHunk(hunk)
	} else {
		t.Step(by)
	}
}

// nextComment goes to the next comment or draft of this page, and round again.
func (t *Tab) nextComment() {
	s := t.page.sheet
	if s == nil {
		return
	}
	var rows []int
	for i, x := range s.extras {
		if x.part == 0 && x.steps != nil && x.row.Card != nil {
			rows = append(rows, s.rowOfExtra(i))
		}
	}
	if at, _, _ := t.View.Picked(); len(rows) > 0 {
		next, _ := slices.BinarySearch(rows, at+1)
		t.View.Reveal(min(rows[next%len(rows)]+2, s.Len()-1))
		t.View.Pick(rows[next%len(rows)], true)
	}
}

func (t *Tab) chooseFile() {
	choices := kit.Choices{Search: "Search files", Width: 460, OnPicked: func(path string) {
		if path == "" {
			t.showOverview()
		} else {
			t.pick(t.index(path))
		}
	}}
	if n := t.remarks(); n > 0 {
		choices.Options = []kit.Option{{Label: overviewName, Hint: task.Count(n, "comment"), Mark: commentMark}}
	}
	for _, file := range t.review.Files {
		folder, name := path.Split(file.Path)
		choices.Options = append(choices.Options, kit.Option{
			Value: file.Path, Label: name, Detail: folder, Mark: cmp.Or(markOf(file), kit.Mark{Icon: theme.IconFile, Color: theme.Dim}),
			Hint: cmp.Or(uncounted(file), words.Lines(file.Added, file.Removed)),
		})
	}
	if t.frame.compact {
		t.choose(t.frame.chooser, choices, t.path)
	} else {
		t.choose(t.frame.title, choices, t.path)
	}
}

func (t *Tab) choose(anchor fyne.CanvasObject, choices kit.Choices, current string) {
	kit.ShowChooser(kit.CanvasOf(t.View), anchor, choices, current)
}
