package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"drover/convoy/task"
	"drover/worktree"
)

// InProject says which project of a linked task an error is about.
func InProject(w task.Workspace, err error) error {
	if err == nil || w.Name == "" {
		return err
	}
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		return w.About(refusal)
	}
	return fmt.Errorf("%s%w", w.Say("")[0], err)
}

// EachRepo calls work for every part, with its repository, until one fails.
func (l *Ledger) EachRepo(ctx context.Context, parts []task.Task, work func(task.Task, *worktree.Repo) error) error {
	for _, part := range parts {
		repo, err := l.Git.Open(ctx, part.Workspace().Repo)
		if err == nil {
			err = work(part, repo)
		}
		if err != nil {
			return InProject(*part.Workspace(), err)
		}
	}
	return nil
}

func (l *Ledger) OpenRepo(ctx context.Context, path string) (*worktree.Repo, error) {
	if !filepath.IsAbs(path) {
		return nil, task.Refuse(task.CodeInvalid, "%q is not a full path; give the repository's folder from the root.", path)
	}
	repo, err := l.Git.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return repo, l.checkNoTaskOwns(repo.Path())
}

// checkNoTaskOwns refuses a task's worktree as a project, whose own tasks would
// be stranded when the folder is removed.
func (l *Ledger) checkNoTaskOwns(folder string) error {
	chosen, err := os.Stat(folder)
	if err != nil {
		return err
	}
	open, err := l.Store.OpenTasks()
	for _, t := range open {
		for _, w := range t.Workspaces {
			if owned, err := os.Stat(w.Worktree); err == nil && os.SameFile(chosen, owned) {
				return task.Refuse(task.CodeInvalid, "%s is the worktree of task %s, and goes when that task is closed; choose its repository, %s, instead.", folder, t.ID, w.Repo)
			}
		}
	}
	return err
}

func (l *Ledger) OpenWorkspace(ctx context.Context, ref task.Ref) (task.Task, *worktree.Repo, error) {
	t, err := l.Store.FindRef(ref)
	if err != nil {
		return t, nil, err
	}
	err = t.RequireChoice()
	if err != nil {
		return t, nil, err
	}
	repo, err := l.Git.Open(ctx, t.Workspace().Repo)
	return t, repo, err
}
