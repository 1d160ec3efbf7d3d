package changes

import (
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
)

const editorKey = "editor"

// editor is the box in which a comment is typed. There is one, which stays the
// same object through every update, and so keeps its caret and the keyboard.
type editor struct {
	tab     *Tab
	prompt  *kit.Prompt
	about   *kit.Label
	problem *kit.Paragraph
	save    *kit.Button

	draft        draft
	open, saving bool
}

func newEditor(t *Tab) *editor {
	e := &editor{tab: t, about: kit.NewLabel("", kit.Secondary), problem: kit.Problem()}
	e.save = kit.NewButton("", kit.Plain, e.submit)
	discard := kit.NewButton("Discard", kit.Quiet, func() { t.discardDraft(e.draft) })
	e.prompt = kit.NewPrompt("What should change here?", 2, kit.Column(6, e.problem, kit.Row(8, e.about, discard, e.save)))
	e.prompt.OnSend = e.submit
	e.prompt.OnEscape = func() {
		e.close()
		t.redraft()
	}
	e.prompt.OnChanged = func(text string) {
		e.draft.Text = text
		t.keep(e.draft)
		e.explain("")
	}
	return e
}

func (e *editor) holds(d draft) bool { return e.open && e.draft.Key == d.Key }

func (e *editor) show(d draft) {
	e.draft = d
	e.open = true
	e.prompt.SetText(d.Text)
	// The caret goes after the text.
	for _, key := range []fyne.KeyName{fyne.KeyPageDown, fyne.KeyEnd} {
		e.prompt.Input().TypedKey(&fyne.KeyEvent{Name: key})
	}
	e.save.SetText("Add comment")
	if d.Edits != 0 {
		e.save.SetText("Save")
	}
	e.tab.redraft()
	e.explain("")
	e.prompt.Focus()
}

// explain shows why the comment is not added, and brings the box into sight.
func (e *editor) explain(problem string) {
	e.problem.Say(problem)
	if strings.TrimSpace(e.draft.Text) == "" {
		e.save.SetDisabled("Type a comment first")
	} else {
		e.save.SetDisabled("")
	}
	if row := e.row(); row >= 0 {
		e.tab.View.Reveal(row)
	}
}

// row returns where the editor is in the view, or -1.
func (e *editor) row() int {
	if e.tab.page.sheet == nil {
		return -1
	}
	return e.tab.page.sheet.rowOfKey(editorKey, 0)
}

func (e *editor) close() {
	e.open = false
	// The cursor is left on what takes the editor's place.
	if row := e.row(); row >= 0 && e.focused() {
		_, _, beside := e.tab.View.Picked()
		e.tab.View.Pick(row, beside)
	}
	e.tab.releaseKeyboard()
}

func (e *editor) focused() bool {
	c := kit.CanvasOf(e.tab.View)
	return c != nil && c.Focused() == e.prompt.Input()
}

// releaseKeyboard hands the diff a keyboard that a closed editor still has.
func (t *Tab) releaseKeyboard() {
	if t.editor.focused() {
		kit.Focus(t.View)
	}
}

func (e *editor) submit() {
	if e.saving || !e.save.Enabled() {
		return
	}
	d := e.draft
	d.Edits = e.tab.stillEdits(d)
	e.saving = true
	e.tab.submit(d, func(err error) {
		e.saving = false
		switch {
		case !e.holds(d):
			e.tab.session.Report(err)
		case err != nil:
			e.explain(err.Error())
			e.prompt.Refresh()
		case e.draft.Text == d.Text:
			e.close()
		}
	})
}

// AddComment adds the comment that is being typed, and reports whether one is.
// The menu bar takes Ctrl+Enter before any text box sees it.
func (t *Tab) AddComment() bool {
	typing := t.active && t.editor.open && t.editor.focused()
	if typing {
		t.editor.submit()
	}
	return typing
}
