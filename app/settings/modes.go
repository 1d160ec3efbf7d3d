package settings

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
)

// unconfined is the opt-in for the mode that has no sandbox and no prompts.
func unconfined(s *session.Session, refresh func()) fyne.CanvasObject {
	var check *kit.Check
	var loading session.Latest
	problem := kit.Problem()
	load := func() {
		session.Call(s, &loading, func(ctx context.Context, c *api.Client) (api.Settings, error) { return c.Settings(ctx) }, func(now api.Settings, err error) {
			if err == nil {
				check.Checked = now.AllowUnconfined != nil && *now.AllowUnconfined
				check.Refresh()
			}
		})
	}
	save := func(allow bool) {
		session.Do(s, nil, func(ctx context.Context, c *api.Client) error { return c.AllowUnconfined(ctx, allow) }, func(err error) {
			problem.Report(err)
			load()
			refresh()
		})
	}
	check = kit.NewCheck("Allow the mode “Full, unconfined”", func(on bool) {
		if !on {
			save(false)
			return
		}
		check.Checked = false
		check.Refresh()
		kit.Confirm(kit.CanvasOf(check), "Allow unconfined agents?",
			"An agent in that mode asks nothing and has no sandbox. It can change your checkout, read your keys and do all else that you can, "+
				"and text that it reads can talk it into that. No task gets the mode until you choose it.",
			kit.NewButton("Allow", kit.Danger, func() { save(true) }))
	})
	// The engine announces its agents anew whenever this setting changes.
	s.OnAgents(load)
	return kit.Column(2, check, kit.NewParagraph("It has no prompts and no sandbox. Turning it off refuses every such turn that has yet to start.", kit.Secondary), problem)
}
