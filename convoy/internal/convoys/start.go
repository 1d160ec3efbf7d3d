package convoys

import (
	"context"
	"os"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// CreateConvoy queues a task for each repository and agent that passes the preflight.
func (s *Service) CreateConvoy(ctx context.Context, request api.NewConvoy) (api.Convoy, error) {
	return s.StartConvoy(ctx, request, s.NewConvoyID(), "")
}

func (s *Service) NewConvoyID() task.ConvoyID {
	for {
		id := task.ConvoyID(s.Ledger.NewID())
		if _, err := s.Store.FindConvoy(id); err != nil {
			return id
		}
	}
}

// StartConvoy stores a convoy and its tasks in one step, under an id from
// NewConvoyID. If that convoy exists already, it is returned as it is.
func (s *Service) StartConvoy(ctx context.Context, request api.NewConvoy, id task.ConvoyID, schedule string) (api.Convoy, error) {
	if c, err := s.Store.FindConvoy(id); err == nil {
		return s.describeConvoy(c)
	}
	planned, err := s.planTasks(ctx, request)
	if err != nil {
		return api.Convoy{}, err
	}
	c := task.Convoy{ID: id, Title: task.TitleOf(request.Prompt), Race: isRace(planned), Limit: request.Limit, Schedule: schedule, Created: time.Now().UTC()}
	c.NoRivals = !hasRivals(planned)
	var tasks []task.Task
	var prompts []string
	for _, r := range planned {
		if r.Problem == "" {
			t, err := s.storeMembers(ctx, r, task.Origin{Convoy: id, Schedule: schedule})
			if err == nil {
				c.Members = append(c.Members, t.ID)
				tasks = append(tasks, t)
				prompts = append(prompts, r.Checked.Request.Prompt)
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
		err = s.Ledger.AddConvoy(c, tasks, prompts)
	}
	if err != nil {
		for _, t := range tasks {
			_ = os.RemoveAll(s.Tasks.AttachmentFolder(t.ID))
		}
		return api.Convoy{}, err
	}
	return s.describeConvoy(c)
}

// storeMembers returns one planned task, with its own copy of the attached files.
func (s *Service) storeMembers(ctx context.Context, r PlannedTask, origin task.Origin) (task.Task, error) {
	t, err := s.Tasks.BuildTask(ctx, r.Checked, s.Ledger.NewID(), origin)
	if err != nil {
		return t, err
	}
	t.Pinned = new(r.executable())
	return s.Tasks.AttachToNew(t, r.Checked.Files)
}
