package steps

import (
	"cmp"
	"context"

	"drover/app/session"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (r *Runner) hasProject() bool {
	_, known := r.Session.Project(r.Task.Project)
	return known
}

func (r *Runner) openProject() {
	project := r.Part().Project
	if v := r.Task.LastAttempt().Verdict; v != nil && r.Task.Action == task.ActionOpenProject {
		project = cmp.Or(v.ActionProject, project)
	}
	r.Session.ShowProjectSettings(project)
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
