package composer

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/app/taskpane/savedialog"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// showUnsent lists the messages that the agent does not have, above the box.
func (c *Composer) showUnsent() {
	c.waiting.set(append(c.uncertainRows(), c.followUpRows()...), c.task.Render)
	c.Refresh()
}

func unsentRow(status, text string) *fyne.Container {
	return kit.Row(8, kit.NewWord(status, kit.Secondary), kit.Grow(kit.NewLabel(task.OneLine(text, 200), kit.Body)))
}

// uncertainRows lists the steers that the last turn may have missed. Only the user sends one again.
func (c *Composer) uncertainRows() (rows []*fyne.Container) {
	for _, r := range c.task.Receipts {
		if r.Status != task.Uncertain || r.Steer == "" || r.Attempt != c.task.Attempts {
			continue
		}
		row := unsentRow("May not have arrived", r.Text)
		row.Add(kit.NewButton("Put in the box", kit.Link, func() {
			c.Append(r.Text)
			c.task.Render()
			c.Prompt.Focus()
		}))
		rows = append(rows, row)
	}
	return rows
}

func (c *Composer) followUpRows() (rows []*fyne.Container) {
	id := c.task.ID
	for i, f := range c.task.FollowUps {
		row := unsentRow("Not sent yet", f.Text)
		if i == 0 && c.task.Allows(task.OpContinue) {
			row.Add(kit.NewButton("Send now", kit.Link, func() { c.followUp(id, "", nil) }))
		}
		row.Add(kit.NewIconButton(theme.IconPencil, "Edit this message", kit.Quiet, func() { c.editFollowUp(id, f) }))
		row.Add(kit.NewIconButton(theme.IconCross, "Take this message back", kit.Quiet, func() { c.removeFollowUp(id, f) }))
		rows = append(rows, row)
	}
	return rows
}

// followUp stores a message. With no text, it sends the oldest that waits.
func (c *Composer) followUp(id task.ID, text string, stored func()) {
	c.task.Perform(current.Request{
		Task: id, Doing: "Sending…", Failed: "Not sent", OnSuccess: stored,
		Call: func(ctx context.Context, client *api.Client) (api.Closed, error) {
			return current.WithoutNotes(client.FollowUp(ctx, id, text))
		},
	})
}

func (c *Composer) editFollowUp(id task.ID, f task.FollowUp) {
	box, forget := savedialog.Box(c.session, fmt.Sprintf("follow-up/%s/%d", id, f.Number), f.Text, 5)
	savedialog.Show(c.session, c.task, savedialog.Form{
		Title: "Edit this message", Body: kit.Column(12, box), Problem: kit.Problem(), OnSaved: forget,
		Read: func() savedialog.Save {
			text := box.Text()
			return func(ctx context.Context, client *api.Client) (api.Task, error) {
				return client.EditFollowUp(ctx, id, f.Number, text)
			}
		},
	})
	box.Focus()
}

func (c *Composer) removeFollowUp(id task.ID, f task.FollowUp) {
	c.task.Perform(current.Request{
		Task: id, Doing: "Saving…", Failed: "Not taken back",
		Call: func(ctx context.Context, client *api.Client) (api.Closed, error) {
			return current.WithoutNotes(client.RemoveFollowUp(ctx, id, f.Number))
		},
		OnSuccess: func() {
			c.session.Toast(session.Toast{Text: "Took the message back.", Undo: func() { c.followUp(id, f.Text, nil) }})
		},
	})
}
