// Package savedialog has the dialogs that edit a part of a task, and lose nothing that was typed.
package savedialog

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/convoy/api"
)

// Box returns a box that starts with text. What is typed in it is kept under key until forget is called.
func Box(s *session.Session, key, text string, rows int) (box *kit.Prompt, forget func()) {
	box = kit.NewPrompt("", rows, kit.Row(0))
	box.SetText(cmp.Or(s.Draft(key), text))
	box.OnChanged = func(text string) { s.SetDraft(key, text) }
	return box, func() { s.SetDraft(key, "") }
}

// Save is the call that stores an edit. It runs off the UI thread.
type Save func(context.Context, *api.Client) (api.Task, error)

// Form describes a dialog with a Save button.
type Form struct {
	Title string
	Body  *fyne.Container
	// Problem is added to Body, and shows a refusal.
	Problem *kit.Paragraph
	// Read is called on the UI thread when Save is pressed.
	Read    func() Save
	OnSaved func()
}

// Show opens a dialog that stays open, with the refusal, until it has saved.
func Show(s *session.Session, shown *current.Task, form Form) *kit.Popup {
	save := kit.NewButton("Save", kit.Primary, nil)
	form.Body.Add(form.Problem)
	dialog := kit.ShowDialog(shown.Canvas(), form.Title, form.Body, save)
	save.OnTapped = func() {
		session.Call(s, nil, form.Read(), func(t api.Task, err error) {
			if err != nil {
				form.Problem.Say(err.Error())
				dialog.Refresh()
				return
			}
			dialog.Close()
			form.OnSaved()
			shown.TakeNews(t)
		})
	}
	return dialog
}
