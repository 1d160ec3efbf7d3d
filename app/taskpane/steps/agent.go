package steps

import (
	"context"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// continuing returns a step that sends what is typed, or else next's own prompt.
func continuing(next api.Continuation) func(*Runner) {
	return func(r *Runner) {
		if r.Composer == nil {
			r.Send(r.Task.ID, next, nil)
			return
		}
		r.Composer.Continue(next)
	}
}

// hasTerminal reports whether the conversation can be opened in the CLI itself. A live session always can.
func (r *Runner) hasTerminal() bool {
	t := r.Task
	return t.Session || t.Allows(task.OpTerminal) && t.Conversation != "" && r.Session.Agent(t.Agent).Abilities.Terminal
}

// openTerminal shows the command whatever happens, since a terminal that was started may never appear.
func (r *Runner) openTerminal() {
	t := r.Task.Task
	var terminal api.Terminal
	r.Task.Perform(current.Request{
		Task: t.ID, Doing: "Opening a terminal…", Failed: "Not opened",
		Call: func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
			terminal, err = c.OpenTerminal(ctx, t.ID)
			return api.Closed{}, err
		},
		OnSuccess: func() {
			m := banner.Message{Mark: kit.MarkNote, Title: "No terminal opened", State: t.State}
			m.Say(terminal.Detail)
			if terminal.Opened {
				m.Mark = kit.MarkOK
				m.Title = "Terminal opened"
				m.Say("If it did not appear, paste this into one:")
			}
			m.Say("`" + terminal.Command + "`")
			m.Offer = offer.Offer{Label: "Copy command", Do: func() { r.copy("command", terminal.Command) }}
			r.Task.Tell(t.ID, m)
		},
	})
}

func endSession(c *api.Client, ctx context.Context, id task.ID) (api.Closed, error) {
	return api.Closed{}, c.EndSession(ctx, id)
}

// Acknowledge marks messages to the user as read: those that are named, or else all.
func (r *Runner) Acknowledge(messages ...int) {
	id := r.Task.ID
	session.Call(r.Session, nil, func(ctx context.Context, c *api.Client) ([]task.Message, error) {
		return c.Acknowledge(ctx, id, messages...)
	}, func(_ []task.Message, err error) { r.Task.TellProblem(id, "Not acknowledged", err) })
}
