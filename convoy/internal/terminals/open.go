package terminals

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"drover/convoy/api"
	"drover/convoy/desktop"
	"drover/convoy/task"
	"drover/worktree"
)

func (s *Service) desktop(ctx context.Context) desktop.Desktop {
	return desktop.Desktop{Env: s.TaskEnv.DesktopEnv(ctx), Self: s.Self, Dir: string(s.Home), Script: filepath.Join(s.Home.Private(), "terminal", uuid.NewString())}
}

func (s *Service) editor(ctx context.Context) (desktop.Editor, error) {
	settings, err := s.Store.Settings()
	if err != nil {
		return desktop.Editor{}, err
	}
	return desktop.FindEditor(settings.Editor, s.TaskEnv.DesktopEnv(ctx))
}

// Editor describes the editor that would be started.
func (s *Service) Editor(ctx context.Context) (api.Editor, error) {
	editor, missing := s.editor(ctx)
	if missing != nil {
		return api.Editor{Detail: missing.Error()}, nil //nolint:nilerr // Having none is an answer.
	}
	return api.Editor{Name: editor.Name, Path: editor.Command[0]}, nil
}

// OpenWorktree starts the user's editor, terminal or file manager on a task's worktree.
func (s *Service) OpenWorktree(ctx context.Context, ref task.Ref, o api.Open) (api.Opened, error) {
	in := cmp.Or(api.Application(strings.ToLower(string(o.In))), api.InEditor)
	if in != api.InEditor && in != api.InTerminal && in != api.InFiles {
		return api.Opened{}, task.Refuse(task.CodeInvalid, "Nothing opens in %q; choose editor, terminal or files.", o.In)
	}
	top, err := s.presentWorktree(ctx, ref)
	if err != nil {
		return api.Opened{}, err
	}
	if in == api.InTerminal && o.Path == "" {
		o.Path = s.startFolderIn(top, ref)
	}
	path, isFolder, err := locateIn(top, o.Path)
	if err != nil {
		return api.Opened{}, err
	}
	if in == api.InEditor {
		editor, err := s.editor(ctx)
		if err != nil {
			return api.Opened{}, err
		}
		return api.Opened{Program: editor.Name, Path: path}, s.desktop(ctx).Edit(editor, path, o.Line)
	}
	if !isFolder {
		path = filepath.Dir(path)
	}
	if in == api.InTerminal {
		return api.Opened{Program: "a terminal", Path: path}, s.desktop(ctx).Shell(path)
	}
	return api.Opened{Program: "the file manager", Path: path}, s.desktop(ctx).Browse(path)
}

// startFolderIn returns the folder that a task starts in, if top is its worktree and still has that folder.
func (s *Service) startFolderIn(top string, ref task.Ref) string {
	t, err := s.Store.FindRef(ref)
	if err != nil || t.Workspace().Worktree != top {
		return ""
	}
	if _, isFolder, _ := locateIn(top, t.Workspace().Folder); !isFolder {
		return ""
	}
	return t.Workspace().Folder
}

// presentWorktree returns a task's worktree, or the folder that holds those of a
// linked task, after rebuilding a settled task's if it was deleted.
func (s *Service) presentWorktree(ctx context.Context, ref task.Ref) (string, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return "", err
	}
	parts := t.ChosenParts()
	top := t.Folder()
	if len(parts) == 1 {
		top = t.Workspace().Worktree
	}
	return top, s.Ledger.EachRepo(ctx, parts, func(part task.Task, repo *worktree.Repo) error {
		switch _, sound := repo.Place(*part.Workspace()); {
		case sound:
			return nil
		case t.State == task.Merged:
			return task.Refuse(task.CodeWrongState, "Task %s is merged and its worktree is gone; its work is in %s.", t.ID, repo.Path())
		case t.State.Active():
			return task.Refuse(task.CodeWrongState, "Task %s has no worktree yet; try again once it is running.", t.ID)
		}
		part, release, err := s.Ledger.ClaimSettled(ctx, part.Ref(), task.OpTerminal)
		if err != nil {
			return err
		}
		defer release()
		_, err = repo.Ensure(ctx, t.ID, *part.Workspace())
		return err
	})
}

// locateIn returns the absolute path of something that exists in a worktree, and is no link out of it.
func locateIn(top, name string) (path string, isFolder bool, err error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", false, err
	}
	defer root.Close()
	inner := filepath.FromSlash(cmp.Or(name, "."))
	if filepath.IsAbs(inner) {
		inner, _ = filepath.Rel(top, inner)
	}
	info, err := root.Stat(inner)
	if err != nil {
		return "", false, task.Refuse(task.CodeNotFound, "The worktree has no file %q; give a path from its top, %s.", task.OneLine(name, 200), top)
	}
	return filepath.Join(top, inner), info.IsDir(), nil
}
