package convoypage

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// diffs shows one task's patch for review, or two side by side.
type diffs struct {
	results *results
	screen  fyne.CanvasObject
	title   *kit.Label
	panes   [2]*pane
}

// pane is one task's patch.
type pane struct {
	*results
	card    kit.Card
	loading session.Latest
	// task and patch are what was asked for, and whole says that all of it is on screen.
	task  task.ID
	patch string
	whole bool

	picker       *kit.Picker
	facts        *kit.Label
	view         *textview.View
	accept, keep *kit.Button
}

func newDiffs(r *results) *diffs {
	d := &diffs{results: r, title: kit.NewLabel("", kit.Title), panes: [2]*pane{newPane(r), newPane(r)}}
	d.screen = frame(kit.Row(16, d.title, r.backButton("Back to the results")), kit.Grow(kit.SideBySide(d.panes[0].card.Container, d.panes[1].card.Container)))
	return d
}

func newPane(r *results) *pane {
	p := &pane{results: r, facts: kit.NewLabel("", kit.Secondary), view: textview.New()}
	p.picker = kit.NewPicker("", func(id string) { p.show(task.ID(id)) })
	p.picker.Search = "Find a task"
	decide := func(step api.Step, tasks func() []task.ID) func() {
		return func() {
			r.Present(r.screen)
			r.take(step, r.choice(tasks()))
		}
	}
	p.accept = kit.NewButton("", kit.Plain, decide(api.StepReview, func() []task.ID { return r.sharing(p.patch) }))
	p.keep = kit.NewButton("Keep this one", kit.Plain, decide(api.StepKeep, func() []task.ID { return []task.ID{p.task} }))
	open := kit.NewButton("Open the task", kit.Link, func() { r.session.ShowTask(p.task) })
	p.card = kit.NewCard(kit.Column(6, kit.Row(8, p.picker, kit.Grow(), open), p.facts, kit.NewLine(), kit.Grow(p.view), kit.Row(8, kit.Grow(), p.accept, p.keep)))
	p.card.Box.Fill = theme.Background
	return p
}

func (d *diffs) open(ids ...task.ID) {
	d.title.Text = "Review the patch"
	d.panes[0].accept.Kind = kit.Primary
	d.panes[1].card.Hidden = len(ids) < 2
	if len(ids) > 1 {
		d.title.Text = "Compare two diffs"
		d.panes[0].accept.Kind = kit.Plain
	}
	d.results.Present(d.screen)
	for i, id := range ids {
		d.panes[i].show(id)
	}
}

// update follows the table, so that a decision is always about what is on screen.
func (d *diffs) update() {
	for _, p := range d.panes {
		switch result := d.results.result(p.task); {
		case !d.results.showing(d.screen) || p.card.Hidden || result == nil:
		case result.Patch != p.patch:
			p.show(p.task)
		default:
			p.describe()
		}
	}
}

func (p *pane) show(id task.ID) {
	p.task = id
	p.patch = p.result(id).Patch
	p.whole = false
	say := func(text string) []textview.Row {
		return textview.Row{Wrap: true}.Lines(text, textview.Style{Color: theme.Dim})
	}
	p.view.SetRows(say("Reading the changes…"))
	session.Call(p.session, &p.loading, func(ctx context.Context, c *api.Client) ([]textview.Row, error) {
		var patch bounded
		if err := c.Patch(ctx, &patch, id); err != nil {
			return nil, err
		}
		return patchRows(patch.text.String()), nil
	}, func(rows []textview.Row, err error) {
		p.whole = err == nil && p.patch != ""
		if err != nil {
			rows = say(err.Error())
		}
		p.view.SetRows(rows)
		p.describe()
	})
	p.describe()
}

func (p *pane) describe() {
	var options []kit.Option
	for _, id := range p.withPatches() {
		t := p.result(id).Task
		options = append(options, kit.Option{Value: string(id), Label: task.OneLine(p.nameOf(t), 32), Hint: describeChanges(t.Stat), Mark: kit.TaskMark(t)})
	}
	p.picker.SetOptions(options)
	p.picker.SetValue(string(p.task))
	result := p.result(p.task)
	sharing := len(p.sharing(p.patch))
	facts := []string{result.Task.State.Label(), describeChanges(result.Task.Stat), "checks: " + string(result.Task.Checks), result.Cost()}
	p.accept.Text = "Mark as reviewed"
	if sharing > 1 {
		p.accept.Text += " in " + task.Count(sharing, "task")
	}
	p.accept.SetDisabled("")
	if !p.whole {
		p.accept.SetDisabled("The patch is not on screen.")
	}
	p.facts.Text = strings.Join(facts, " · ")
	p.keep.Hidden = p.actions.keep.Hidden || result.Task.State.Closed()
	p.diffs.screen.Refresh()
}
