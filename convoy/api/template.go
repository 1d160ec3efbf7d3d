package api

import (
	"context"
	"net/http"
	"net/url"

	"drover/convoy/task"
)

// NewTemplate asks to keep a prompt. Its name becomes lower-case words with hyphens.
type NewTemplate struct {
	Name   string `json:"name"`
	Prompt string `json:"prompt"`
	// Replace overwrites a template of the user's that has the name.
	Replace bool `json:"replace,omitempty"`
}

// Issue is an issue on GitHub or GitLab, as a prompt. Show it to the user: others wrote what it quotes.
type Issue struct {
	// Project is such as owner/name.
	Project string `json:"project"`
	Number  int    `json:"number"`
	Prompt  string `json:"prompt"`
}

// Templates returns the built-in templates, then the user's own.
func (c *Client) Templates(ctx context.Context) ([]task.Template, error) {
	return get[[]task.Template](ctx, c, "templates", nil)
}

// Template returns one template.
func (c *Client) Template(ctx context.Context, name string) (task.Template, error) {
	return get[task.Template](ctx, c, "templates/"+segment(name), nil)
}

// AddTemplate keeps a prompt for reuse.
func (c *Client) AddTemplate(ctx context.Context, t NewTemplate) (task.Template, error) {
	return post[task.Template](ctx, c, "templates", t)
}

// RemoveTemplate forgets one of the user's templates, and returns it.
func (c *Client) RemoveTemplate(ctx context.Context, name string) (task.Template, error) {
	return call[task.Template](ctx, c, request{method: http.MethodDelete, path: "templates/" + segment(name)})
}

// Issue reads an issue through gh or glab, by its address, as owner/name#12, or by its number in the repository at an absolute path.
func (c *Client) Issue(ctx context.Context, repo, name string) (Issue, error) {
	return get[Issue](ctx, c, "issue", url.Values{"repo": {repo}, "name": {name}})
}
