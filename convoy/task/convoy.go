package task

import "time"

// ConvoyID names a convoy. Commands also accept a unique prefix of it.
type ConvoyID string

// BatchID names a batch. Commands also accept a unique prefix of it.
type BatchID string

// MaxConvoy is the most tasks that one convoy has.
const MaxConvoy = 500

// The holds of a convoy.
const (
	HoldCanary      Hold = "canary"
	HoldConvoyLimit Hold = "convoy_limit"
)

// Origin says what started a task, if the user did not start it alone.
type Origin struct {
	Convoy ConvoyID `json:"convoy,omitempty"`
	// Schedule is the id of a schedule.
	Schedule string  `json:"schedule,omitempty"`
	Batch    BatchID `json:"batch,omitempty"`
	// Parent is the task that this one is a subtask of.
	Parent ID `json:"parent,omitempty"`
}

// Convoy is one prompt sent to several projects, several agents, or both.
type Convoy struct {
	ID    ConvoyID `json:"id"`
	Title string   `json:"title"`
	// Race marks a convoy of several agents or models on one project.
	Race bool `json:"race"`
	// NoRivals says that each project has one task, which spares a search for rivals.
	NoRivals bool `json:"no_rivals,omitempty"`
	// Limit is how many of its tasks run at once; 0 leaves that to the engine's limits.
	Limit int `json:"limit"`
	// Canary, if set, is the one task that runs until the convoy is Released.
	Canary   ID   `json:"canary,omitempty"`
	Released bool `json:"released,omitempty"`
	// Members are its tasks, in the order that they were asked for.
	Members []ID `json:"members"`
	// Skipped failed the preflight, and have no task.
	Skipped []Skipped `json:"skipped,omitempty"`
	// Schedule is the id of the schedule that started it.
	Schedule string    `json:"schedule,omitempty"`
	Created  time.Time `json:"created"`
}

// Held reports whether all but the canary wait for the user's approval.
func (c Convoy) Held() bool { return c.Canary != "" && !c.Released }

// Skipped is a repository, or one agent in it, that a convoy left out.
type Skipped struct {
	Repo    string  `json:"repo"`
	Agent   AgentID `json:"agent,omitempty"`
	Account string  `json:"account,omitempty"`
	Problem string  `json:"problem"`
}

// Executable is an agent's program, as a check found it.
type Executable struct {
	Agent   AgentID `json:"agent"`
	Path    string  `json:"path"`
	Version string  `json:"version"`
}

// ProjectGroup is a saved list of repositories.
type ProjectGroup struct {
	Name string `json:"name"`
	// Repos are absolute paths.
	Repos []string `json:"repos"`
}
