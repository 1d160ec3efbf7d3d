package attempt

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"drover/convoy/internal/tasks"
	"drover/convoy/task"
)

// attachmentNote names the files of the last attempt's prompt and, for a new
// conversation, the earlier ones. It fails if one of the former is not in the worktree.
func attachmentNote(t task.Task) (string, error) {
	w := t.Workspaces[0]
	last := t.Last()
	for _, a := range last.Attachments {
		if info, err := os.Lstat(filepath.Join(w.Worktree, w.AttachmentPath(a))); err != nil || info.Size() != a.Size {
			return "", fmt.Errorf("The attached file %s could not be copied to %s", a.Name, filepath.Join(w.Worktree, w.AttachmentPath(a)))
		}
	}
	note := tasks.ListAttachments("Attached to this message", w, t.Attempts[len(t.Attempts)-1:])
	if last.Resume == "" {
		note += tasks.ListAttachments("Attached to earlier requests", w, t.Attempts[:len(t.Attempts)-1])
	}
	return note, nil
}

// layoutNote tells the agent where its folder stands in the worktree, or where the projects of a linked task are.
func layoutNote(t task.Task) string {
	if first := t.Workspaces[0]; !t.Linked() && first.Folder == "" {
		return ""
	} else if !t.Linked() {
		return fmt.Sprintf("\n\nThis task is about the folder %s of the Git worktree at %s. You may change the rest of that worktree too. Drover gives paths, and starts checks, from its top.", first.Folder, first.Worktree)
	}
	var note strings.Builder
	fmt.Fprintf(&note, "\n\nThis task spans %d projects. Your working folder is no repository itself, but holds a Git worktree of each, on the branch %s:", len(t.Workspaces), t.Workspaces[0].Branch)
	for _, w := range t.Workspaces {
		fmt.Fprintf(&note, "\n- %s: %s", w.Name, w.Worktree)
		if w.Folder != "" {
			fmt.Fprintf(&note, " (the task is about its folder %s)", w.Folder)
		}
	}
	note.WriteString("\nRun a project's commands inside its worktree, and read its own instructions (such as AGENTS.md or CLAUDE.md) before you change it. Files outside these worktrees are no part of the work.")
	return note.String()
}
