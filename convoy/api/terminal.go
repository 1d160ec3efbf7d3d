package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"drover/convoy/task"
)

// Terminal is the outcome of [Client.OpenTerminal].
type Terminal struct {
	// Opened says that a terminal window was started. If not, Detail says why,
	// and Command is to be offered for copying.
	Opened bool   `json:"opened"`
	Detail string `json:"detail,omitempty"`
	// Command does the same when pasted into a shell (on Windows, PowerShell).
	Command string `json:"command"`
}

// OpenTerminal opens the user's terminal on `drover terminal`, which continues a
// settled task's conversation in the CLI itself. It is refused for an agent that
// lacks [Abilities.Terminal], and for a task with no conversation.
func (c *Client) OpenTerminal(ctx context.Context, id task.ID) (Terminal, error) {
	return post[Terminal](ctx, c, taskPath(id)+"/terminal", nil)
}

// Handoff is what `drover terminal` needs to start a task's CLI. It holds no
// account's key: that command reads the keychain by itself.
type Handoff struct {
	Task task.ID `json:"task"`
	// Home is the data folder, with links resolved.
	Home Home `json:"home"`
	// Options are the last attempt's.
	Options      task.Options `json:"options"`
	Conversation string       `json:"conversation"`
	Worktree     string       `json:"worktree"`
	Executable   string       `json:"executable"`
	// Top is set if Worktree, where the agent starts, is a folder inside the task's worktree.
	Top string `json:"top,omitempty"`
	// Earlier lists the task's other modes so far.
	Earlier []task.Mode `json:"earlier_modes,omitempty"`
	// Path is the PATH that the agent's attempts get.
	Path string `json:"path"`
	// Env is the task's environment, secrets included.
	Env []string `json:"env"`
	// Account is nil for the CLI's own sign-in.
	Account *task.Account `json:"account,omitempty"`
	// Version is the CLI's.
	Version string `json:"version,omitempty"`
	// WithoutProjectConfig keeps the CLI from loading the project's own hooks, plugins and servers.
	WithoutProjectConfig bool `json:"without_project_config,omitempty"`
	// Sandbox is set in the mode full.
	Sandbox *Sandbox `json:"sandbox,omitempty"`
}

// Sandbox lists what a CLI may touch, besides its own state and the user's tools.
type Sandbox struct {
	Helper      string       `json:"helper"`
	Read        []string     `json:"read"`
	Write       []string     `json:"write"`
	Records     []string     `json:"records"`
	Locks       []string     `json:"locks"`
	Hidden      []string     `json:"hidden"`
	Sealed      []string     `json:"sealed,omitempty"`
	Hosts       []string     `json:"hosts,omitempty"`
	Substitutes []Substitute `json:"substitutes,omitempty"`
	Cache       string       `json:"cache,omitempty"`
}

// Substitute is a folder that a [Sandbox] shows in place of another.
type Substitute struct {
	Path   string   `json:"path"`
	Source string   `json:"source"`
	Shared []string `json:"shared"`
}

// Loan is a conversation that the engine has lent to a terminal. It lasts until
// Return is called, or its context or its process ends.
type Loan struct {
	Handoff
	client *Client
	body   io.Closer
}

// Borrow takes a settled task's conversation, which sets [Task.InTerminal]. A
// window wants [Client.OpenTerminal] instead.
func (c *Client) Borrow(ctx context.Context, id task.ID) (*Loan, error) {
	body, err := c.open(ctx, request{method: http.MethodPost, path: taskPath(id) + "/loan"})
	if err != nil {
		return nil, err
	}
	loan := &Loan{client: c, body: body}
	if json.NewDecoder(body).Decode(&loan.Handoff) != nil {
		_ = body.Close()
		return nil, lost(ctx)
	}
	return loan, nil
}

// Return ends the loan. Once it has returned, the task can be continued.
func (l *Loan) Return(ctx context.Context) error {
	defer l.body.Close()
	return l.client.send(ctx, http.MethodDelete, taskPath(l.Task)+"/loan", nil)
}
