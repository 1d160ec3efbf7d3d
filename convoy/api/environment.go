package api

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"drover/convoy/task"
)

// EnvironmentHeader carries a caller's environment: NAME=value pairs, joined by
// NUL bytes, in base64.
const EnvironmentHeader = "Drover-Environment"

// SendEnvironment makes this client act for a shell, whose environment is as from
// os.Environ. Its new tasks run in that environment, and so does the Git or gh that
// its requests start. Without it, tasks get their project's. Call it before any request.
func (c *Client) SendEnvironment(environ []string) {
	c.environment = base64.StdEncoding.EncodeToString([]byte(strings.Join(environ, "\x00")))
}

// ReadEnvironmentHeader returns the pairs of an [EnvironmentHeader].
func ReadEnvironmentHeader(header string) ([]string, error) {
	joined, err := base64.StdEncoding.DecodeString(header)
	return strings.Split(string(joined), "\x00"), err
}

// DesktopSession is what a window tells the engine of the session that it runs in.
type DesktopSession struct {
	// Variables are those that [SessionVariables] keeps.
	Variables []string `json:"variables"`
	// Path is searched for agents that are in none of the usual folders. No program gets it.
	Path string `json:"path"`
}

// ShareSession gives the engine the window's display and ssh agent, which the
// shell that started the engine may have lacked.
func (c *Client) ShareSession(ctx context.Context, s DesktopSession) error {
	return c.send(ctx, http.MethodPut, "desktop-session", s)
}

// EnvironmentSource is where a task's environment comes from.
type EnvironmentSource string

// The sources.
const (
	FromShell   EnvironmentSource = "shell"
	FromProject EnvironmentSource = "project"
	// FromWhatIsLeft is a choice only: the task's own environment, without the variables that it lacks.
	FromWhatIsLeft EnvironmentSource = "left"
)

// TaskEnvironment describes a task's environment. It holds no value.
type TaskEnvironment struct {
	Source EnvironmentSource `json:"source"`
	Names  []string          `json:"names"`
	// Problem says why the task cannot run in it now, and Missing names the variables that it lacks.
	Problem string   `json:"problem,omitempty"`
	Missing []string `json:"missing,omitempty"`
	// Differing names the credentials, proxies and settings of agents that are not the same in the caller's shell.
	Differing []string `json:"differing,omitempty"`
	// Notes say, for one, that an .envrc was left out because it is not allowed.
	Notes []string `json:"notes,omitempty"`
}

// TaskEnvironment describes a task's environment. It may ask the keychain, and run direnv and mise.
func (c *Client) TaskEnvironment(ctx context.Context, id task.ID) (TaskEnvironment, error) {
	return get[TaskEnvironment](ctx, c, taskPath(id)+"/environment", nil)
}

// EnvironmentChoice is the body of [Client.UseEnvironment].
type EnvironmentChoice struct {
	Source EnvironmentSource `json:"source"`
}

// UseEnvironment gives a task that is not at work another environment. [FromShell]
// is the one given to [Client.SendEnvironment].
func (c *Client) UseEnvironment(ctx context.Context, id task.ID, source EnvironmentSource) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/environment", EnvironmentChoice{source})
}

// Variables lists a project's variables by name, without the values of secrets.
// Here and below, the project "" stands for the variables that all projects share.
func (c *Client) Variables(ctx context.Context, project task.ProjectID) ([]task.Variable, error) {
	return get[[]task.Variable](ctx, c, "variables", url.Values{"project": {string(project)}})
}

// SetVariable adds or replaces a variable, and returns them all. One that looks
// like a secret goes to the keychain, whether or not it is marked as one.
func (c *Client) SetVariable(ctx context.Context, project task.ProjectID, v task.Variable) ([]task.Variable, error) {
	return call[[]task.Variable](ctx, c, request{method: http.MethodPost, path: "variables", query: url.Values{"project": {string(project)}}, body: v})
}

// UnsetVariable removes a variable, and returns the rest.
func (c *Client) UnsetVariable(ctx context.Context, project task.ProjectID, name string) ([]task.Variable, error) {
	return call[[]task.Variable](ctx, c, request{method: http.MethodDelete, path: "variables", query: url.Values{"project": {string(project)}, "name": {name}}})
}

// ShellImport is what was taken from the login shell.
type ShellImport struct {
	Folders   []string `json:"folders"`
	Variables []string `json:"variables"`
	// LeftOut names the secrets that the keychain did not take, and Problem says why.
	LeftOut []string `json:"left_out,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

// String says what was imported, in a sentence or three.
func (s ShellImport) String() string {
	text := "Added " + task.Count(len(s.Folders), "folder")
	if len(s.Variables) > 0 {
		text += " and " + strings.Join(s.Variables, ", ")
	}
	text += " from your login shell."
	if len(s.LeftOut) > 0 {
		text += " Left out: " + strings.Join(s.LeftOut, ", ") + ". " + s.Problem
	}
	return text
}

// ImportShell runs the user's login shell, so call it only when the user asks. It
// adds the folders of that shell's PATH to the settings, and its proxy,
// certificate and cloud variables to those that all projects share.
func (c *Client) ImportShell(ctx context.Context) (ShellImport, error) {
	return post[ShellImport](ctx, c, "variables/import", nil)
}
