package settings

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
)

// desktop holds the settings about Drover outside its window.
func desktop(s *session.Session, refresh func()) fyne.CanvasObject {
	notify := kit.NewCheck("Notify me when a task is ready, needs attention or has a question", func(on bool) {
		s.Remember(func(state *session.State) { state.NoNotifications = !on })
	})
	tray := kit.NewCheck("Stay in the tray, where there is one, when the window is closed", func(on bool) {
		s.Remember(func(state *session.State) { state.CloseQuits = !on })
	})
	notify.Checked = !s.State().NoNotifications
	tray.Checked = !s.State().CloseQuits

	var login *kit.Check
	var asking session.Latest
	problem := kit.Problem()
	login = kit.NewCheck("Start at login, with no window, so that schedules fire", func(on bool) {
		session.Call(s, &asking, func(ctx context.Context, c *api.Client) (api.Autostart, error) {
			return c.SetAutostart(ctx, on)
		}, func(_ api.Autostart, err error) {
			problem.Say("")
			if err != nil {
				login.Checked = !on
				problem.Say(err.Error())
			}
			refresh()
		})
	})
	s.OnConnected(func() {
		session.Call(s, &asking, func(ctx context.Context, c *api.Client) (api.Autostart, error) {
			return c.Autostart(ctx)
		}, func(now api.Autostart, _ error) {
			login.Checked = now.Enabled
			login.Refresh()
		})
	})
	return kit.Column(2, notify, tray, login, problem)
}
