package api

import (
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
