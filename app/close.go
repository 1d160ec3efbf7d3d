package app

import (
	"context"
	"errors"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// requestClose closes the window, after asking what becomes of unfinished work.
func (w *Window) requestClose() {
	status := w.session.Status()
	unfinished := status.Busy + status.Queued + status.Waiting
	if client, _ := w.session.Client(); client == nil || unfinished+status.Serving == 0 {
		w.Close()
		return
	}
	w.closePopup()
	if unfinished == 0 {
		kit.Confirm(w.Canvas(), task.Count(status.Serving, "run command")+" still running", "A run command goes on without this window, until you stop it or close its task.",
			kit.NewButton("Leave it running", kit.Plain, w.Close), kit.NewButton("Stop and quit", kit.Primary, w.stopAndQuit))
		return
	}
	kit.Confirm(w.Canvas(), task.Count(unfinished, "task")+" still to finish",
		"Agents can carry on without this window, and their results will be here when you open it again. If you stop them, their work so far is kept.",
		kit.NewButton("Stop agents and quit", kit.Plain, w.stopAndQuit),
		kit.NewButton("Keep working in the background", kit.Primary, w.Close))
}

func (w *Window) stopAndQuit() {
	s := w.session
	s.ExpectQuit()
	s.Toast(session.Toast{Text: "Stopping the agents and saving their work…"})
	session.Do(s, nil, func(ctx context.Context, c *api.Client) error { return c.Quit(ctx, api.Quit{}) }, func(err error) {
		if err != nil && !errors.Is(err, api.ErrDisconnected) {
			s.Retry()
			s.Report(err)
			return
		}
		w.Close()
	})
}
