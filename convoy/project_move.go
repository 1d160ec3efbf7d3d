package convoy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// projectOf returns the project that a repository is or would be, and stores
// nothing. If the repository was moved here, the project still has its old path.
func (e *Engine) projectOf(ctx context.Context, repo *worktree.Repo) (task.Project, error) {
	projects, err := e.store.Projects()
	if err != nil {
		return task.Project{}, err
	}
	path := repo.Path()
	if at := slices.IndexFunc(projects, func(p task.Project) bool { return p.Path == path }); at >= 0 {
		return projects[at], nil
	}
	for _, project := range projects {
		if _, err := os.Stat(project.Path); err == nil {
			continue
		}
		if _, knows, err := e.recognises(ctx, repo, project.ID); err != nil || knows {
			return project, err
		}
	}
	// The id follows from the path, so a project that is removed and added again
	// finds its old tasks. One that moved away has taken its id along.
	for seed := path; ; seed += "/" {
		sum := sha256.Sum256([]byte(seed))
		id := task.ProjectID(fmt.Sprintf("%x", sum[:6]))
		if !slices.ContainsFunc(projects, func(p task.Project) bool { return p.ID == id }) {
			return task.Project{ID: id, Name: filepath.Base(path), Path: path, Sample: path == sampleFolder(e.home)}, nil
		}
	}
}

// recognises asks a repository about the newest task that worked in a project.
// A fresh clone knows of none, since checkpoints are never pushed.
func (e *Engine) recognises(ctx context.Context, repo *worktree.Repo, id task.ProjectID) (asked, knows bool, err error) {
	tasks, _, err := e.store.Tasks(store.Query{Project: id})
	at := slices.IndexFunc(tasks, func(t task.Task) bool { return t.EverStarted() })
	if err != nil || at < 0 {
		return false, false, err
	}
	knows, err = repo.Knows(ctx, tasks[at].ID)
	return true, knows, err
}

// adopt stores a repository as a project, or as the new place of one that moved.
func (e *Engine) adopt(ctx context.Context, repo *worktree.Repo) (task.Project, error) {
	project, err := e.projectOf(ctx, repo)
	if err != nil {
		return project, err
	}
	if project.Path != repo.Path() {
		return e.relocate(ctx, project, repo)
	}
	if _, err := e.store.Project(project.ID); err == nil {
		return project, nil
	}
	defer e.feed.projectsChanged()
	return project, e.store.PutProject(project)
}

// MoveProject points a project and its tasks at the repository's new place.
func (e *Engine) MoveProject(ctx context.Context, id task.ProjectID, to api.NewProject) (api.ProjectDetail, error) {
	project, err := e.store.Project(id)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	repo, err := e.openRepo(ctx, to.Path)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	there, err := e.projectOf(ctx, repo)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	asked, knows, err := e.recognises(ctx, repo, id)
	_, notAdded := e.store.Project(there.ID)
	switch open := e.hasOpenTasks(id); {
	case err != nil:
	case asked && !knows && open:
		err = task.Refuse(task.CodeInvalid, "The repository at %s has none of the checkpoints of %s, so it is another repository or a fresh clone; choose the folder that was moved, or discard the open tasks first.", repo.Path(), project.Name)
	case there.ID != id && notAdded == nil:
		err = task.Refuse(task.CodeInvalid, "%s is already the project %s; remove that project first.", repo.Path(), there.Name)
	default:
		_, err = e.relocate(ctx, project, repo)
	}
	if err != nil {
		return api.ProjectDetail{}, err
	}
	return e.Project(ctx, id)
}

// relocate stores the project last, so that a move which a crash cut short can be made again.
func (e *Engine) relocate(ctx context.Context, project task.Project, repo *worktree.Repo) (task.Project, error) {
	ctx = context.WithoutCancel(ctx)
	tasks, _, err := e.store.Tasks(store.Query{Project: project.ID})
	if err != nil {
		return project, err
	}
	for _, t := range tasks {
		moved, err := e.update(t.ID.In(string(project.ID)), func(t *task.Task) error {
			t.Workspace().Repo = repo.Path()
			unblock(t, "The repository has been found.")
			return nil
		})
		if err != nil {
			return project, err
		}
		// So that Git works in the folder at once. The next attempt would mend it too.
		_ = repo.Relink(ctx, *moved.Workspace())
	}
	project.Path, project.Name = repo.Path(), filepath.Base(repo.Path())
	defer e.feed.projectsChanged()
	return project, e.store.PutProject(project)
}

func (e *Engine) hasOpenTasks(id task.ProjectID) bool {
	for tally := range e.store.Counts() {
		if (tally.Project == id || slices.Contains(tally.LinkedProjects(), id)) && tally.Group != task.GroupDone {
			return true
		}
	}
	return false
}
