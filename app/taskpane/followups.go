package taskpane

import (
	"context"
	"fmt"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// takesFollowUp reports whether a message must wait for a turn that has not ended.
func takesFollowUp(t api.Task) bool { return t.State.Active() || t.State == task.Draft }

// showFollowUps lists the messages that wait, above the composer.
func (p *Pane) showFollowUps() {
	t, rows := p.task, p.uncertainRows()
	for i, f := range t.FollowUps {
		row := kit.Row(8, kit.NewWord("Not sent yet", kit.Secondary), kit.Grow(kit.NewLabel(task.OneLine(f.Text, 200), kit.Body)))
		if i == 0 && t.State.Settled() {
			row.Add(kit.NewButton("Send now", kit.Link, func() { p.followUp(t.ID, "", func() {}) }))
		}
		row.Add(kit.NewIconButton(theme.IconPencil, "Edit this message", kit.Quiet, func() { p.editFollowUp(t.ID, f) }))
		row.Add(kit.NewIconButton(theme.IconCross, "Take this message back", kit.Quiet, func() { p.removeFollowUp(t.ID, f) }))
		rows = append(rows, row)
	}
	p.composer.waiting.set(rows, p.render)
	p.composer.Refresh()
}

func (p *Pane) followUp(id task.ID, text string, stored func()) {
	p.perform(id, "Sending…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return noteless(c.FollowUp(ctx, id, text))
	}, p.orTellElse(id, "Not sent", stored))
}

// queueMessage stores what is typed, for when the turn has ended.
func (p *Pane) queueMessage() {
	id, typed := p.task.ID, p.composer.prompt.Text()
	p.followUp(id, typed, func() { p.forgetTyped(id, typed) })
}

func (p *Pane) editFollowUp(id task.ID, f task.FollowUp) {
	box, forget := p.textBox(fmt.Sprintf("follow-up/%s/%d", id, f.Number), f.Text)
	p.saveDialog("Edit this message", kit.Column(12, box), kit.Problem(), forget, func() func(context.Context, *api.Client) (api.Task, error) {
		text := box.Text()
		return func(ctx context.Context, c *api.Client) (api.Task, error) {
			return c.EditFollowUp(ctx, id, f.Number, text)
		}
	})
	box.Focus()
}

func (p *Pane) removeFollowUp(id task.ID, f task.FollowUp) {
	p.perform(id, "Saving…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return noteless(c.RemoveFollowUp(ctx, id, f.Number))
	}, p.orTellElse(id, "Not taken back", func() {
		p.session.Toast(session.Toast{Text: "Took the message back.", Undo: func() { p.followUp(id, f.Text, func() {}) }})
	}))
}
