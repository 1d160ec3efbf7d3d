package schedulepage

import (
	"context"
	"strconv"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// usualZones are offered; any other can be typed.
var usualZones = []string{
	"UTC", "America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York", "America/Sao_Paulo",
	"Europe/London", "Europe/Berlin", "Europe/Paris", "Europe/Kyiv", "Africa/Lagos", "Africa/Nairobi", "Asia/Dubai",
	"Asia/Kolkata", "Asia/Singapore", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland",
}

// when is the part of the editor that holds the rule. The engine words it, so
// that the label and the trigger cannot differ.
type when struct {
	kit.Card
	editor *editor
	asking session.Latest

	cadence, day, zone   *kit.Picker
	at, cron             *kit.Field
	atBox, cronBox       *fyne.Container
	words, next, problem *kit.Paragraph
}

func newWhen(e *editor) *when {
	w := &when{editor: e, words: kit.NewParagraph("", kit.Strong), next: kit.NewParagraph("", kit.Secondary), problem: kit.Problem()}
	d := &e.draft
	changed := func() {
		w.preview()
		e.changed()
	}
	w.cadence = kit.NewPicker("", func(cadence string) {
		if cron, err := d.cron(); err == nil {
			d.Plan.Cron = cron
		}
		at := d.Preset.At
		switch hourly := cadence == string(task.Hourly); {
		case hourly && d.Preset.Cadence != task.Hourly:
			at = ":00"
		case !hourly && (at == "" || at[0] == ':'):
			at = "07:00"
		}
		d.Preset = task.Preset{Cadence: task.Cadence(cadence), At: at}
		w.show()
		e.changed()
	})
	for _, cadence := range task.Cadences() {
		w.cadence.Options = append(w.cadence.Options, kit.Option{Value: string(cadence), Label: cadence.Label()})
	}
	w.cadence.Options = append(w.cadence.Options, kit.Option{Label: "Cron rule"})
	w.cadence.Width = 180
	w.day = kit.NewPicker("", func(day string) {
		d.Preset.On = day
		changed()
	})
	w.day.Width = 180
	w.zone = kit.NewPicker("This computer's zone", func(zone string) {
		d.Plan.Zone = zone
		changed()
	})
	w.zone.Search = "Find a zone, or type its name"
	w.zone.Typed = true
	w.zone.Tip = "Time zone"
	w.zone.Options = []kit.Option{{Label: w.zone.Placeholder}}
	for _, zone := range usualZones {
		w.zone.Options = append(w.zone.Options, kit.Option{Value: zone, Label: zone})
	}
	w.at = e.field("07:00", &d.Preset.At, changed)
	w.cron = e.field("0 7 * * 1-5", &d.Plan.Cron, changed)
	w.atBox = kit.Row(8, kit.NewWord("at", kit.Body), kit.Width(80, w.at))
	w.cronBox = kit.Width(220, w.cron)
	w.Card = kit.NewCard(kit.Column(8,
		kit.Row(8, kit.Width(116, kit.NewLabel("When", kit.Body)), w.cadence, w.day, w.atBox, w.cronBox, w.zone),
		row("", kit.Column(2, w.words, w.next, w.problem))))
	return w
}

func (w *when) show() {
	d := w.editor.draft
	var days []kit.Option
	switch d.Preset.Cadence {
	case task.Weekly:
		for i := range 7 {
			name := time.Weekday((i + 1) % 7).String()
			days = append(days, kit.Option{Value: name, Label: "on " + name})
		}
	case task.Monthly:
		for i := range task.LastSafeDay {
			days = append(days, kit.Option{Value: strconv.Itoa(i + 1), Label: "on day " + strconv.Itoa(i+1)})
		}
	}
	w.day.Hidden = days == nil
	if days != nil {
		w.day.Placeholder = days[0].Label
	}
	w.day.SetOptions(days)
	w.day.SetValue(d.Preset.On)
	w.cadence.SetValue(string(d.Preset.Cadence))
	w.zone.SetValue(d.Plan.Zone)
	fill(w.at, d.Preset.At)
	fill(w.cron, d.Plan.Cron)
	w.atBox.Hidden = d.Preset.Cadence == ""
	w.cronBox.Hidden = d.Preset.Cadence != ""
	w.preview()
}

func (w *when) preview() {
	e := w.editor
	cron, err := e.draft.cron()
	zone := e.draft.Plan.Zone
	session.Call(e.session, &w.asking, func(ctx context.Context, c *api.Client) (api.Rule, error) {
		if err != nil {
			return api.Rule{}, err
		}
		return c.Rule(ctx, cron, zone)
	}, func(rule api.Rule, err error) {
		w.words.Say(rule.Words)
		w.next.Say("Next: " + e.page.moments(rule.Next))
		w.problem.Say("")
		if err != nil {
			w.next.Say("")
			w.problem.Say(err.Error())
		}
		e.view.Refresh()
	})
}
