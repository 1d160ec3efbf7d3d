package landing

import (
	"context"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
)

// ShowExport saves a task's patch in a file, or copies it.
func ShowExport(c fyne.Canvas, s *session.Session, h host.Host, t api.Task) {
	x := &sheet{session: s}
	path := kit.NewField("The file to write")
	problem := kit.Problem()
	name := "drover-" + string(t.ID) + ".patch"
	path.SetText(h.Short(filepath.Join(h.Home, name)))
	path.OnSubmitted = func(string) { x.submit.OnTapped() }
	finish := func(err error, done string) {
		if err != nil {
			problem.Say(err.Error())
			x.refresh()
			return
		}
		x.popup.Close()
		s.Toast(session.Toast{Text: done})
	}
	x.submit = kit.NewButton("Save", kit.Primary, func() {
		to := h.Path(path.Text)
		session.Do(s, nil, func(ctx context.Context, c *api.Client) error { return c.ExportPatch(ctx, t.ID, to) },
			func(err error) { finish(err, "Saved the patch as "+h.Short(to)+".") })
	})
	choose := kit.NewButton("Choose a folder…", kit.Plain, func() {
		session.Go(s, nil, func(ctx context.Context) (string, error) { return h.PickFolder(ctx, "Save the patch in") }, func(folder string, err error) {
			if err != nil {
				finish(err, "")
			} else if folder != "" {
				path.SetText(h.Short(filepath.Join(folder, name)))
			}
		})
	})
	copying := kit.NewButton("Copy", kit.Plain, func() {
		session.Call(s, nil, func(ctx context.Context, c *api.Client) (string, error) {
			var patch strings.Builder
			err := c.Patch(ctx, &patch, t.ID)
			return patch.String(), err
		}, func(patch string, err error) {
			if err == nil {
				fyne.CurrentApp().Clipboard().SetContent(patch)
			}
			finish(err, "Copied the patch.")
		})
	})
	purpose := kit.NewParagraph("All of the task's work as it is now, binary files included, in the form that git apply takes.", kit.Secondary)
	x.open(c, "Export a patch", []fyne.CanvasObject{purpose, kit.Row(8, kit.Grow(path), choose), problem}, copying)
}
