package settings

import (
	"context"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// waits is the part on how long permission requests wait.
func waits(s *session.Session, refresh func()) fyne.CanvasObject {
	problem := kit.Problem()
	attended := kit.NewPicker("Starting…", nil)
	unattended := kit.NewPicker("Starting…", nil)
	var stored task.Waits
	show := func(w task.Waits, err error) {
		problem.Report(err)
		if err == nil {
			stored = w
		}
		for picker, seconds := range map[*kit.Picker]float64{attended: stored.AttendedSeconds, unattended: stored.UnattendedSeconds} {
			wait := time.Duration(seconds * float64(time.Second))
			picker.SetValue(wait.String())
			picker.SetText(waitName(wait))
		}
		refresh()
	}
	row := func(name, remark string, picker *kit.Picker, field func(*task.Waits) *float64) fyne.CanvasObject {
		picker.Search = "Such as 90s or 20m"
		picker.Typed = true
		picker.Width = 220
		for _, wait := range []time.Duration{0, 10 * time.Second, time.Minute, 10 * time.Minute, time.Hour, 8 * time.Hour} {
			picker.Options = append(picker.Options, kit.Option{Value: wait.String(), Label: waitName(wait)})
		}
		picker.OnPicked = func(typed string) {
			wait, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(typed, " ", "")))
			if err != nil {
				show(stored, fmt.Errorf("“%s” is not a length of time; type one such as 90s or 20m.", task.OneLine(typed, 20)))
				return
			}
			session.Call(s, nil, func(ctx context.Context, c *api.Client) (task.Waits, error) {
				w, err := c.Waits(ctx)
				*field(&w) = wait.Seconds()
				if err != nil {
					return w, err
				}
				return c.SetWaits(ctx, w)
			}, show)
		}
		return kit.Choice(name, picker, remark)
	}
	s.OnConnected(func() {
		session.Call(s, nil, func(ctx context.Context, c *api.Client) (task.Waits, error) { return c.Waits(ctx) }, show)
	})
	return kit.Column(10,
		row("Deny after", "How long a request waits while a window or a terminal shows it.", attended, func(w *task.Waits) *float64 { return &w.AttendedSeconds }),
		row("Unattended", "How long it waits with neither, as in a script or a schedule.", unattended, func(w *task.Waits) *float64 { return &w.UnattendedSeconds }),
		problem)
}

func waitName(wait time.Duration) string {
	switch {
	case wait == 0:
		return "At once"
	case wait%time.Hour == 0:
		return task.Count(int(wait.Hours()), "hour")
	case wait%time.Minute == 0:
		return task.Count(int(wait.Minutes()), "minute")
	case wait%time.Second == 0:
		return task.Count(int(wait.Seconds()), "second")
	}
	return wait.String()
}
