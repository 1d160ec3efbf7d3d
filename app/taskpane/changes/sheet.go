package changes

import (
	"cmp"
	"slices"
	"sort"

	"drover/app/textview"
)

// sheet is what the view shows: a document's entries, with extras among them.
// Only the extras exist as rows, so changing them costs the same in any diff.
type sheet struct {
	tab    *Tab
	doc    *document
	extras []extra
	// commented is the lines that have a comment that is still open.
	commented []stretch
}

// extra is a row that is not the diff's own: a note, a flag, or part of a comment.
type extra struct {
	row textview.Row
	// after is the entry that it follows, or -1 at the top.
	after int
	// key and part find it again in the next sheet.
	key  string
	part int
	// steps are what can be done about it. Enter takes the first.
	steps []step
}

// step is a button on an extra, and the key that presses it.
type step struct {
	textview.Button
	key rune
}

func (s *sheet) add(after int, key string, steps []step, rows ...textview.Row) {
	for _, step := range steps {
		rows[0].Buttons = append(rows[0].Buttons, step.Button)
	}
	for i, row := range rows {
		row.Aside = true
		s.extras = append(s.extras, extra{row: row, after: after, key: key, part: i, steps: steps})
	}
}

// decorate shows the page's document with its notes, flags and comments as they are now.
func (t *Tab) decorate() {
	was := t.page.sheet
	s := &sheet{tab: t, doc: t.page.doc}
	switch {
	case t.overview:
		s.doc = &document{}
		s.addOverview()
	case s.doc == nil:
		return
	default:
		s.addNotes()
		s.addFlags()
		s.addComments()
		s.addEnd()
	}
	slices.SortStableFunc(s.extras, func(a, b extra) int { return cmp.Compare(a.after, b.after) })
	t.Notice.Clear()
	t.page.sheet = s
	if was == nil {
		t.View.SetSource(s)
	} else {
		if was.doc.split != s.doc.split {
			t.View.ForgetWidths()
		}
		t.View.Replace(s, func(row int) int { return s.follow(was, row) })
	}
	t.colour()
}

// Len implements [textview.Source].
func (s *sheet) Len() int { return len(s.doc.entries) + len(s.extras) }

// Row implements [textview.Source].
func (s *sheet) Row(row int) textview.Row {
	if x := s.extraAt(row); x != nil {
		return x.row
	}
	return s.entryRow(s.doc.entries[s.entryAt(row)])
}

// Texts implements [textview.Source]. A line that is on both sides is found once.
func (s *sheet) Texts(row int) [2]string {
	i, x := s.locate(row)
	if x != nil {
		return [2]string{x.row.Text()}
	}
	switch e := s.doc.entries[i]; {
	case !s.doc.split:
		return [2]string{textOf(e.line())}
	case e.left == e.right:
		return [2]string{"", textOf(e.right)}
	default:
		return [2]string{textOf(e.left), textOf(e.right)}
	}
}

func (s *sheet) rowOfExtra(i int) int { return s.extras[i].after + 1 + i }

func (s *sheet) rowOfEntry(entry int) int {
	return entry + sort.Search(len(s.extras), func(i int) bool { return s.extras[i].after >= entry })
}

// rowOfKey returns the row of an extra's part, or -1.
func (s *sheet) rowOfKey(key string, part int) int {
	if i := slices.IndexFunc(s.extras, func(x extra) bool { return x.key == key && x.part == part }); i >= 0 {
		return s.rowOfExtra(i)
	}
	return -1
}

// locate returns the entry on a row, or the extra on it and the entry that it follows.
func (s *sheet) locate(row int) (entry int, x *extra) {
	i := sort.Search(len(s.extras), func(i int) bool { return s.rowOfExtra(i) >= row })
	if i < len(s.extras) && s.rowOfExtra(i) == row {
		return s.extras[i].after, &s.extras[i]
	}
	return row - i, nil
}

func (s *sheet) entryAt(row int) int {
	entry, _ := s.locate(row)
	return entry
}

func (s *sheet) extraAt(row int) *extra {
	_, x := s.locate(row)
	return x
}

// follow returns where a row of the sheet before is in this one.
func (s *sheet) follow(was *sheet, row int) int {
	entry, x := was.locate(row)
	if x != nil && x.key != "" {
		if found := s.rowOfKey(x.key, x.part); found >= 0 {
			return found
		}
	}
	if entry < 0 {
		return min(row, s.Len()-1)
	}
	// An extra that has gone gives way to the last one in its place.
	if x != nil && was.doc == s.doc {
		return s.rowOfEntry(entry+1) - 1
	}
	if was.doc != s.doc {
		entry = s.doc.follow(was.doc, entry)
	}
	return max(s.rowOfEntry(entry), 0)
}
