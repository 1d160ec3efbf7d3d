package taskpane

import (
	"cmp"
	"context"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Send continues the conversation with what is typed, if that can be done.
// While a review comment has the keyboard, it adds that instead.
func (p *Pane) Send() {
	switch {
	case p.showing() && p.messages.active:
		p.postMessage()
	case !p.showing() || p.answerTyped() || p.changes.AddComment() || !p.composer.send.Enabled():
	case p.task.Steerable:
		p.steer()
	case takesFollowUp(p.task.Task):
		p.queueMessage()
	default:
		p.resume(api.Continuation{})
	}
}

// These steps send what is typed, and have words of their own for when nothing is.

func (p *Pane) carryOn() { p.resume(api.Continuation{Prompt: "Carry on with the task."}) }

func (p *Pane) allowEdits() {
	p.resume(api.Continuation{Prompt: "You may now edit files. Carry on with the task.", Mode: task.ModeEdit})
}

func (p *Pane) startAfresh() {
	p.resume(api.Continuation{Prompt: "Carry on with the task.", NewConversation: true})
}

func (p *Pane) resume(next api.Continuation) {
	c, id, typed := p.composer, p.task.ID, p.composer.prompt.Text()
	if !c.blank() {
		next.Prompt = typed
	}
	if next.Attach = c.strip.Paths(); next.Agent == "" {
		next = c.picker.Amend(next)
	}
	awaitEdits := p.session.AfterEdits(cmp.Or(next.Agent, p.task.Agent))
	p.perform(id, "Sending…", func(ctx context.Context, client *api.Client) (api.Closed, error) {
		awaitEdits(ctx)
		return noteless(client.Continue(ctx, id, next))
	}, p.orTellElse(id, "Not sent", func() {
		c.strip.Sent(draftKey(id), next.Attach)
		p.forgetTyped(id, typed)
		if p.showing() && p.task.ID == id {
			c.open(id)
			p.SelectTab(conversationTab)
			p.conversation.ShowLatest()
		}
	}))
}

// forgetTyped takes a message that was stored out of the box. Whatever was typed since is kept.
func (p *Pane) forgetTyped(id task.ID, typed string) {
	rest := strings.TrimPrefix(p.session.Draft(draftKey(id)), typed)
	if p.session.SetDraft(draftKey(id), rest); p.composer.id == id {
		p.composer.prompt.SetText(rest)
		p.composer.explain()
	}
}
