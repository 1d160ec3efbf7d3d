package convoy

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"time"

	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/shell"
	"drover/convoy/task"
	"drover/worktree"
)

// CreateTask queues a task. Everything is checked before anything is stored.
func (e *Engine) CreateTask(ctx context.Context, request api.NewTask) (api.Task, error) {
	checked, err := e.checkTask(ctx, request)
	if err != nil {
		return api.Task{}, err
	}
	return e.startTask(ctx, checked, e.newID(), task.Origin{})
}

// checkedTask is a request that has passed every check. Nothing of it is stored.
type checkedTask struct {
	// request has its project's defaults, and its options in their canonical spelling.
	request api.NewTask
	site    site
	// linked are the sites of a linked task's further projects.
	linked []site
	files  []api.File
}

func (e *Engine) checkTask(ctx context.Context, request api.NewTask) (c checkedTask, err error) {
	if err := task.CheckPrompt(request.Prompt); err != nil {
		return c, err
	}
	if err := e.checkQueueing(&request); err != nil {
		return c, err
	}
	if c.files, err = attach.Check(request.Attach); err != nil {
		return c, err
	}
	if c.site, err = e.findSite(ctx, &request); err != nil {
		return c, err
	}
	if c.linked, err = e.findLinkedSites(ctx, request, c.site); err != nil {
		return c, err
	}
	if request.Options, err = e.checkOptions(request.Options); err != nil {
		return c, err
	}
	c.request = request
	return c, e.preflight(ctx, request.Options)
}

// buildTask returns the record of a checked task. It stores only the project, if that is new.
func (e *Engine) buildTask(ctx context.Context, c checkedTask, id task.ID, origin task.Origin) (task.Task, error) {
	request, site, now := c.request, c.site, time.Now().UTC()
	t := task.Task{
		ID: id, Title: task.TitleOf(request.Prompt), State: task.Queued, Created: now, Origin: origin, Planning: request.Plan,
		Attempts: []task.Attempt{{Number: 1, Options: request.Options, Queued: now}},
	}
	applyQueueing(&t, request)
	environment, err := e.newEnvironment(ctx, origin)
	if err != nil {
		return t, err
	}
	t.Environment = environment
	t.Checks, t.CheckRetries, t.Standing = site.own.Checks, request.CheckRetries, t.StandingFor(site.own.Over(site.ProjectSettings).Checks, "")
	workspace, err := e.placeTask(ctx, site, t)
	if t.Workspaces = []task.Workspace{workspace}; err == nil {
		err = e.placeLinked(ctx, c, &t)
	}
	return t, err
}

// startTask stores a checked task under an id from newID, and queues it. If that
// task exists already, it is returned as it is.
func (e *Engine) startTask(ctx context.Context, c checkedTask, id task.ID, origin task.Origin) (api.Task, error) {
	release, err := e.commands.lock(ctx, id)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if t, err := e.store.FindTask(id); err == nil {
		return e.summarize(t), nil
	}
	t, err := e.buildTask(ctx, c, id, origin)
	if err != nil {
		return api.Task{}, err
	}
	t, err = e.keepAttachments(t.ID, c.files, func(record func(*task.Task)) (task.Task, error) {
		record(&t)
		return e.store.AddTask(t, c.request.Prompt)
	})
	if err != nil {
		return api.Task{}, err
	}
	return e.submit(t), nil
}

func (e *Engine) submit(t task.Task) api.Task {
	e.showPrompt(t)
	if t.State == task.Queued {
		e.enqueue(t.ID)
	}
	e.feed.taskChanged(t.ID)
	return e.summarize(t)
}

// showPrompt is for a task that waits. If it fails, it fails again when the
// attempt starts, and is reported then.
func (e *Engine) showPrompt(t task.Task) {
	if transcript, err := e.openTranscript(t); err == nil {
		_ = transcript.Close()
	}
}

func (e *Engine) newID() task.ID {
	for {
		var random [4]byte
		_, _ = rand.Read(random[:])
		id := task.ID(hex.EncodeToString(random[:]))
		if _, err := e.store.FindTask(id); err != nil {
			return id
		}
	}
}

// site is a new task's place in a project, before anything is stored.
type site struct {
	recipe
	repo *worktree.Repo
	base worktree.Base
	// own holds the checks that stay with the task.
	own task.ProjectSettings
}

// findSite applies a project's defaults to a request.
func (e *Engine) findSite(ctx context.Context, request *api.NewTask) (p site, err error) {
	p.own.Checks = request.Checks
	if request.CheckRetries != nil {
		p.own.CheckRetries = *request.CheckRetries
	}
	if p.own, err = p.own.Clean(); err != nil {
		return p, err
	}
	if err := shell.CheckSyntax(p.own); err != nil {
		return p, err
	}
	if p.repo, err = e.openRepo(ctx, request.Repo); err != nil {
		return p, err
	}
	project, err := e.projectOf(ctx, p.repo)
	if err != nil {
		return p, err
	}
	if p.base, p.recipe, err = e.startingPoint(ctx, p.repo, project.ID, request.Base); err != nil {
		return p, err
	}
	if request.Agent == "" {
		if request.Agent = p.Agent; p.Agent == "" {
			return p, task.Refuse(task.CodeInvalid, "Give one --agent, since this project has no default; `drover agents` lists the agents.")
		}
	}
	return p, nil
}

// placeTask adds the project if it is new, and names the task's branch and folder there.
func (e *Engine) placeTask(ctx context.Context, p site, t task.Task) (task.Workspace, error) {
	branch, err := p.repo.FreeBranch(ctx, p.BranchPrefix, t.ID, t.Title)
	if err != nil {
		return task.Workspace{}, err
	}
	disk, err := e.diskSettings()
	if err != nil {
		return task.Workspace{}, err
	}
	project, err := e.adopt(ctx, p.repo)
	return task.Workspace{
		Project: project.ID, Repo: project.Path, Base: p.base.Name, BaseCommit: p.base.Commit, Target: p.base.Target,
		Branch: branch, Worktree: worktreeFolder(disk.Folder, t.ID, project), NoSubmodules: p.SkipsSubmodules(),
		SettingsBranch: p.source.branch, SettingsCommit: p.source.commit,
	}, err
}
