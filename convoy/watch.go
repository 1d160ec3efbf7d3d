package convoy

import (
	"context"
	"errors"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// Watch sends the engine's status, and then every change, until ctx ends.
func (e *Engine) Watch(ctx context.Context, send func(api.Update) error) error {
	s, cancel := e.Ledger.Feed.Subscribe()
	defer cancel()
	for pending := (ledger.Changes{Status: true}); ; {
		err := e.sendChanges(ctx, pending, send)
		if err != nil {
			return err
		}
		time.Sleep(ledger.UpdatePause)
		if pending, err = e.Ledger.Feed.Next(ctx, s); err != nil {
			return err
		}
	}
}

// WatchTasks sends some tasks, and then each stored change to them, until ctx ends.
func (e *Engine) WatchTasks(ctx context.Context, ids []task.ID, send func(api.Update) error) error {
	s, cancel := e.Ledger.Feed.Subscribe()
	defer cancel()
	for pending, first := (ledger.Changes{}), true; ; first = false {
		var wanted ledger.Changes
		for _, id := range ids {
			// Output alone marks no status.
			if first || pending.Status && pending.Tasks[id] {
				wanted.AddTask(id)
			}
		}
		err := e.sendChanges(ctx, wanted, send)
		if err != nil {
			return err
		}
		time.Sleep(ledger.UpdatePause)
		if pending, err = e.Ledger.Feed.Next(ctx, s); err != nil {
			return err
		}
	}
}

func (e *Engine) sendChanges(ctx context.Context, pending ledger.Changes, send func(api.Update) error) (err error) {
	// Each update is sent unless reading it, or an earlier one, failed.
	emit := func(update api.Update, readErr error) {
		if err == nil {
			if err = readErr; err == nil {
				err = send(update)
			}
		}
	}
	if pending.Projects {
		projects, err := e.Projects.Projects(ctx)
		emit(api.Update{Kind: api.UpdateProjects, Projects: projects}, err)
	}
	if pending.Agents {
		agents, err := e.Roster.Agents(ctx)
		emit(api.Update{Kind: api.UpdateAgents, Agents: agents}, err)
	}
	for id := range pending.Tasks {
		t, err := e.Tasks.Task(ctx, id.Whole())
		if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeNotFound {
			emit(api.Update{Kind: api.UpdateForgotten, Forgotten: id}, nil)
			continue
		}
		emit(api.Update{Kind: api.UpdateTask, Task: &t.Task}, err)
	}
	if pending.Status {
		status, err := e.Status(ctx)
		emit(api.Update{Kind: api.UpdateStatus, Status: &status}, err)
	}
	return err
}
