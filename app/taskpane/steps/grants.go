package steps

import (
	"fyne.io/fyne/v2"

	"drover/app/grantlist"
	"drover/app/kit"
	"drover/convoy/api"
)

// showGrants lists what the task's agent may do without asking.
func (r *Runner) showGrants() {
	var panel *kit.Popup
	list := grantlist.New(r.Session, func() { panel.Refresh() })
	done := kit.NewButton("Done", kit.Plain, func() { panel.Close() })
	body := kit.Stack(kit.Strut(fyne.NewSize(0, 280)), kit.Scroll(list.Container))
	panel = kit.ShowPanel(r.Task.Canvas(), kit.Column(12, kit.NewLabel("Permissions", kit.Subtitle), body, kit.Row(8, kit.Grow(), done)))
	r.Task.Canvas().Focus(done)
	list.Open(api.GrantQuery{Task: r.Task.ID})
}
