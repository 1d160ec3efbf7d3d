package settings

import (
	"context"
	"strconv"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// concurrency chooses how many tasks run at once.
func concurrency(s *session.Session, problem *kit.Paragraph, refresh func()) *kit.Picker {
	picker := kit.NewPicker("Starting…", nil)
	show := func() { picker.SetValue(strconv.Itoa(s.Status().Slots)) }
	done := func(err error) {
		problem.Report(err)
		if err != nil {
			show()
		}
		refresh()
	}
	picker.OnPicked = func(value string) {
		count, err := strconv.Atoi(value)
		if err != nil {
			done(task.Refuse(task.CodeInvalid, "“%s” is not a whole number; choose one from 1 to 64.", value))
			return
		}
		session.Do(s, nil, func(ctx context.Context, c *api.Client) error {
			settings, err := c.Settings(ctx)
			if err != nil {
				return err
			}
			settings.Concurrency = count
			return c.SetSettings(ctx, settings)
		}, done)
	}
	picker.Search = "From 1 to 64"
	picker.Typed = true
	for _, count := range []string{"1", "2", "3", "4", "6", "8", "12", "16"} {
		picker.Options = append(picker.Options, kit.Option{Value: count, Label: count})
	}
	s.OnStatus(show)
	return picker
}
