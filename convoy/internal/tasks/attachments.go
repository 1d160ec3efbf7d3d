package tasks

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/task"
)

// AttachmentFolder gives its name to the folder in the worktree. The id keeps
// that clear of anything that the repository holds.
func (s *Service) AttachmentFolder(id task.ID) string {
	return filepath.Join(s.Home.Private(), "tasks", string(id), ".drover-"+string(id))
}

// keepAttachments copies a prompt's files before commit stores its attempt, and
// drops them again if that fails. commit must call record on the task.
func (s *Service) keepAttachments(id task.ID, files []api.File, commit func(record func(*task.Task)) (task.Task, error)) (task.Task, error) {
	if len(files) == 0 {
		return commit(func(*task.Task) {})
	}
	folder := s.AttachmentFolder(id)
	kept, err := attach.Keep(folder, files)
	if err != nil {
		return task.Task{}, err
	}
	t, err := commit(func(t *task.Task) {
		t.Last().Attachments = kept
		t.Workspaces[0].Attachments = folder
	})
	if err != nil {
		attach.Drop(folder, kept)
	}
	return t, err
}

func ListAttachments(heading string, w task.Workspace, attempts []task.Attempt) string {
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

// AttachToNew is keepAttachments for a task that its caller has yet to store.
func (s *Service) AttachToNew(t task.Task, files []api.File) (task.Task, error) {
	return s.keepAttachments(t.ID, files, func(record func(*task.Task)) (task.Task, error) {
		record(&t)
		return t, nil
	})
}

// CheckAttachments reads pasted paths, and refuses files that no prompt could take.
func (s *Service) CheckAttachments(_ context.Context, pasted []string) ([]api.File, error) {
	var paths []string
	for _, row := range pasted {
		if path := availability.ReadPath(row, s.Env); path != "" {
			paths = append(paths, path)
		}
	}
	return attach.Check(paths)
}
