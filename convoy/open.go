package convoy

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/desktop"
	"drover/convoy/task"
	"drover/worktree"
)

// savePause is how often a prompt that is open in an editor is looked at.
const savePause = 250 * time.Millisecond

func (e *Engine) desktop() desktop.Desktop {
	return desktop.Desktop{Env: e.toolEnv(), Self: e.self, Dir: string(e.home), Script: filepath.Join(e.home.Private(), "terminal", uuid.NewString())}
}

func (e *Engine) editor() (desktop.Editor, error) {
	settings, err := e.store.Settings()
	if err != nil {
		return desktop.Editor{}, err
	}
	return desktop.FindEditor(settings.Editor, e.toolEnv())
}

// Editor describes the editor that would be started.
func (e *Engine) Editor(context.Context) (api.Editor, error) {
	editor, missing := e.editor()
	if missing != nil {
		return api.Editor{Detail: missing.Error()}, nil //nolint:nilerr // Having none is an answer.
	}
	return api.Editor{Name: editor.Name, Path: editor.Command[0]}, nil
}

// CheckAttachments reads pasted paths, and refuses files that no prompt could take.
func (e *Engine) CheckAttachments(_ context.Context, pasted []string) ([]api.File, error) {
	var paths []string
	for _, row := range pasted {
		if path := availability.ReadPath(row, e.env); path != "" {
			paths = append(paths, path)
		}
	}
	return attach.Check(paths)
}

// OpenWorktree starts the user's editor, terminal or file manager on a task's worktree.
func (e *Engine) OpenWorktree(ctx context.Context, prefix task.ID, o api.Open) (api.Opened, error) {
	in := cmp.Or(api.Application(strings.ToLower(string(o.In))), api.InEditor)
	if in != api.InEditor && in != api.InTerminal && in != api.InFiles {
		return api.Opened{}, task.Refuse(task.CodeInvalid, "Nothing opens in %q; choose editor, terminal or files.", o.In)
	}
	top, err := e.presentWorktree(ctx, prefix)
	if err != nil {
		return api.Opened{}, err
	}
	path, isFolder, err := locateIn(top, o.Path)
	if err != nil {
		return api.Opened{}, err
	}
	if in == api.InEditor {
		editor, err := e.editor()
		if err != nil {
			return api.Opened{}, err
		}
		return api.Opened{Program: editor.Name, Path: path}, e.desktop().Edit(editor, path, o.Line)
	}
	if !isFolder {
		path = filepath.Dir(path)
	}
	if in == api.InTerminal {
		return api.Opened{Program: "a terminal", Path: path}, e.desktop().Shell(path)
	}
	return api.Opened{Program: "the file manager", Path: path}, e.desktop().Browse(path)
}

// presentWorktree returns a task's worktree, or the folder that holds those of a
// linked task, after rebuilding a settled task's if it was deleted.
func (e *Engine) presentWorktree(ctx context.Context, prefix task.ID) (string, error) {
	t, err := e.store.FindTask(prefix)
	if err != nil {
		return "", err
	}
	parts, top := t.ChosenParts(), t.Folder()
	if len(parts) == 1 {
		top = t.Workspace().Worktree
	}
	return top, e.eachRepo(ctx, parts, func(part task.Task, repo *worktree.Repo) error {
		switch _, sound := repo.Place(*part.Workspace()); {
		case sound:
			return nil
		case t.State == task.Merged:
			return task.Refuse(task.CodeWrongState, "Task %s is merged and its worktree is gone; its work is in %s.", t.ID, repo.Path())
		case t.State.Active():
			return task.Refuse(task.CodeWrongState, "Task %s has no worktree yet; try again once it is running.", t.ID)
		}
		part, release, err := e.claimSettled(ctx, part.Ref(), "open")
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

// EditPrompt opens text in the user's editor, and sends it back after every save
// until ctx ends. It does not wait for the editor, since many return at once.
func (e *Engine) EditPrompt(ctx context.Context, text string, send func(api.Draft) error) error {
	editor, err := e.editor()
	if err != nil {
		return err
	}
	path := filepath.Join(e.home.Private(), "prompts", "prompt-"+uuid.NewString()[:8]+".md")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	defer os.Remove(path)
	if err := e.desktop().Edit(editor, path, 0); err != nil {
		return err
	}
	var sent api.Draft
	for now := (api.Draft{Text: text, Editor: editor.Name}); ; now = reread(path, now) {
		if now != sent {
			if err := send(now); err != nil {
				return err
			}
			sent = now
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(savePause):
		}
	}
}

// reread keeps the draft when the file is missing or empty, as it is for a moment during a save.
func reread(path string, draft api.Draft) api.Draft {
	file, err := os.Open(path)
	if err != nil {
		return draft
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), task.MaxPrompt+1))
	if err != nil || strings.TrimSpace(string(data)) == "" {
		return draft
	}
	if err := task.CheckPrompt(string(data)); err != nil {
		draft.Problem = err.Error()
		return draft
	}
	return api.Draft{Text: strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), Editor: draft.Editor}
}
