package tasks

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// Builder makes the records of tasks that differ only in their prompts. It asks Git once, however many there are.
type Builder struct {
	checked CheckedTask
	// model is a task with no id, attempt or names.
	model task.Task
	// project is that of the first workspace, and worktrees the folder in which a task gets its own.
	project   task.Project
	worktrees string
	secrets   *secret.Scanner
	branches  worktree.BranchNames
}

// BuildTask returns the record of a checked task. It stores only the project, if that is new.
func (s *Service) BuildTask(ctx context.Context, c CheckedTask, id task.ID, origin task.Origin) (task.Task, error) {
	builder, err := s.NewBuilder(ctx, c, origin)
	if err != nil {
		return task.Task{}, err
	}
	return builder.Build(id, c.Request.Prompt), nil
}

// NewBuilder stores only the projects that are new.
func (s *Service) NewBuilder(ctx context.Context, c CheckedTask, origin task.Origin) (*Builder, error) {
	disk, err := s.Ledger.DiskSettings()
	if err != nil {
		return nil, err
	}
	b := &Builder{checked: c, worktrees: disk.Folder}
	b.model = task.Task{
		State: task.Queued, Origin: origin, Planning: c.Request.Plan, ModeIsDefault: c.ModeIsDefault,
		Checks: c.Placement.Own.Checks, CheckRetries: c.Request.CheckRetries,
	}
	t := &b.model
	applyQueueing(t, c.Request)
	if t.Environment, err = s.TaskEnv.NewEnvironment(ctx, origin); err != nil {
		return nil, err
	}
	t.Standing = t.StandingFor(c.Placement.Own.Over(c.Placement.ProjectSettings).Checks, "")
	for i, p := range c.Placements() {
		project, err := s.Projects.Adopt(ctx, p.Repo)
		if err != nil {
			return nil, err
		}
		w := p.workspaceIn(project)
		if len(c.linked) > 0 {
			w.Name = freeName(task.ProjectName(w.Repo), t.Workspaces)
		}
		t.Workspaces = append(t.Workspaces, w)
		if i == 0 {
			b.project = project
		} else {
			t.Standing = t.Standing.And(t.StandingFor(p.Checks, ""))
		}
	}
	return b, s.prepareNames(ctx, b)
}

// prepareNames reads the secrets to mask, and the branches to keep clear of.
func (s *Service) prepareNames(ctx context.Context, b *Builder) (err error) {
	var repos []*worktree.Repo
	var copied []worktree.CopiedFile
	for i, p := range b.checked.Placements() {
		files, err := p.filesToCopy(ctx)
		if err != nil {
			return ledger.InProject(b.model.Workspaces[i], err)
		}
		repos = append(repos, p.Repo)
		copied = append(copied, files...)
	}
	b.secrets = secret.New(nil, copied, s.TaskEnv.KnownSecrets(b.model)...)
	b.branches, err = worktree.BranchNamesIn(ctx, repos...)
	return err
}

// Build returns the record of one task. Its title and its branch may be published, so they are made from the prompt with its secrets masked.
func (b *Builder) Build(id task.ID, prompt string) task.Task {
	request := b.checked.Request
	t := b.model
	t.ID = id
	t.Created = time.Now().UTC()
	t.Title = task.TitleOf(b.secrets.Mask(prompt))
	t.Attempts = []task.Attempt{{Number: 1, Options: request.Options, Queued: t.Created}}
	t.SetAutopilot(request.Autopilot != nil && *request.Autopilot)
	t.Workspaces = slices.Clone(t.Workspaces)
	branch := b.branches.Free(b.checked.Placement.BranchPrefix, id, t.Title)
	folder := folders.WorktreeFolder(b.worktrees, id, b.project)
	for i := range t.Workspaces {
		w := &t.Workspaces[i]
		w.Branch = branch
		w.Worktree = folder
		// The worktrees of a linked task lie side by side in one folder.
		if w.Name != "" {
			w.Worktree = filepath.Join(filepath.Dir(folder), string(id)+"-linked", w.Name)
		}
	}
	return t
}

// Placements returns the task's place in each of its projects.
func (c CheckedTask) Placements() []Placement { return append([]Placement{c.Placement}, c.linked...) }

// workspaceIn returns a workspace that has yet to be given its branch and its worktree.
func (p Placement) workspaceIn(project task.Project) task.Workspace {
	return task.Workspace{
		Project: project.ID, Repo: project.Path, Folder: p.Folder, Base: p.Base.Name, BaseCommit: p.Base.Commit, Target: p.Base.Target,
		NoSubmodules: p.SkipsSubmodules(), Confined: p.Source.ForConfinedWork,
		SettingsBranch: p.Source.Branch, SettingsCommit: p.Source.Commit, LocalBase: p.Base.Local, FetchWarning: p.Base.FetchWarning,
	}
}

func (p Placement) filesToCopy(ctx context.Context) ([]worktree.CopiedFile, error) {
	patterns, _, err := p.Patterns(ctx, p.Repo)
	if err != nil {
		return nil, err
	}
	return p.Repo.FilesToCopy(ctx, patterns)
}
