package digestpage

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// box is where an answer or a request for changes is typed, under the item that it is for.
type box struct {
	*fyne.Container
	// key and task are those of that item. key is empty while the box is closed.
	key    string
	task   task.ID
	prompt *kit.Prompt
	send   *kit.Button
}

func (p *Page) buildBox() {
	b := &p.box
	b.send = kit.NewButton("Send", kit.Plain, p.sendTyped)
	b.prompt = kit.NewPrompt("", 3, nil)
	b.prompt.OnSend = p.sendTyped
	b.prompt.OnEscape = p.closeBox
	b.prompt.OnChanged = func(text string) { p.session.SetDraft(draftKey(b.task), text) }
	b.Container = kit.Row(8, kit.Grow(b.prompt), b.send)
}

// write opens the box under an item, with what was last typed for it.
func (p *Page) write(it *item) {
	if it.task == nil {
		return
	}
	b := &p.box
	b.key = it.key
	b.task = it.id()
	placeholder := "What should the agent change?"
	b.send.Text = "Send"
	switch r := it.petition(); {
	case it.question() != nil:
		placeholder = "Type your answer…"
		b.send.Text = "Answer"
	case r != nil && r.Open():
		placeholder = "Tell the agent why not, or what to do instead…"
		b.send.Text = "Deny and send"
	case !it.task.Allows(task.OpContinue):
		placeholder = "Write to the agent, for when this turn has ended…"
	}
	b.prompt.SetPlaceholder(placeholder)
	b.prompt.SetText(p.session.Draft(draftKey(b.task)))
	p.cursor = it.key
	p.render()
	// Only what is in sight can take the keyboard.
	under := p.sheet.block(it.key)
	p.view.Reveal(under.first)
	p.view.Reveal(under.first + under.textLength() - 1)
	b.Refresh()
	b.prompt.Focus()
	p.showHints()
}

// closeBox keeps what is typed.
func (p *Page) closeBox() {
	if p.box.key == "" {
		return
	}
	if p.box.prompt.HasKeyboard() || p.box.send.Focused {
		kit.CanvasOf(p).Unfocus()
	}
	p.box.key = ""
	p.show()
}

func (p *Page) sendTyped() {
	text := p.box.prompt.Text()
	under := p.sheet.block(p.box.key)
	if under == nil || strings.TrimSpace(text) == "" {
		return
	}
	it := under.item
	id := it.id()
	sent := func() {
		rest := p.session.TrimDraft(draftKey(id), text)
		// A second Ctrl+Enter was meant for the box, and must not merge.
		p.mergeChanged = p.session.Now()
		if p.box.task != id {
			return
		}
		p.box.prompt.SetText(rest)
		if rest == "" {
			p.closeBox()
		}
	}
	switch q, r := it.question(), it.petition(); {
	case q != nil:
		p.answer(id, q.Number, text, sent)
	case r != nil && r.Open():
		p.request(id, "Sending…", "Not decided", func(ctx context.Context, c *api.Client) error {
			_, err := c.Decide(ctx, id, api.Ruling{Numbers: []int{r.Number}, Choice: task.Deny, Reason: text})
			return err
		}, sent)
	case it.task.Allows(task.OpContinue):
		p.task.Wanted = id
		p.runner.Send(id, api.Continuation{Prompt: text}, func() {
			// The task now leaves its place, most often for one that is out of sight.
			p.session.Toast(session.Toast{Text: "Sent. “" + task.OneLine(it.task.Title, 48) + "” is at work again."})
			sent()
		})
	default:
		p.request(id, "Sending…", "Not sent", func(ctx context.Context, c *api.Client) error {
			_, err := c.FollowUp(ctx, id, text)
			return err
		}, sent)
	}
}

// boxHolds reports whether sections would take away, or change, what the user is typing an answer to.
// The rest of their sentence would otherwise be read as commands.
func (p *Page) boxHolds(sections []*section) bool {
	under := p.sheet.block(p.box.key)
	if under == nil || !p.box.prompt.HasKeyboard() {
		return false
	}
	for _, s := range sections {
		for _, it := range s.items {
			if it.key == under.key {
				return numberAsked(it) != numberAsked(under.item)
			}
		}
	}
	return true
}
