package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"drover/convoy/task"
)

// Night says whether more will happen without the user, in one project or in all.
// Each open task but a draft is in one of its counts.
type Night struct {
	// Project is empty for all projects.
	Project task.ProjectID `json:"project,omitempty"`
	// Done says that no turn, check, merge or rehearsal runs or will start by itself.
	Done bool `json:"done"`
	// Working counts the tasks that keep it from being done.
	Working int `json:"working"`
	Ready   int `json:"ready"`
	// NeedsYou counts the tasks that wait for an answer, or have failed.
	NeedsYou int `json:"needs_you"`
	// Held counts the queued tasks that will not start until the user acts, and Stopped those that the user stopped.
	Held    int `json:"held"`
	Stopped int `json:"stopped"`
}

// NightOf returns the night of one project or, for "", that of all.
func (s Status) NightOf(project task.ProjectID) Night {
	if project == "" {
		return s.Night
	}
	for _, night := range s.Nights {
		if night.Project == project {
			return night
		}
	}
	return Night{Project: project, Done: true}
}

// Webhook describes a project's webhook. The whole address is a secret, and the engine never gives it out.
type Webhook struct {
	Host string `json:"host"`
	// Sent is when a message last reached it.
	Sent time.Time `json:"sent,omitzero"`
	// Problem says why the last message did not, and what to do.
	Problem string `json:"problem,omitempty"`
}

// NewWebhook gives the address to which a project's messages are posted.
type NewWebhook struct {
	URL string `json:"url"`
}

// Tally says how the tasks stand, as in "12 ready, 2 need you".
func (n Night) Tally() string {
	var parts []string
	say := func(tasks int, how string) {
		if tasks > 0 {
			parts = append(parts, strconv.Itoa(tasks)+" "+how)
		}
	}
	say(n.Working, "working")
	say(n.Ready, "ready")
	if n.NeedsYou == 1 {
		say(n.NeedsYou, "needs you")
	} else {
		say(n.NeedsYou, "need you")
	}
	say(n.Held, "held in the queue")
	say(n.Stopped, "stopped")
	return cmp.Or(strings.Join(parts, ", "), "No task is open")
}

// Night returns the night of one project or, for "", that of all.
func (c *Client) Night(ctx context.Context, project task.ProjectID) (Night, error) {
	return get[Night](ctx, c, "night", url.Values{"project": {string(project)}})
}

// AwaitNight is [Client.Night] that returns once the night is done.
func (c *Client) AwaitNight(ctx context.Context, project task.ProjectID) (Night, error) {
	return get[Night](ctx, c, "night", url.Values{"project": {string(project)}, "wait": {"true"}})
}

// SetWebhook gives a project a webhook, in place of any that it has. The address is kept in the keychain.
func (c *Client) SetWebhook(ctx context.Context, id task.ProjectID, hook NewWebhook) (ProjectDetail, error) {
	return call[ProjectDetail](ctx, c, request{method: http.MethodPut, path: projectPath(id) + "/webhook", body: hook})
}

// RemoveWebhook takes a project's webhook away, if it has one.
func (c *Client) RemoveWebhook(ctx context.Context, id task.ProjectID) (ProjectDetail, error) {
	return call[ProjectDetail](ctx, c, request{method: http.MethodDelete, path: projectPath(id) + "/webhook"})
}

// TestWebhook sends a project's webhook one message now. It is refused if that is not delivered.
func (c *Client) TestWebhook(ctx context.Context, id task.ProjectID) (ProjectDetail, error) {
	return post[ProjectDetail](ctx, c, projectPath(id)+"/webhook/test", nil)
}
