package steps

import (
	"context"
	"strings"

	"drover/app/session"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (r *Runner) hasProject() bool {
	_, known := r.Session.Project(r.Task.Project)
	return known
}

// openProject shows the settings that the task waits for, or else those of the project on screen.
func (r *Runner) openProject() {
	for _, part := range r.Task.Linked {
		// A linked task's detail starts with the name of the project that it is about.
		about := (&task.Workspace{Name: part.Name}).Say("")[0]
		if r.Task.Action == task.ActionOpenProject && strings.HasPrefix(r.Task.Detail, about) {
			r.Session.ShowProjectSettings(part.Project)
			return
		}
	}
	r.Session.ShowProjectSettings(r.Part().Project)
}

func (r *Runner) hasIdleService() bool {
	return r.Task.Port == 0 && r.hasWorktree() && len(r.Commands.For(task.ForRun)) > 0
}

func (r *Runner) startService() {
	r.controlService((*api.Client).StartService)
	r.Task.SelectTab(tab.Run)
}

func (r *Runner) stopService() { r.controlService((*api.Client).StopService) }

func (r *Runner) controlService(control func(*api.Client, context.Context, task.ID) (api.Service, error)) {
	id := r.Part().ID
	session.Call(r.Session, nil, func(ctx context.Context, c *api.Client) (api.Service, error) {
		return control(c, ctx, id)
	}, func(_ api.Service, err error) { r.Task.TellProblem(id, "The run command", err) })
}
