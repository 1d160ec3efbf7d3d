package api

import "drover/convoy/task"

// Status describes the engine.
type Status struct {
	Version string `json:"version"`
	PID     int    `json:"pid"`
	Home    string `json:"home"`
	// Busy of Slots attempts are running, and Queued more are waiting for a slot.
	Busy   int         `json:"busy"`
	Slots  int         `json:"slots"`
	Queued int         `json:"queued"`
	Queue  QueueStatus `json:"queue"`
	// Waiting is how many turns hold no slot, because they wait for the user or have only just been answered.
	Waiting int `json:"waiting,omitempty"`
	// Serving is how many tasks have their run command running.
	Serving int `json:"serving,omitempty"`
	// Installing is how many agents are being installed or updated.
	Installing int `json:"installing,omitempty"`
	// Sessions is how many tasks have a live session. They keep the engine running.
	Sessions int `json:"sessions,omitempty"`
	// Schedules is how many schedules are enabled. They keep the engine running.
	Schedules int `json:"schedules,omitempty"`
	// SchedulesInTrouble is how many have paused themselves.
	SchedulesInTrouble int `json:"schedules_in_trouble,omitempty"`
	// Trouble says why the data folder cannot be written to, and what to do.
	Trouble string `json:"trouble,omitempty"`
	// Damaged marks trouble that `drover recover` is for.
	Damaged bool `json:"damaged,omitempty"`
	// Database is set while it is damaged.
	Database Database `json:"database,omitzero"`
	// Counts has one entry for each project and group that has tasks.
	Counts []Count `json:"counts"`
	// Night says whether more will happen without the user. Nights has the same for each project with open tasks.
	Night  Night   `json:"night"`
	Nights []Night `json:"nights,omitempty"`
}

// Count is how many of a project's tasks stand in a group.
type Count struct {
	Project task.ProjectID `json:"project"`
	Group   task.Group     `json:"group"`
	Tasks   int            `json:"tasks"`
	// Linked are the further projects of linked tasks, which are counted apart.
	Linked []task.ProjectID `json:"linked,omitempty"`
}

// Settings are the engine's own settings.
type Settings struct {
	// Concurrency is how many attempts run at once, from 1 to 64.
	Concurrency int `json:"concurrency"`
	// ExtraPath holds absolute folders that are searched for agents and added to
	// the PATH of all that the engine starts. When saving, nil keeps the stored
	// folders and an empty list clears them.
	ExtraPath []string `json:"extra_path,omitzero"`
	// Editor is a program with any flags, or "" to detect one. No shell reads it.
	// When saving, nil keeps the stored one.
	Editor *string `json:"editor,omitempty"`
	// AllowUnconfined is the opt-in for the mode full_unconfined. When saving, nil keeps it.
	AllowUnconfined *bool `json:"allow_unconfined,omitempty"`
	// DefaultMode is the user's own default mode, or "" to leave that to Drover. When saving, nil keeps it.
	DefaultMode *task.Mode `json:"default_mode,omitempty"`
}

// Quit asks the engine to exit.
type Quit struct {
	// IfIdle refuses while an attempt runs, instead of stopping it.
	IfIdle bool `json:"if_idle,omitempty"`
	// Detach, with IfIdle, leaves running attempts to the next engine instead of refusing.
	Detach bool `json:"detach,omitempty"`
}

// UpdateKind tells updates apart. Readers ignore kinds that they do not know.
type UpdateKind string

// The kinds of update.
const (
	// UpdateStatus carries Status. Every stream opens with one.
	UpdateStatus UpdateKind = "status"
	// UpdateTask carries Task. It also comes when the task's transcript or raw
	// output has grown.
	UpdateTask UpdateKind = "task"
	// UpdateForgotten carries Forgotten, the id of a task that has been erased.
	UpdateForgotten UpdateKind = "forgotten"
	// UpdateAgents carries Agents, each with its accounts.
	UpdateAgents UpdateKind = "agents"
	// UpdateProjects carries Projects.
	UpdateProjects UpdateKind = "projects"
)

// Update is one message of the event stream. It carries the newest state of
// one thing, so a slow reader misses steps but never the outcome.
type Update struct {
	Kind      UpdateKind     `json:"kind"`
	Status    *Status        `json:"status,omitempty"`
	Task      *Task          `json:"task,omitempty"`
	Agents    []Agent        `json:"agents,omitempty"`
	Projects  []task.Project `json:"projects,omitempty"`
	Forgotten task.ID        `json:"forgotten,omitempty"`
}
