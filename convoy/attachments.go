package convoy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/task"
)

// attachmentFolder gives its name to the folder in the worktree. The id keeps
// that clear of anything that the repository holds.
func (e *Engine) attachmentFolder(id task.ID) string {
	return filepath.Join(e.home.Private(), "tasks", string(id), ".drover-"+string(id))
}

// keepAttachments copies a prompt's files before commit stores its attempt, and
// drops them again if that fails. commit must call record on the task.
func (e *Engine) keepAttachments(id task.ID, files []api.File, commit func(record func(*task.Task)) (task.Task, error)) (task.Task, error) {
	if len(files) == 0 {
		return commit(func(*task.Task) {})
	}
	folder := e.attachmentFolder(id)
	kept, err := attach.Keep(folder, files)
	if err != nil {
		return task.Task{}, err
	}
	t, err := commit(func(t *task.Task) { t.Last().Attachments, t.Workspaces[0].Attachments = kept, folder })
	if err != nil {
		attach.Drop(folder, kept)
	}
	return t, err
}

// attachmentNote names the files of the last attempt's prompt and, for a new
// conversation, the earlier ones. It fails if one of the former is not in the worktree.
func attachmentNote(t task.Task) (string, error) {
	w, last := t.Workspaces[0], t.Last()
	for _, a := range last.Attachments {
		if info, err := os.Lstat(filepath.Join(w.Worktree, w.AttachmentPath(a))); err != nil || info.Size() != a.Size {
			return "", fmt.Errorf("The attached file %s could not be copied to %s", a.Name, filepath.Join(w.Worktree, w.AttachmentPath(a)))
		}
	}
	note := listAttachments("Attached to this message", w, t.Attempts[len(t.Attempts)-1:])
	if last.Resume == "" {
		note += listAttachments("Attached to earlier requests", w, t.Attempts[:len(t.Attempts)-1])
	}
	return note, nil
}

func listAttachments(heading string, w task.Workspace, attempts []task.Attempt) string {
	var list strings.Builder
	for _, attempt := range attempts {
		for _, a := range attempt.Attachments {
			fmt.Fprintf(&list, "\n- %s (%s)", filepath.Join(w.Worktree, w.AttachmentPath(a)), task.Bytes(a.Size))
		}
	}
	if list.Len() == 0 {
		return ""
	}
	return "\n\n" + heading + " (read-only copies that are no part of the project; open them with your file or image tool):" + list.String()
}

// attachToNew is keepAttachments for a task that its caller has yet to store.
func (e *Engine) attachToNew(t task.Task, files []api.File) (task.Task, error) {
	return e.keepAttachments(t.ID, files, func(record func(*task.Task)) (task.Task, error) {
		record(&t)
		return t, nil
	})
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
