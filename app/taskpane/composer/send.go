package composer

import (
	"cmp"
	"context"

	"drover/app/taskpane/current"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Send sends what is typed in the way that suits the task now, if that can be done.
func (c *Composer) Send() {
	switch {
	case !c.task.Showing(), !c.Button.Enabled():
	case c.task.Steerable:
		c.steer()
	case c.task.AwaitsTurnEnd():
		c.sendAfterTurn()
	default:
		c.Continue(api.Continuation{})
	}
}

// Continue starts another turn. What is typed takes the place of next's prompt.
func (c *Composer) Continue(next api.Continuation) {
	id := c.task.ID
	typed := c.Prompt.Text()
	if !c.Blank() {
		next.Prompt = typed
	}
	next.Attach = c.Strip.Paths()
	if next.Agent == "" {
		next = c.Picker.Amend(next)
	}
	awaitEdits := c.session.AfterEdits(cmp.Or(next.Agent, c.task.Agent))
	c.task.Perform(current.Request{
		Task: id, Doing: "Sending…", Failed: "Not sent",
		Call: func(ctx context.Context, client *api.Client) (api.Closed, error) {
			awaitEdits(ctx)
			return current.WithoutNotes(client.Continue(ctx, id, next))
		},
		OnSuccess: func() {
			c.Strip.Sent(DraftKey(id), next.Attach)
			c.forgetSent(id, typed)
			if c.task.Is(id) {
				c.Open()
				c.task.SelectTab(tab.Conversation)
				c.OnSent()
			}
		},
	})
}

// steer sends what is typed into the running turn.
func (c *Composer) steer() {
	id := c.task.ID
	typed := c.Prompt.Text()
	c.task.Perform(current.Request{
		Task: id, Doing: "Sending…", Failed: "Not sent",
		Call: func(ctx context.Context, client *api.Client) (api.Closed, error) {
			sent, err := client.Send(ctx, id, typed)
			return current.WithoutNotes(sent.Task, err)
		},
		OnSuccess: func() {
			c.forgetSent(id, typed)
			if c.task.Is(id) {
				c.OnSent()
			}
		},
	})
}

// sendAfterTurn stores what is typed, for when the turn has ended.
func (c *Composer) sendAfterTurn() {
	id := c.task.ID
	typed := c.Prompt.Text()
	c.followUp(id, typed, func() { c.forgetSent(id, typed) })
}

// forgetSent takes a message that was stored out of the box.
func (c *Composer) forgetSent(id task.ID, sent string) {
	rest := c.session.TrimDraft(DraftKey(id), sent)
	if c.task.ID == id {
		c.Prompt.SetText(rest)
		c.explain()
	}
}
