// Package task is Drover's plain model: tasks, attempts, events and states.
// It holds data and pure rules, and imports nothing else of Drover's.
package task

import "time"

// ID names a task. Commands also accept a unique prefix of it.
type ID string

// Task is one piece of work: its attempts and the workspaces they run in.
type Task struct {
	ID         ID          `json:"id"`
	Title      string      `json:"title"`
	State      State       `json:"state"`
	Workspaces []Workspace `json:"workspaces"`
	// Attempts is never empty. The last one is queued, running or judged.
	Attempts []Attempt `json:"attempts"`
	// Checks run after the project's. CheckRetries, if set, overrides the project's.
	Checks       []string `json:"checks,omitempty"`
	CheckRetries *int     `json:"check_retries,omitempty"`
	// Standing is read through [Task.CheckStanding].
	Standing Standing `json:"standing,omitempty"`
	Proof    Proof    `json:"proof,omitzero"`
	// Notices are sentences that the next turn is told ahead of its prompt, once.
	Notices []string  `json:"notices,omitempty"`
	Review  Reviewing `json:"review,omitzero"`
	// Harms are what the task's agents did to the user's own checkout and stash, and nobody has put back.
	Harms []Harm `json:"harms,omitempty"`
	// Mail counts the task's messages, and Recorded its [Evidence]. Both are stored apart.
	Mail     Mail `json:"mail,omitzero"`
	Recorded int  `json:"recorded,omitempty"`
	// Opinions are other agents' reviews of the work, oldest first.
	Opinions []Opinion `json:"opinions,omitempty"`
	// ModeIsDefault says that nobody chose the mode, so another agent gets its own default.
	ModeIsDefault bool `json:"mode_is_default,omitempty"`
	// Planning makes every turn plan, until the user approves. Proposal is the newest plan.
	Planning bool      `json:"planning,omitempty"`
	Proposal *Proposal `json:"proposal,omitempty"`
	Subtasks []Subtask `json:"subtasks,omitempty"`
	// Autopilot is nil for a task that has never been on it.
	Autopilot *Autopilot `json:"autopilot,omitempty"`
	Inclusion Inclusion  `json:"inclusion,omitempty"`
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`
	// FittedTo are the rehearsed tasks whose work the worktree took in for a repair. That work is no part of this task's change.
	FittedTo []ID `json:"fitted_to,omitempty"`
	Queueing
	Asking
	Origin
	// Environment says where the variables of all that runs for the task come from.
	Environment EnvironmentID `json:"environment,omitempty"`
	// Pinned is the executable that a convoy's preflight found for the first turn.
	Pinned *Executable `json:"pinned,omitempty"`
	// Before is the state that Restore returns a discarded task to.
	Before  State     `json:"before,omitempty"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`

	// chosen counts from 1 the workspace that this copy is narrowed to. See [Task.Choose].
	chosen int
}

// Last returns the newest attempt.
func (t *Task) Last() *Attempt { return &t.Attempts[len(t.Attempts)-1] }

// Conversation returns the conversation that Continue resumes, or "" when no
// attempt got as far as starting one.
func (t *Task) Conversation() string {
	for i := len(t.Attempts) - 1; i >= 0; i-- {
		a := &t.Attempts[i]
		// An attempt that asked for one conversation and got another has not
		// moved the task there.
		if a.Resume != "" {
			return a.Resume
		}
		if a.Verdict != nil && a.Verdict.Conversation != "" {
			return a.Verdict.Conversation
		}
		if a.NewConversation {
			break
		}
	}
	return ""
}

// Spent returns what the conversation of the last attempt had spent before it,
// or nil. An attempt in between that ran and reported no total makes it unknown,
// and so does a visit to the terminal.
func (t *Task) Spent() *Usage {
	if t.Last().Resume == "" {
		return nil
	}
	for i := len(t.Attempts) - 2; i >= 0 && !t.Attempts[i].HandedOff; i-- {
		if verdict := t.Attempts[i].Verdict; t.Attempts[i].Executable != "" && verdict != nil {
			return verdict.Totals
		}
	}
	return nil
}

// Workspace is where a task works on one project.
type Workspace struct {
	// Name is set in a linked task only. It is also the name of the worktree's folder.
	Name    string    `json:"name,omitempty"`
	Project ProjectID `json:"project"`
	Repo    string    `json:"repo"`
	// Base is the name that the user chose, and BaseCommit what it meant then.
	Base       string `json:"base"`
	BaseCommit string `json:"base_commit"`
	// LocalBase says that Base was a local branch. Once that is deleted, its copy on a remote does not stand in for it.
	LocalBase bool `json:"local_base,omitempty"`
	// FetchWarning says that Base is on a remote, and could not be fetched before it was used.
	FetchWarning string `json:"fetch_warning,omitempty"`
	// SettingsBranch and then SettingsCommit are where the project's settings file
	// is read when Target is no branch of the user's. Neither is ever a task's work.
	SettingsBranch string `json:"settings_branch,omitempty"`
	SettingsCommit string `json:"settings_commit,omitempty"`
	// Target is the local branch that Merge lands on. It is empty when the
	// base was not a branch, and Merge must then be told one.
	Target   string `json:"target"`
	Branch   string `json:"branch"`
	Worktree string `json:"worktree"`
	// Folder is the folder of the repository that the task starts in, with forward slashes. It is empty for the top.
	Folder string `json:"folder,omitempty"`
	// NoSubmodules leaves the worktree's submodules empty.
	NoSubmodules bool `json:"no_submodules,omitempty"`
	// Confined says that the worktree was last written by an agent that was held back, so all that runs there is in a sandbox.
	Confined bool `json:"confined,omitempty"`
	// UnconfinedHooks lets the user's commit hooks out of that sandbox. It is set for one landing, and never stored.
	UnconfinedHooks bool `json:"-"`
	// Attachments is the folder that keeps the attached files, if there are any.
	// The worktree has a copy of it, under the same name.
	Attachments string `json:"attachments,omitempty"`
	// Head is the worktree's HEAD commit at Checkpoint, the newest checkpoint.
	Head       string `json:"head,omitempty"`
	Checkpoint string `json:"checkpoint,omitempty"`
	// Stat measures Checkpoint against the base.
	Stat Stat `json:"stat"`
	// Merged is the commit that landed the work.
	Merged string `json:"merged,omitempty"`
	Landing
	Review Trail `json:"review,omitzero"`
}

// ProjectID names a project.
type ProjectID string

// Project is a Git repository that the user added.
type Project struct {
	ID   ProjectID `json:"id"`
	Name string    `json:"name"`
	Path string    `json:"path"`
	// Sample marks the project that ships with Drover.
	Sample bool `json:"sample,omitempty"`
}
