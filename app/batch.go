package app

import (
	"context"
	"path/filepath"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/newbatch"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (w *Window) newBatchForm(h host.Host) *newbatch.Form {
	form := newbatch.New(w.session, h)
	form.OnStarted = func(made []api.BatchItem) {
		w.form.BatchStarted(made)
		if w.page == newBatchPage {
			w.open(digestPage)
		}
	}
	return form
}

// beginBatch opens the form of a batch. With an empty source it keeps the rows that it has.
func (w *Window) beginBatch(source api.BatchSource, each api.NewTask) {
	w.open(newBatchPage)
	if source.Path != "" || source.Text != nil {
		w.batch().Begin(source, each)
	}
}

// pasted takes a paste that no text box did.
func (w *Window) pasted(fyne.Shortcut) {
	if w.page == newBatchPage && w.Canvas().Overlays().Top() == nil {
		w.batch().Paste()
	}
}

// offerBatch is for a file that was dropped on a task, where it is attached to the next message too.
func (w *Window) offerBatch(path string) {
	session.Call(w.session, nil, func(ctx context.Context, c *api.Client) (api.BatchList, error) {
		return c.ReadBatch(ctx, api.BatchSource{Path: path})
	}, func(list api.BatchList, _ error) {
		// What cannot be read as a list is just a file.
		if len(list.Items) < 2 {
			return
		}
		w.session.Toast(session.Toast{
			Text: task.OneLine(filepath.Base(path), 40) + " is a list.", Label: "Make " + task.Count(len(list.Items), "task") + "…",
			Do: func() {
				if strip := w.strip(); strip != nil {
					strip.Detach(path)
				}
				w.open(newBatchPage)
				w.batch().AddFile(path)
			},
		})
	})
}
