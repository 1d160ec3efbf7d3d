package taskpane

import (
	"context"
	"slices"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// settingsHolds are those that the Settings page can end.
var settingsHolds = []task.Hold{task.HoldDayBudget, task.HoldReview, task.HoldDisk, task.HoldMemory, task.HoldAgentLimit, task.HoldProjectLimit, task.HoldSlots}

// unbegun reports whether the task on screen has yet to run at all.
func (p *Pane) unbegun() bool {
	return !slices.ContainsFunc(p.task.History, func(a task.Attempt) bool { return !a.Started.IsZero() })
}

func (p *Pane) editable() bool { return p.task.State == task.Draft || p.task.State == task.Queued }

func (p *Pane) queueMenu(add func(offered bool, label string, action func())) {
	t, order := p.task, p.session.Status().Queue.Order
	at := slices.Index(order, t.ID)
	before := func(place int) func() {
		return func() {
			move := api.Move{Before: append(slices.Clone(order), "")[place]}
			session.Call(p.session, nil, func(ctx context.Context, c *api.Client) (api.Queue, error) { return c.MoveTask(ctx, t.ID, move) },
				func(_ api.Queue, err error) { p.session.Report(err) })
		}
	}
	add(p.editable(), "Edit…", p.offerEdit)
	add(at > 0, "Move to the front", before(0))
	add(at > 1, "Move up", before(at-1))
	add(at >= 0 && at < len(order)-1, "Move down", before(at+2))
	add(t.State == task.Queued && p.unbegun(), "Move to drafts", func() { p.setDraft(true) })
	add(!t.State.Closed() && !p.editable(), "Set a budget…", p.offerEdit)
}

func (p *Pane) setDraft(draft bool) {
	id := p.task.ID
	p.perform(id, "Saving…", func(ctx context.Context, c *api.Client) (api.Closed, error) {
		return noteless(c.EditTask(ctx, id, api.TaskEdit{Draft: &draft}))
	}, p.orTell(id, "Not changed"))
}

// describeQueueing adds why the task waits to the banner, with the step that ends the wait.
func (p *Pane) describeQueueing(m *message) {
	t, s := p.task, p.session
	if t.Hold != "" && t.Hold != task.HoldSlots {
		m.aside = ""
		m.lines = append(m.lines, line{text: t.Activity + ".", verbatim: t.Hold == task.HoldAfter || t.Hold == task.HoldAfterFailed})
	}
	switch {
	case t.State == task.Draft:
		m.aside, m.offer = "It runs only once you queue it.", step{label: "Edit", do: p.offerEdit}
	case !t.ResumesAt.IsZero():
		m.offer = step{label: "Do not go on by itself", do: p.stop}
	case t.Hold == task.HoldAfterFailed:
		m.mark = kit.MarkCaution
		fallthrough
	case t.Hold == task.HoldAfter:
		m.offer = step{label: "Show that task", do: func() { s.ShowTask(t.After.Task) }}
	case t.Hold == task.HoldPaused, t.Hold == task.HoldQuota:
		m.offer = step{label: "Resume the queue", do: func() { s.PauseQueue(false) }}
	case t.Hold == task.HoldTaskBudget, t.State.Settled() && t.Allowance != nil && t.Allowance.Spent():
		m.offer = step{label: "Raise the budget", do: p.offerEdit}
	case slices.Contains(settingsHolds, t.Hold):
		m.offer = step{label: "Open Settings", do: func() { p.OnSettings() }}
	case t.Load != nil:
		m.aside = m.aside + " · " + t.Load.String()
	}
	if a := t.Allowance; a != nil && !t.State.Closed() && t.Hold != task.HoldTaskBudget {
		m.lines = append(m.lines, line{text: "Budget: " + a.String() + ".", warning: a.Spent() || a.Unknown > 0})
	}
}
