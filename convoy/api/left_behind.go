package api

import (
	"context"
	"net/url"

	"drover/convoy/task"
)

// LeftBehind is what the user's checkout has, and a task's worktree would lack.
type LeftBehind struct {
	// Named are the files that the prompt names.
	Named []task.AbsentFile `json:"named,omitempty"`
	// Offered is as in [ProjectDetail].
	Offered []string `json:"offered,omitempty"`
	// Notes are about the folder that the task starts in.
	Notes []string `json:"notes,omitempty"`
}

// LeftBehind looks at a request, and stores nothing. For a task's next turn, give that task as After.
func (c *Client) LeftBehind(ctx context.Context, t NewTask) (LeftBehind, error) {
	return post[LeftBehind](ctx, c, "left-behind", t)
}

// FolderSettings is a folder that has a .drover.toml of its own.
type FolderSettings struct {
	Folder string `json:"folder"`
	// Commands are those of that file which are approved, as they run from the repository's top.
	Commands []task.Command `json:"commands,omitempty"`
}

// Folders returns the first folders of a project's default base whose names contain search.
func (c *Client) Folders(ctx context.Context, id task.ProjectID, search string) ([]string, error) {
	return get[[]string](ctx, c, projectPath(id)+"/folders", url.Values{"search": {search}})
}
