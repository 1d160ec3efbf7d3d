package projects

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"drover/convoy/api"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// ProjectOf returns the project that a repository is or would be, and stores
// nothing. If the repository was moved here, the project still has its old path.
func (s *Service) ProjectOf(ctx context.Context, repo *worktree.Repo) (task.Project, error) {
	projects, err := s.Store.Projects()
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
		if _, knows, err := s.recognises(ctx, repo, project.ID); err != nil || knows {
			return project, err
		}
	}
	// The id follows from the path, so a project that is removed and added again
	// finds its old tasks. One that moved away has taken its id along.
	for seed := path; ; seed += "/" {
		sum := sha256.Sum256([]byte(seed))
		id := task.ProjectID(fmt.Sprintf("%x", sum[:6]))
		if !slices.ContainsFunc(projects, func(p task.Project) bool { return p.ID == id }) {
			return task.Project{ID: id, Name: task.ProjectName(path), Path: path, Sample: path == folders.SampleFolder(s.Home)}, nil
		}
	}
}

// recognises asks a repository about the newest task that worked in a project.
// A fresh clone knows of none, since checkpoints are never pushed.
func (s *Service) recognises(ctx context.Context, repo *worktree.Repo, id task.ProjectID) (asked, knows bool, err error) {
	tasks, _, err := s.Store.Tasks(store.Query{Project: id})
	at := slices.IndexFunc(tasks, func(t task.Task) bool { return t.EverStarted() })
	if err != nil || at < 0 {
		return false, false, err
	}
	knows, err = repo.Knows(ctx, tasks[at].ID)
	return true, knows, err
}

// Adopt stores a repository as a project, or as the new place of one that moved.
func (s *Service) Adopt(ctx context.Context, repo *worktree.Repo) (task.Project, error) {
	project, err := s.ProjectOf(ctx, repo)
	if err != nil {
		return project, err
	}
	if project.Path != repo.Path() {
		return s.relocate(ctx, project, repo)
	}
	if _, err := s.Store.Project(project.ID); err == nil {
		return project, nil
	}
	defer s.Ledger.Feed.ProjectsChanged()
	return project, s.Store.PutProject(project)
}

// MoveProject points a project and its tasks at the repository's new place.
func (s *Service) MoveProject(ctx context.Context, id task.ProjectID, to api.NewProject) (api.ProjectDetail, error) {
	project, err := s.Store.Project(id)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	repo, err := s.Ledger.OpenRepo(ctx, to.Path)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	there, err := s.ProjectOf(ctx, repo)
	if err != nil {
		return api.ProjectDetail{}, err
	}
	asked, knows, err := s.recognises(ctx, repo, id)
	_, notAdded := s.Store.Project(there.ID)
	switch open := s.hasOpenTasks(id); {
	case err != nil:
	case asked && !knows && open:
		err = task.Refuse(task.CodeInvalid, "The repository at %s has none of the checkpoints of %s, so it is another repository or a fresh clone; choose the folder that was moved, or discard the open tasks first.", repo.Path(), project.Name)
	case there.ID != id && notAdded == nil:
		err = task.Refuse(task.CodeInvalid, "%s is already the project %s; remove that project first.", repo.Path(), there.Name)
	default:
		_, err = s.relocate(ctx, project, repo)
	}
	if err != nil {
		return api.ProjectDetail{}, err
	}
	return s.Project(ctx, id)
}

// relocate stores the project last, so that a move which a crash cut short can be made again.
func (s *Service) relocate(ctx context.Context, project task.Project, repo *worktree.Repo) (task.Project, error) {
	ctx = context.WithoutCancel(ctx)
	tasks, _, err := s.Store.Tasks(store.Query{Project: project.ID})
	if err != nil {
		return project, err
	}
	for _, t := range tasks {
		moved, err := s.Ledger.UpdateRef(task.Ref{ID: t.ID, Workspace: string(project.ID)}, func(t *task.Task) error {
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
	project.Path = repo.Path()
	project.Name = task.ProjectName(repo.Path())
	defer s.Ledger.Feed.ProjectsChanged()
	return project, s.Store.PutProject(project)
}

func (s *Service) hasOpenTasks(id task.ProjectID) bool {
	for tally := range s.Store.Counts() {
		if (tally.Project == id || slices.Contains(tally.LinkedProjects(), id)) && tally.Group != task.GroupDone {
			return true
		}
	}
	return false
}
