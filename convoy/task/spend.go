package task

import "time"

// Spend is what one attempt used, as usage reports see it.
type Spend struct {
	// At is when the attempt ended.
	At      time.Time `json:"at"`
	Agent   AgentID   `json:"agent"`
	Project ProjectID `json:"project"`
	Repo    string    `json:"repo"`
	// Schedule is the id of the schedule that started the task.
	Schedule string  `json:"schedule,omitempty"`
	Batch    BatchID `json:"batch,omitempty"`
	Usage
}

// Spend returns what an attempt used, unless it is not judged or its agent never started.
func (t *Task) Spend(a *Attempt) (Spend, bool) {
	if a.Verdict == nil || a.Executable == "" || a.Verdict.Reason == Unavailable {
		return Spend{}, false
	}
	w := t.Workspaces[0]
	return Spend{At: a.Ended, Agent: a.Agent, Project: w.Project, Repo: w.Repo, Schedule: t.Schedule, Batch: t.Batch, Usage: a.Verdict.Usage}, true
}
