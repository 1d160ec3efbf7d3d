package api

import (
	"context"
	"net/http"

	"drover/convoy/task"
)

// ProjectDetail is a project with its settings, as they stand at its default base.
type ProjectDetail struct {
	task.Project
	// Settings are the user's own, Shared is what the repository's .drover.toml
	// asks for, and Effective is what a new task would get.
	Settings  task.ProjectSettings `json:"settings"`
	Shared    task.ProjectSettings `json:"shared"`
	Effective task.ProjectSettings `json:"effective"`
	// Undecided are commands of the repository's that wait for a [CommandAnswer], and
	// Declined those that were turned down.
	Undecided []task.Command `json:"undecided,omitempty"`
	Declined  []task.Command `json:"declined,omitempty"`
	// AgentSettings are the approved files with which the project makes an agent's CLI run programs.
	AgentSettings []task.Command `json:"agent_settings,omitempty"`
	// Copies names the first of the CopyCount files that a new worktree would get.
	Copies    []string `json:"copies,omitempty"`
	CopyCount int      `json:"copy_count"`
	// Unmatched are the patterns of files to copy that match no ignored file.
	Unmatched []string `json:"unmatched,omitempty"`
	// Folders are those that have settings of their own.
	Folders []FolderSettings `json:"folders,omitempty"`
	// Offered are ignored .env files and personal settings of agents that would not
	// be copied, until the user has said whether they should be.
	Offered []string `json:"offered,omitempty"`
	// Webhook is nil unless the user has set one.
	Webhook *Webhook `json:"webhook,omitempty"`
	// Missing says that the repository cannot be opened at Path.
	Missing  bool     `json:"missing,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

// CommandAnswer approves or declines commands of a repository's, by their exact text.
type CommandAnswer struct {
	Commands []task.Command `json:"commands"`
	Approve  bool           `json:"approve"`
}

// OfferAnswer settles the offer to copy ignored files. Files is empty for "no".
type OfferAnswer struct {
	Files []string `json:"files"`
}

// Project returns a project with its settings.
func (c *Client) Project(ctx context.Context, id task.ProjectID) (ProjectDetail, error) {
	return get[ProjectDetail](ctx, c, projectPath(id), nil)
}

// SetProjectSettings replaces the user's own settings of a project.
func (c *Client) SetProjectSettings(ctx context.Context, id task.ProjectID, s task.ProjectSettings) (ProjectDetail, error) {
	return call[ProjectDetail](ctx, c, request{method: http.MethodPut, path: projectPath(id) + "/settings", body: s})
}

// AnswerCommands records whether commands from .drover.toml may run.
func (c *Client) AnswerCommands(ctx context.Context, id task.ProjectID, a CommandAnswer) (ProjectDetail, error) {
	return post[ProjectDetail](ctx, c, projectPath(id)+"/commands", a)
}

// AnswerOffer adds files to those that are copied, and ends the offer.
func (c *Client) AnswerOffer(ctx context.Context, id task.ProjectID, a OfferAnswer) (ProjectDetail, error) {
	return post[ProjectDetail](ctx, c, projectPath(id)+"/offer", a)
}

// MoveProject points a project and its tasks at the repository's new place.
func (c *Client) MoveProject(ctx context.Context, id task.ProjectID, to NewProject) (ProjectDetail, error) {
	return post[ProjectDetail](ctx, c, projectPath(id)+"/move", to)
}
