package taskpane

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/convoy/api"
	"drover/convoy/task"
)

// steer sends what is typed into the running turn.
func (p *Pane) steer() {
	id, typed := p.task.ID, p.composer.prompt.Text()
	p.perform(id, "Sending…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
		sent, err := c.Send(ctx, id, typed)
		return noteless(sent.Task, err)
	}, p.orTellElse(id, "Not sent", func() {
		p.forgetTyped(id, typed)
		if p.showing() && p.task.ID == id {
			p.conversation.ShowLatest()
		}
	}))
}

// uncertainRows lists the steers that the last turn may have missed. Only the user sends one again.
func (p *Pane) uncertainRows() (rows []*fyne.Container) {
	for _, r := range p.task.Receipts {
		if r.Status != task.Uncertain || r.Steer == "" || r.Attempt != p.task.Attempts {
			continue
		}
		reuse := kit.NewButton("Put in the box", kit.Link, func() {
			p.composer.add(r.Text)
			p.render()
			p.composer.prompt.Focus()
		})
		rows = append(rows, kit.Row(8, kit.NewWord("May not have arrived", kit.Secondary), kit.Grow(kit.NewLabel(task.OneLine(r.Text, 200), kit.Body)), reuse))
	}
	return rows
}
