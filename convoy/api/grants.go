package api

import (
	"context"
	"net/http"
	"net/url"

	"drover/convoy/task"
)

// HeldGrant is a grant, with the task or the project that holds it.
type HeldGrant struct {
	task.Grant
	Task    task.ID        `json:"task,omitempty"`
	Project task.ProjectID `json:"project,omitempty"`
	// Holder is the task's title, or the project's name.
	Holder string `json:"holder"`
}

// GrantQuery narrows a list of grants. The zero value means those of every project and open task.
type GrantQuery struct {
	// Task means its own grants, and those of its projects.
	Task task.ID
	// Project means its own grants alone.
	Project task.ProjectID
}

// Grants lists what agents may do without asking.
func (c *Client) Grants(ctx context.Context, q GrantQuery) ([]HeldGrant, error) {
	return get[[]HeldGrant](ctx, c, "grants", url.Values{"task": {string(q.Task)}, "project": {string(q.Project)}})
}

// RevokeGrant takes back one grant, and returns it.
func (c *Client) RevokeGrant(ctx context.Context, id string) (HeldGrant, error) {
	return call[HeldGrant](ctx, c, request{method: http.MethodDelete, path: "grants/" + url.PathEscape(id)})
}
