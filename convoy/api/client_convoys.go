package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"drover/convoy/task"
)

func convoyPath(id task.ConvoyID) string { return "convoys/" + segment(id) }

// Preflight says what [Client.CreateConvoy] would do, and changes nothing.
func (c *Client) Preflight(ctx context.Context, request NewConvoy) (Preflight, error) {
	return post[Preflight](ctx, c, "preflight", request)
}

// CreateConvoy queues a task for each repository and agent that passes the
// preflight. If none does, it is refused.
func (c *Client) CreateConvoy(ctx context.Context, request NewConvoy) (Convoy, error) {
	return post[Convoy](ctx, c, "convoys", request)
}

// Convoys lists the convoys, newest first. A limit of 0 is none.
func (c *Client) Convoys(ctx context.Context, limit int) ([]Convoy, error) {
	return get[[]Convoy](ctx, c, "convoys", url.Values{"limit": {strconv.Itoa(limit)}})
}

// Convoy returns a convoy's results. With fresh it looks at every worktree, and so finds edits by hand.
func (c *Client) Convoy(ctx context.Context, id task.ConvoyID, fresh bool) (ConvoyDetail, error) {
	return get[ConvoyDetail](ctx, c, convoyPath(id), url.Values{"fresh": {strconv.FormatBool(fresh)}})
}

// ReleaseConvoy starts the tasks that waited for the canary.
func (c *Client) ReleaseConvoy(ctx context.Context, id task.ConvoyID, r Release) (Convoy, error) {
	return post[Convoy](ctx, c, convoyPath(id)+"/release", r)
}

// StepConvoy takes a step for each chosen task. One task's refusal does not stop the others.
func (c *Client) StepConvoy(ctx context.Context, id task.ConvoyID, step Step, choice ConvoyStep) ([]Outcome, error) {
	return post[[]Outcome](ctx, c, convoyPath(id)+"/steps/"+segment(step), choice)
}

// ProjectGroups lists the saved groups, by name.
func (c *Client) ProjectGroups(ctx context.Context) ([]task.ProjectGroup, error) {
	return get[[]task.ProjectGroup](ctx, c, "project-groups", nil)
}

// SaveProjectGroup adds a group, or replaces the one of its name.
func (c *Client) SaveProjectGroup(ctx context.Context, group task.ProjectGroup) (task.ProjectGroup, error) {
	return post[task.ProjectGroup](ctx, c, "project-groups", group)
}

// RemoveProjectGroup forgets a group. Its projects stay.
func (c *Client) RemoveProjectGroup(ctx context.Context, name string) error {
	return c.send(ctx, http.MethodDelete, "project-groups/"+segment(name), nil)
}

// FindRepositories returns every repository under an absolute folder, and refuses if there is none.
func (c *Client) FindRepositories(ctx context.Context, folder string) ([]string, error) {
	return get[[]string](ctx, c, "repositories", url.Values{"under": {folder}})
}

// RepositoriesIn returns the repositories to offer for a folder that is to be added as a project.
// It returns none for a checkout, and for a folder that holds none: [Client.AddProject] judges those.
func (c *Client) RepositoriesIn(ctx context.Context, folder string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
		return nil, nil
	}
	found, err := c.FindRepositories(ctx, folder)
	if _, refused := errors.AsType[*task.Refusal](err); refused {
		return nil, nil
	}
	return found, err
}
