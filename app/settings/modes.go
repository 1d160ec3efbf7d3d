package settings

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// defaultMode chooses the mode of a task for which neither the user nor its project names one.
func defaultMode(s *session.Session, refresh func()) fyne.CanvasObject {
	var loading session.Latest
	problem := kit.Problem()
	picker := kit.NewPicker("", nil)
	picker.Width = 640
	picker.SetOptions(kit.DefaultModeOptions(kit.Option{Label: "Automatic", Detail: "“Full, sandboxed” for each agent that is known to work that way on this computer."}))
	load := func() {
		session.Call(s, &loading, func(ctx context.Context, c *api.Client) (api.Settings, error) { return c.Settings(ctx) }, func(now api.Settings, err error) {
			if err == nil && now.DefaultMode != nil {
				picker.SetValue(string(*now.DefaultMode))
			}
		})
	}
	picker.OnPicked = func(mode string) {
		session.Do(s, nil, func(ctx context.Context, c *api.Client) error { return c.SetDefaultMode(ctx, task.Mode(mode)) }, func(err error) {
			problem.Report(err)
			load()
			refresh()
		})
	}
	// The engine announces its agents anew whenever this setting changes.
	s.OnAgents(load)
	return kit.Column(2, kit.Choice("Default mode", picker, "What an agent may do without asking. A project or a task can choose another."), problem)
}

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
