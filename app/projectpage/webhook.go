package projectpage

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// webhook sets and tests a project's webhook. Its address is a secret, so unlike
// the page's other fields it is kept in no draft, and is saved by a button of its own.
type webhook struct {
	*fyne.Container
	page   *Page
	asking session.Latest

	address           *kit.Field
	set, test, remove *kit.Button
	state, problem    *kit.Paragraph
}

func newWebhook(p *Page) *webhook {
	w := &webhook{page: p, address: kit.NewField("Paste its URL"), state: kit.NewParagraph("", kit.Body), problem: kit.Problem()}
	w.address.Password = true
	w.address.OnSubmitted = func(string) { w.save() }
	w.address.OnChanged = func(string) { w.allow() }
	w.set = kit.NewButton("Use this URL", kit.Plain, w.save)
	w.test = kit.NewButton("Send a test", kit.Plain, func() {
		w.ask((*api.Client).TestWebhook, func() { p.session.Toast(session.Toast{Text: "The test was delivered."}) })
	})
	w.remove = kit.NewButton("Remove the webhook", kit.Link, func() { w.ask((*api.Client).RemoveWebhook, func() {}) })
	purpose := kit.NewParagraph("Tells your phone, through Slack, Discord, ntfy or the like, when tasks need you and when the night is done. "+
		"It sends titles and counts, never code. The URL is kept in the system's keychain.", kit.Secondary)
	w.Container = kit.Column(8, purpose, kit.Row(8, kit.Grow(w.address), w.set), w.state, w.problem, kit.Row(8, w.test, w.remove))
	return w
}

// reset keeps what was typed for one project from being saved for another.
func (w *webhook) reset() {
	w.asking.Cancel()
	w.address.SetText("")
}

func (w *webhook) show(hook *api.Webhook) {
	w.test.Hidden = hook == nil
	w.remove.Hidden = hook == nil
	w.state.Say("")
	w.problem.Say("")
	if hook != nil {
		state := "Messages go to " + hook.Host + "."
		if !hook.Sent.IsZero() {
			state += " The last arrived on " + hook.Sent.Local().Format("2 Jan at 15:04") + "."
		}
		w.state.Say(state)
		w.problem.Say(hook.Problem)
	}
	w.allow()
}

func (w *webhook) allow() {
	busy := ""
	if w.asking.Busy() {
		busy = "Waiting for an answer…"
	}
	w.test.SetDisabled(busy)
	w.remove.SetDisabled(busy)
	if busy == "" && strings.TrimSpace(w.address.Text) == "" {
		busy = "Paste the webhook's URL first."
	}
	w.set.SetDisabled(busy)
}

func (w *webhook) save() {
	if !w.set.Enabled() {
		return
	}
	given := api.NewWebhook{URL: w.address.Text}
	w.ask(func(c *api.Client, ctx context.Context, id task.ProjectID) (api.ProjectDetail, error) {
		return c.SetWebhook(ctx, id, given)
	}, func() { w.address.SetText("") })
}

func (w *webhook) ask(call func(*api.Client, context.Context, task.ProjectID) (api.ProjectDetail, error), succeeded func()) {
	id := w.page.id
	session.Call(w.page.session, &w.asking, func(ctx context.Context, c *api.Client) (api.ProjectDetail, error) {
		return call(c, ctx, id)
	}, func(project api.ProjectDetail, err error) {
		if err != nil {
			w.problem.Report(err)
			w.allow()
			w.page.Refresh()
			return
		}
		succeeded()
		w.page.questions.take(project)
	})
	w.allow()
}
