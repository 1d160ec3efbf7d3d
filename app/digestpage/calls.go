package digestpage

import (
	"context"
	"encoding/hex"

	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// turnTo makes a task the one that the task pane's steps read and act on.
func (p *Page) turnTo(t api.Task) *current.Task {
	p.task.TaskDetail = api.TaskDetail{Task: t}
	return p.task
}

// visitID names what is remembered of an item's calls. A need with no task goes by a name of its own.
func visitID(it *item) task.ID {
	if it.task != nil {
		return it.task.ID
	}
	return task.ID(hex.EncodeToString([]byte(it.key)))
}

// unvisited stands for the many items on which nothing has been done. It is never changed.
var unvisited current.Visit

func (p *Page) visitOf(it *item) *current.Visit {
	if id := visitID(it); p.task.Visited(id) {
		return p.task.VisitOf(id)
	}
	return &unvisited
}

func (p *Page) doing(it *item) string { return p.visitOf(it).Doing }

// step returns a row of the task pane's table, if the task allows it.
func (p *Page) step(it *item, id offer.ID) offer.Offer {
	if id == 0 {
		return offer.Offer{}
	}
	p.turnTo(it.task.Task)
	o := p.runner.Offer(id)
	if !o.Exists() {
		return o
	}
	o.Do = func() {
		// A dialog needs the task's history. The rest stays as it was shown, so that nothing is allowed unseen.
		var detail api.TaskDetail
		p.task.Perform(current.Request{
			Task: it.id(), Doing: "Starting…", Failed: "Not done",
			Call: func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
				detail, err = c.Task(ctx, it.id())
				return api.Closed{}, err
			},
			OnSuccess: func() {
				detail.Task = it.task.Task
				p.task.TaskDetail = detail
				p.runner.Do(id)
			},
		})
	}
	return o
}

// perform makes a call on an item's behalf, and shows its progress and any refusal there.
func (p *Page) perform(it *item, call func(context.Context, *api.Client) error) {
	p.request(visitID(it), "Saving…", "Not changed", call, nil)
}

func (p *Page) request(id task.ID, doing, failed string, call func(context.Context, *api.Client) error, done func()) {
	p.task.Wanted = id
	p.task.Perform(current.Request{
		Task: id, Doing: doing, Failed: failed, OnSuccess: done,
		Call: func(ctx context.Context, c *api.Client) (api.Closed, error) { return api.Closed{}, call(ctx, c) },
	})
}

func (p *Page) answer(id task.ID, number int, text string, done func()) {
	p.request(id, "Sending…", "Not answered", func(ctx context.Context, c *api.Client) error {
		_, err := c.Answer(ctx, id, api.Answer{Number: number, Text: text})
		return err
	}, done)
}

func (p *Page) setInclusion(it *item, inclusion task.Inclusion, accept []string) {
	request := api.SetInclusion{Tasks: []task.ID{it.id()}, Inclusion: inclusion, Accept: accept}
	p.perform(it, func(ctx context.Context, c *api.Client) error {
		_, err := c.SetInclusion(ctx, request)
		return err
	})
}

// toggle leaves a task out, or takes it in again.
func (p *Page) toggle(it *item) {
	switch {
	case !it.canLeaveOut() || p.landing != nil:
	case it.task.Inclusion != task.Excluded:
		p.setInclusion(it, task.Excluded, nil)
	case it.task.Checks == task.StandingNone:
		p.setInclusion(it, task.Included, nil)
	default:
		p.setInclusion(it, "", nil)
	}
}

// markRead names the messages, so that one which has come since stays unread.
func (p *Page) markRead(it *item) {
	if it.task == nil || len(it.task.Unread) == 0 {
		return
	}
	var numbers []int
	for _, message := range it.task.Unread {
		numbers = append(numbers, message.ID)
	}
	p.perform(it, func(ctx context.Context, c *api.Client) error {
		_, err := c.Acknowledge(ctx, it.id(), numbers...)
		return err
	})
}

func (p *Page) open(it *item) {
	if it.task != nil {
		p.session.ShowTask(it.id())
	}
}

// draftKey names what is typed for a task here. If its question goes, the text is still there to send as a message.
func draftKey(id task.ID) string { return "digest/" + string(id) }
