package steps

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func opening(where api.Open) func(*Runner) {
	return func(r *Runner) { r.Open(where) }
}

// Open shows the worktree, or one of its files, in another program. It changes
// nothing, so it keeps no step waiting.
func (r *Runner) Open(where api.Open) {
	id := r.Task.ID
	if where.Path != "" {
		id = r.Part().ID
	}
	session.Call(r.Session, nil, func(ctx context.Context, c *api.Client) (api.Opened, error) {
		return c.Open(ctx, id, where)
	}, func(opened api.Opened, err error) {
		if err == nil {
			r.Session.Toast(session.Toast{Text: "Opened in " + opened.Program + "."})
			return
		}
		m := banner.Problem("Not opened", err)
		if refusalOf(err).Code == task.CodeNoProgram && where.In == api.InEditor {
			m.Offer = offer.Offer{Label: "Choose an editor", Do: r.ShowSettings}
		}
		r.Task.Tell(id, m)
	})
}

func (r *Runner) showsFile() bool {
	return r.hasWorktree() && r.Task.Tab() == tab.Changes && r.Changes.Spot().Path != ""
}

func (r *Runner) copy(what, text string) {
	fyne.CurrentApp().Clipboard().SetContent(text)
	r.Session.Toast(session.Toast{Text: "Copied the " + what + "."})
}
