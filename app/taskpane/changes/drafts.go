package changes

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/app/session"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// draft names the trees that it was begun on, so the engine gets the lines that
// the user meant, however the file has moved on.
type draft struct {
	api.NewComment
	Task task.ID `json:"task"`
	// Edits is the comment that this is a new text for, or 0.
	Edits int `json:"edits,omitempty"`
	// Code is its last line, by which its place is found when the file changes.
	Code string `json:"code,omitempty"`
	// Key is its name among the session's drafts.
	Key string `json:"key"`
}

func draftPrefix(id task.ID) string { return "comment/" + string(id) + "/" }

func (t *Tab) newDraft(shown api.ShownFile) draft {
	return draft{NewComment: api.NewComment{ShownFile: shown}, Task: t.task.ID, Key: draftPrefix(t.task.ID) + uuid.NewString()}
}

func (t *Tab) savedDraft(key string) (d draft, found bool) {
	err := json.Unmarshal([]byte(t.session.Draft(key)), &d)
	return d, err == nil
}

func placeOf(d draft) task.Comment {
	return task.Comment{Path: d.Path, Side: d.Side, Line: d.Line, EndLine: d.EndLine}
}

// drafts returns the task's drafts, with the one in the editor even while it is blank.
func (t *Tab) drafts() (out []draft) {
	e := t.editor
	for _, key := range slices.Sorted(maps.Keys(t.session.State().Drafts)) {
		if !strings.HasPrefix(key, draftPrefix(t.task.ID)) {
			continue
		}
		if d, found := t.savedDraft(key); found && !e.holds(d) {
			out = append(out, d)
		}
	}
	if e.open {
		out = append(out, e.draft)
	}
	for i, d := range out {
		out[i].Edits = t.stillEdits(d)
	}
	return out
}

// stillEdits returns 0 once the comment that a draft edits is sent or gone. The draft then makes a new one.
func (t *Tab) stillEdits(d draft) int {
	if i := t.commentIndex(d.Edits); i >= 0 && t.review.Comments[i].State != task.CommentSent {
		return d.Edits
	}
	return 0
}

// keep saves a draft. A blank one is dropped.
func (t *Tab) keep(d draft) {
	var saved []byte
	if strings.TrimSpace(d.Text) != "" {
		saved, _ = json.Marshal(d) // Strings and numbers cannot fail.
	}
	t.session.SetDraft(d.Key, string(saved))
}

// forget drops a draft, unless more was typed in it since.
func (t *Tab) forget(d draft) {
	if saved, _ := t.savedDraft(d.Key); saved.Text == d.Text {
		t.session.SetDraft(d.Key, "")
	}
}

func (t *Tab) discardDraft(d draft) {
	t.forget(d)
	if t.editor.holds(d) {
		t.editor.close()
	}
	t.redraft()
	if strings.TrimSpace(d.Text) != "" {
		t.session.Toast(session.Toast{Text: "Draft discarded.", Undo: func() {
			t.keep(d)
			t.redraft()
		}})
	}
}

// redraft shows a change to the drafts.
func (t *Tab) redraft() {
	t.decorate()
	t.render()
}

// draftOf returns a draft that would make the same comment again.
func (t *Tab) draftOf(c task.Comment) draft {
	d := t.newDraft(api.ShownFile{View: t.review.View, Path: c.Path})
	d.Text = c.Text
	if i := t.index(c.Path); i >= 0 {
		d.ShownFile = api.Shown(t.review.View, t.review.Files[i].FileChange)
	}
	// An outdated comment's lines are no longer there.
	if !c.Outdated {
		d.Side = c.Side
		d.Line = c.Line
		d.EndLine = c.EndLine
		d.Code = c.Code[strings.LastIndexByte(c.Code, '\n')+1:]
	}
	return d
}

// place returns the entry that a draft stands under.
func (d *document) place(of draft) int {
	at := d.find(of.Side, of.EndLine)
	if at < 0 || of.From == d.shown.From && of.To == d.shown.To {
		return at
	}
	return d.nearest(at, func(i int) bool {
		line := d.entries[i].on(of.Side)
		return line != nil && line.Text == of.Code
	})
}

func (s *sheet) addDraft(after int, d draft) {
	t := s.tab
	place := placeOf(d)
	if after >= 0 && d.Line > 0 && s.doc.entries[after].on(d.Side) != nil {
		place.EndLine = numberOn(d.Side, *s.doc.entries[after].on(d.Side))
		place.Line = max(1, place.EndLine-(d.EndLine-d.Line))
	}
	if t.editor.holds(d) {
		t.editor.about.SetText("On " + where(place, t.overview))
		s.add(after, editorKey, nil, textview.Row{Object: t.editor.prompt, Indent: s.doc.indent(), Pad: 6})
		return
	}
	steps := []step{
		{button("Resume", theme.Accent, func() { t.editor.show(d) }), 'e'},
		{button("Discard", theme.Dim, func() { t.discardDraft(d) }), deleteKey},
	}
	heading := []textview.Span{
		{Text: "Draft", Style: textview.Style{Size: textview.Small, Color: theme.Warning}},
		{Text: " on " + where(place, t.overview) + " · not added yet", Style: small},
	}
	s.add(after, d.Key, steps, s.card(theme.Line, heading, "", d.Text, textview.Style{})...)
}

// commentOnLines opens the editor on the lines under the cursor or, if there are none, on the file.
func (t *Tab) commentOnLines() {
	s := t.page.sheet
	if t.page.doc == nil {
		if t.path == "" {
			t.commentOnWhole()
		}
		return
	}
	first, last, beside := t.View.Picked()
	var entries []entry
	for row := first; row <= min(last, s.Len()-1); row++ {
		// On a comment or a flag alone, it is about the line above.
		if i, x := s.locate(row); i >= 0 && (x == nil || first == last) {
			entries = append(entries, s.doc.entries[i])
		}
	}
	onNew := func(e entry) bool { return e.right != nil && e.right.New > 0 }
	removed := func(e entry) bool { return e.left != nil && e.left.Kind == task.LineRemoved }
	d := t.newDraft(s.doc.shown)
	d.Side = task.SideNew
	if !slices.ContainsFunc(entries, onNew) || s.doc.split && !beside && slices.ContainsFunc(entries, removed) {
		d.Side = task.SideOld
	}
	for _, e := range entries {
		if line := e.on(d.Side); line != nil && line.Kind != task.LineNote {
			d.EndLine = numberOn(d.Side, *line)
			d.Code = line.Text
			if d.Line == 0 {
				d.Line = d.EndLine
			}
		}
	}
	if d.Line == 0 {
		d.Side = ""
	}
	t.begin(d)
}

func (t *Tab) commentOnFile() {
	if t.page.doc != nil {
		t.begin(t.newDraft(t.page.doc.shown))
	}
}

func (t *Tab) commentOnWhole() {
	if t.canComment() {
		t.showOverview()
		t.begin(t.newDraft(api.ShownFile{View: t.review.View}))
	}
}

func (t *Tab) editComment(c task.Comment) {
	d := t.draftOf(c)
	d.Edits = c.ID
	t.begin(d)
}

// begin opens the editor on a new draft, or on the one that is already at that spot.
func (t *Tab) begin(d draft) {
	if !t.canComment() {
		return
	}
	for _, other := range t.drafts() {
		if placeOf(other) == placeOf(d) && other.Code == d.Code && other.Edits == d.Edits {
			d = other
		}
	}
	t.editor.show(d)
}
