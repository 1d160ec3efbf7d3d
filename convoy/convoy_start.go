package convoy

import (
	"context"
	"os"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// CreateConvoy queues a task for each repository and agent that passes the preflight.
func (e *Engine) CreateConvoy(ctx context.Context, request api.NewConvoy) (api.Convoy, error) {
	return e.startConvoy(ctx, request, e.newConvoyID(), "")
}

func (e *Engine) newConvoyID() task.ConvoyID {
	for {
		id := task.ConvoyID(e.newID())
		if _, err := e.store.FindConvoy(id); err != nil {
			return id
		}
	}
}

// startConvoy stores a convoy and its tasks in one step, under an id from
// newConvoyID. If that convoy exists already, it is returned as it is.
func (e *Engine) startConvoy(ctx context.Context, request api.NewConvoy, id task.ConvoyID, schedule string) (api.Convoy, error) {
	if c, err := e.store.FindConvoy(id); err == nil {
		return e.describeConvoy(c)
	}
	recruits, err := e.muster(ctx, request)
	if err != nil {
		return api.Convoy{}, err
	}
	c := task.Convoy{ID: id, Title: task.TitleOf(request.Prompt), Race: isRace(recruits), Limit: request.Limit, Schedule: schedule, Created: time.Now().UTC()}
	var tasks []task.Task
	var prompts []string
	for _, r := range recruits {
		if r.Problem == "" {
			t, err := e.enlist(ctx, r, task.Origin{Convoy: id, Schedule: schedule})
			if err == nil {
				c.Members, tasks, prompts = append(c.Members, t.ID), append(tasks, t), append(prompts, r.checked.request.Prompt)
				continue
			}
			r.Problem = err.Error()
		}
		c.Skipped = append(c.Skipped, r.skipped())
	}
	if request.Canary && len(tasks) > 1 {
		c.Canary = tasks[0].ID
	}
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case len(tasks) == 0:
		err = task.Refuse(task.CodeInvalid, "No task of the convoy can start. %s", c.Skipped[0].Problem)
	default:
		err = e.store.AddConvoy(c, tasks, prompts)
	}
	if err != nil {
		for _, t := range tasks {
			_ = os.RemoveAll(e.attachmentFolder(t.ID))
		}
		return api.Convoy{}, err
	}
	for _, t := range tasks {
		e.submitMember(t.ID)
	}
	return e.describeConvoy(c)
}

// enlist returns a recruit's task, with its own copy of the attached files.
func (e *Engine) enlist(ctx context.Context, r recruit, origin task.Origin) (task.Task, error) {
	t, err := e.buildTask(ctx, r.checked, e.newID(), origin)
	if err != nil {
		return t, err
	}
	t.Pinned = new(r.executable())
	return e.attachToNew(t, r.checked.files)
}

// submitMember queues a stored task, unless a command has already got to it.
func (e *Engine) submitMember(id task.ID) {
	if t, release, err := e.claim(context.Background(), id); err == nil {
		defer release()
		if t.State == task.Queued && len(t.Attempts) == 1 {
			e.submit(t)
		}
	}
}
