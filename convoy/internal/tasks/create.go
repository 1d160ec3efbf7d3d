package tasks

import (
	"cmp"
	"context"

	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/roster"
	"drover/convoy/shell"
	"drover/convoy/task"
	"drover/worktree"
)

// PinBase makes a task start from another commit, with the same target and settings.
func (p *Placement) PinBase(ctx context.Context, commit string) error {
	base, err := p.Repo.ResolveBase(ctx, commit)
	p.Base.Commit = base.Commit
	p.Base.Subject = base.Subject
	return err
}

// CreateTask queues a task. Everything is checked before anything is stored.
func (s *Service) CreateTask(ctx context.Context, request api.NewTask) (api.Task, error) {
	checked, err := s.CheckTask(ctx, request)
	if err != nil {
		return api.Task{}, err
	}
	return s.StartTask(ctx, checked, s.Ledger.NewID(), task.Origin{})
}

// CheckedTask is a request that has passed every check. Nothing of it is stored.
type CheckedTask struct {
	// Request has its project's defaults, and its options in their canonical spelling.
	Request   api.NewTask
	Placement Placement
	// linked are the placements of a linked task's further projects.
	linked []Placement
	Files  []api.File
	// ModeIsDefault says that the request named no mode.
	ModeIsDefault bool
}

func (s *Service) CheckTask(ctx context.Context, request api.NewTask) (c CheckedTask, err error) {
	if err := task.CheckPrompt(request.Prompt); err != nil {
		return c, err
	}
	if err := s.checkQueueing(&request); err != nil {
		return c, err
	}
	if c.Files, err = attach.Check(request.Attach); err != nil {
		return c, err
	}
	if c.Placement, err = s.findPlacement(ctx, &request); err != nil {
		return c, err
	}
	if c.linked, err = s.findLinkedPlacements(ctx, request, c.Placement); err != nil {
		return c, err
	}
	c.ModeIsDefault = roster.SpellMode(request.Mode) == ""
	if c.ModeIsDefault {
		if request.Mode, err = s.Roster.DefaultMode(ctx, request.Login(), c.projectModes()...); err != nil {
			return c, err
		}
	}
	if request.Options, err = s.Roster.CheckOptions(request.Options); err != nil {
		return c, err
	}
	if err := s.Roster.CheckPrompt(request.Agent, request.Prompt); err != nil {
		return c, err
	}
	c.Request = request
	return c, s.Roster.Preflight(ctx, request.Options)
}

// projectModes returns the default mode that each of the task's projects has set, if any.
func (c CheckedTask) projectModes() []task.Mode {
	modes := []task.Mode{c.Placement.Mode}
	for _, p := range c.linked {
		modes = append(modes, p.Mode)
	}
	return modes
}

// StartTask stores a checked task under an id from Ledger.NewID, and queues it. If that
// task exists already, it is returned as it is.
func (s *Service) StartTask(ctx context.Context, c CheckedTask, id task.ID, origin task.Origin) (api.Task, error) {
	release, err := s.Ledger.Locks.Take(ctx, id)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if t, err := s.Store.FindTask(id); err == nil {
		return s.Ledger.Summarize(t), nil
	}
	t, err := s.BuildTask(ctx, c, id, origin)
	if err != nil {
		return api.Task{}, err
	}
	t, err = s.keepAttachments(t.ID, c.Files, func(record func(*task.Task)) (task.Task, error) {
		record(&t)
		return s.Ledger.Add(t, c.Request.Prompt)
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// Placement is a new task's place in a project, before anything is stored.
type Placement struct {
	projects.Settings
	Repo *worktree.Repo
	Base worktree.Base
	// Folder is where the task starts, from the repository's top.
	Folder string
	// Own holds the checks that stay with the task.
	Own task.ProjectSettings
	// TookOnlyAgent says that neither the request nor the project named an agent.
	TookOnlyAgent bool
}

// findPlacement applies a project's defaults to a request.
func (s *Service) findPlacement(ctx context.Context, request *api.NewTask) (p Placement, err error) {
	p.Own.Checks = request.Checks
	if request.CheckRetries != nil {
		p.Own.CheckRetries = *request.CheckRetries
	}
	if p.Own, err = p.Own.Clean(); err != nil {
		return p, err
	}
	if err := shell.CheckSyntax(p.Own); err != nil {
		return p, err
	}
	if p.Repo, err = s.Ledger.OpenRepo(ctx, request.Repo); err != nil {
		return p, err
	}
	project, err := s.Projects.ProjectOf(ctx, p.Repo)
	if err != nil {
		return p, err
	}
	if p.Base, p.Settings, err = s.Projects.FreshStartingPoint(ctx, p.Repo, project.ID, request.Base); err != nil {
		return p, err
	}
	if p.Folder, err = s.Projects.StartFolder(ctx, p.Repo, project.ID, p.Base, *request); err != nil {
		return p, err
	}
	if p.Settings, err = p.InFolder(ctx, p.Repo, p.Folder); err != nil {
		return p, err
	}
	request.Autopilot = cmp.Or(request.Autopilot, new(p.Autopilot))
	request.Agent = cmp.Or(request.Agent, p.Agent)
	if request.Agent == "" {
		p.TookOnlyAgent = true
		request.Agent, err = s.Roster.OnlyAgent(ctx)
	}
	return p, err
}
