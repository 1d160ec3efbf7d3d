package steps

import (
	"context"
	"slices"

	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/convoy/api"
	"drover/convoy/task"
)

// place returns where the task stands in the queue, counting from 0, or -1.
func (r *Runner) place() int { return slices.Index(r.Session.Status().Queue.Order, r.Task.ID) }

func (r *Runner) hasTaskBehind() bool {
	at := r.place()
	return at >= 0 && at < len(r.Session.Status().Queue.Order)-1
}

// moveBefore puts the task before the one at a place in the queue, or last if there is none.
func (r *Runner) moveBefore(place int) {
	id := r.Task.ID
	var move api.Move
	if order := r.Session.Status().Queue.Order; max(place, 0) < len(order) {
		move.Before = order[max(place, 0)]
	}
	// The queue may have moved on since the menu was opened.
	if move.Before == id {
		return
	}
	session.Call(r.Session, nil, func(ctx context.Context, c *api.Client) (api.Queue, error) {
		return c.MoveTask(ctx, id, move)
	}, func(_ api.Queue, err error) { r.Session.Report(err) })
}

func settingDraft(draft bool) call {
	return func(c *api.Client, ctx context.Context, id task.ID) (api.Closed, error) {
		return current.WithoutNotes(c.EditTask(ctx, id, api.TaskEdit{Draft: &draft}))
	}
}

func settingAutopilot(on bool) call {
	return func(c *api.Client, ctx context.Context, id task.ID) (api.Closed, error) {
		return current.WithoutNotes(c.SetAutopilot(ctx, id, api.AutopilotChoice{On: on}))
	}
}
