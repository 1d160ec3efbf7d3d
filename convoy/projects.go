package convoy

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"drover/agents/practice"
	"drover/assets"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// Projects returns every project, by name.
func (e *Engine) Projects(context.Context) ([]task.Project, error) { return e.store.Projects() }

// AddProject adds a repository, or returns the project that it already is.
func (e *Engine) AddProject(ctx context.Context, p api.NewProject) (task.Project, error) {
	repo, err := e.openRepo(ctx, p.Path)
	if err != nil {
		return task.Project{}, err
	}
	project, err := e.adopt(ctx, repo)
	e.wishSpare(spareWish{project: project.ID})
	return project, err
}

func (e *Engine) openRepo(ctx context.Context, path string) (*worktree.Repo, error) {
	if !filepath.IsAbs(path) {
		return nil, task.Refuse(task.CodeInvalid, "%q is not a full path; give the repository's folder from the root.", path)
	}
	repo, err := e.git.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return repo, e.checkNoTaskOwns(repo.Path())
}

// checkNoTaskOwns refuses a task's worktree as a project, whose own tasks would
// be stranded when the folder is removed.
func (e *Engine) checkNoTaskOwns(folder string) error {
	chosen, err := os.Stat(folder)
	if err != nil {
		return err
	}
	open, err := e.store.OpenTasks()
	for _, t := range open {
		for _, w := range t.Workspaces {
			if owned, err := os.Stat(w.Worktree); err == nil && os.SameFile(chosen, owned) {
				return task.Refuse(task.CodeInvalid, "%s is the worktree of task %s, and goes when that task is closed; choose its repository, %s, instead.", folder, t.ID, w.Repo)
			}
		}
	}
	return err
}

// AddSample adds the sample project, creating it if need be.
func (e *Engine) AddSample(ctx context.Context) (api.Sample, error) {
	files, err := assets.Sample()
	if err != nil {
		return api.Sample{}, err
	}
	repo, err := e.git.Init(ctx, sampleFolder(e.home), files)
	if err != nil {
		return api.Sample{}, err
	}
	project, err := e.adopt(ctx, repo)
	return api.Sample{Project: project, Prompt: practice.SamplePrompt}, err
}

// RemoveProject forgets a project that has no open task.
func (e *Engine) RemoveProject(ctx context.Context, id task.ProjectID) error {
	project, err := e.store.Project(id)
	if err != nil {
		return err
	}
	if e.hasOpenTasks(id) {
		return task.Refuse(task.CodeWrongState, "%s still has open tasks; merge or discard them first.", project.Name)
	}
	if err := e.environs.UnsetAll(ctx, id); err != nil {
		return err
	}
	defer e.feed.projectsChanged()
	defer e.wishSpare(spareWish{})
	return e.store.DeleteProject(id)
}

func (e *Engine) openProject(ctx context.Context, id task.ProjectID) (*worktree.Repo, error) {
	project, err := e.store.Project(id)
	if err != nil {
		return nil, err
	}
	return e.git.Open(ctx, project.Path)
}

// Branches returns the first branch names that contain search.
func (e *Engine) Branches(ctx context.Context, id task.ProjectID, search string) ([]string, error) {
	repo, err := e.openProject(ctx, id)
	if err != nil {
		return nil, err
	}
	return repo.Branches(ctx, search, 100)
}

// Base resolves what a task would start from.
func (e *Engine) Base(ctx context.Context, id task.ProjectID, name string) (api.Base, error) {
	repo, err := e.openProject(ctx, id)
	if err != nil {
		return api.Base{}, err
	}
	base, r, err := e.startingPoint(ctx, repo, id, name)
	if err != nil {
		return api.Base{}, err
	}
	described := describeBase(base)
	described.UnusedSettings = strings.Join(r.source.unusedSettings(ctx, repo), " ")
	return described, nil
}

func describeBase(base worktree.Base) api.Base {
	return api.Base{Name: base.Name, Commit: base.Commit, Subject: base.Subject, Target: base.Target, Note: base.Note}
}
