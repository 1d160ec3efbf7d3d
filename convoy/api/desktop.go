package api

import (
	"context"
	"encoding/json"
	"net/http"

	"drover/convoy/task"
)

// Application is a kind of program that a worktree can be opened in.
type Application string

// The applications.
const (
	InEditor   Application = "editor"
	InTerminal Application = "terminal"
	InFiles    Application = "files"
)

// Open asks for a task's worktree to be opened. The zero value opens all of it in the editor.
type Open struct {
	In Application `json:"in,omitempty"`
	// Path is a file or a folder, from the top of the worktree. Only an editor
	// opens a file itself, at Line if it can; the others show its folder.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Opened says what was started, and on what.
type Opened struct {
	Program string `json:"program"`
	Path    string `json:"path"`
}

// Open starts one of the user's programs on a task's worktree, which is rebuilt
// if it was deleted. A program that is missing or fails gives [task.CodeNoProgram].
func (c *Client) Open(ctx context.Context, id task.ID, o Open) (Opened, error) {
	return post[Opened](ctx, c, taskPath(id)+"/open", o)
}

// Editor is the editor that [Client.Open] would start.
type Editor struct {
	// Name is empty if there is none, and Detail then says what to do.
	Name   string `json:"name"`
	Path   string `json:"path"`
	Detail string `json:"detail,omitempty"`
}

// Editor returns the editor that is set in [Settings], or else detected.
func (c *Client) Editor(ctx context.Context) (Editor, error) {
	return get[Editor](ctx, c, "editor", nil)
}

// SetEditor changes [Settings.Editor] alone. A program that is not found is refused.
func (c *Client) SetEditor(ctx context.Context, program string) error {
	return c.send(ctx, http.MethodPut, "settings", struct {
		Editor string `json:"editor"`
	}{program})
}

// Draft is the text of a prompt that is open in an editor.
type Draft struct {
	Text   string `json:"text"`
	Editor string `json:"editor,omitempty"`
	// Problem says why a save was not taken. Text is then the one before.
	Problem string `json:"problem,omitempty"`
}

// EditPrompt opens text in the user's editor. It calls saved once that has
// started, and again after every save, until ctx ends.
func (c *Client) EditPrompt(ctx context.Context, text string, saved func(Draft)) error {
	body, err := c.open(ctx, request{method: http.MethodPost, path: "editor/prompt", body: Draft{Text: text}})
	if err != nil {
		return err
	}
	defer body.Close()
	for drafts := json.NewDecoder(body); ; {
		var draft Draft
		if drafts.Decode(&draft) != nil {
			return lost(ctx)
		}
		saved(draft)
	}
}
