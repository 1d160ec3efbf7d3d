package newbatch

import (
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/theme"
	"drover/convoy/task"
)

// choices is the part of the form that holds the batch's limits and, folded, what is seldom changed.
type choices struct {
	// fillers put the draft in the controls.
	fillers []func()
	budget  *queueform.Budget
	times   *kit.Paragraph

	open     bool
	toggle   *kit.Button
	more     *fyne.Container
	files    *kit.Label
	fileLine *fyne.Container
}

func (f *Form) makeChoices() fyne.CanvasObject {
	c := &f.choices
	d := &f.draft
	c.times = kit.NewParagraph("", kit.Secondary)
	c.times.MaxLines = 2
	c.budget = queueform.NewBudget(func(refusal string) {
		d.Budget = c.budget.Value()
		f.changed()
		f.problem.Say(refusal)
		f.screen.Refresh()
	})
	timeTyped := func() {
		f.typed()
		f.describeTimes()
		f.screen.Refresh()
	}
	name := func(text string) *kit.Label { return kit.NewWord(text, kit.Body) }
	limits := kit.Flow(12,
		kit.Row(8, name("Start"), kit.Width(164, f.field("Now, or such as 22:00", &d.Start, timeTyped))),
		kit.Row(8, name("Deadline"), kit.Width(164, f.field("None, or such as 7am", &d.Deadline, timeTyped))),
		kit.Pad(kit.Row(8, name("Budget"), c.budget.Container), 2, 0, 2, 0))

	autopilot := kit.NewCheck("Autopilot", func(on bool) {
		d.Attended = !on
		f.typed()
	})
	autopilot.Tip = queueform.AutopilotPurpose
	plan := kit.NewCheck("Plan first", func(on bool) {
		d.Plan = on
		f.typed()
	})
	plan.Tip = "Each agent only reads files and the web, until you approve its plan."
	c.fillers = append(c.fillers, func() {
		autopilot.Checked = !d.Attended
		plan.Checked = d.Plan
		c.budget.Set(d.Budget)
	})
	c.more = kit.Column(8,
		kit.Row(8, name("Name"), kit.Grow(f.field("From the first task", &d.Title, f.keep)),
			name("Start from"), kit.Grow(f.field("Each project's default, or its current branch", &d.Base, f.typed))),
		kit.Row(8, name("Extra check"), kit.Grow(f.field("A command that must pass, such as make test", &d.Check, f.typed)), kit.Width(96, autopilot), kit.Width(96, plan)))
	c.toggle = kit.NewButton("More", kit.Quiet, func() {
		c.open = !c.open
		f.update()
	})
	c.files = kit.NewLabel("", kit.Secondary)
	c.fileLine = kit.Row(8, kit.NewIcon(theme.IconFile, theme.Dim), c.files, kit.NewButton("Remove", kit.Link, func() {
		d.Attach = nil
		f.changed()
	}))
	return kit.Column(8, limits, c.times, c.more, c.fileLine)
}

// field returns a box that edits a text of the draft.
func (f *Form) field(placeholder string, text *string, changed func()) *kit.Field {
	field := kit.NewField(placeholder)
	field.OnChanged = func(typed string) {
		// Filling the box is no edit.
		if typed != *text {
			*text = typed
			changed()
		}
	}
	f.choices.fillers = append(f.choices.fillers, func() {
		if field.Text != *text {
			field.SetText(*text)
		}
	})
	return field
}

func (f *Form) showChoices() {
	c := &f.choices
	for _, fill := range c.fillers {
		fill()
	}
	c.more.Hidden = !c.open
	c.toggle.Trailing = theme.IconDown
	if c.open {
		c.toggle.Trailing = theme.IconUp
	}
	var names []string
	for _, path := range f.draft.Attach {
		names = append(names, filepath.Base(path))
	}
	c.files.Text = "Each task gets " + task.Names(names, 4) + "."
	c.fileLine.Hidden = len(names) == 0
	f.describeTimes()
}

// limits reads the times as of now, so that 22:00 means the next one however old the draft is.
func (f *Form) limits() (task.BatchLimits, error) {
	limits, err := task.ParseWindow(f.draft.Start, f.draft.Deadline, f.session.Now())
	limits.Budget = f.draft.Budget
	if err == nil {
		err = limits.Check()
	}
	if err != nil {
		return task.BatchLimits{}, err
	}
	return limits, nil
}

// describeTimes says how the typed times were understood.
func (f *Form) describeTimes() {
	times := f.choices.times
	limits, err := f.limits()
	if err != nil {
		times.Style.Color = theme.Error
		times.Report(err)
		return
	}
	moment := func(at time.Time) string { return at.Local().Format("Monday 2 January at 15:04") }
	var sentences []string
	if !limits.Start.IsZero() {
		sentences = append(sentences, "Starts on "+moment(limits.Start)+".")
	}
	if !limits.Deadline.IsZero() {
		sentences = append(sentences, "No turn starts by itself after "+moment(limits.Deadline)+".")
	}
	times.Style.Color = theme.Dim
	times.Say(strings.Join(sentences, " "))
}
