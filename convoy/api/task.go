package api

import (
	"encoding/json"
	"slices"
	"time"

	"drover/convoy/task"
)

// Task is a task as lists and scripts see it. Singular fields mirror the first
// workspace and the last attempt.
type Task struct {
	ID     task.ID     `json:"id"`
	Title  string      `json:"title"`
	State  task.State  `json:"state"`
	Reason task.Reason `json:"reason"`
	// Detail says what happened, Advice what to do, and Action which step does it.
	Detail string      `json:"detail"`
	Advice string      `json:"advice"`
	Action task.Action `json:"action"`
	// Caveat is set on a ready task whose agent may call a bad ending a success.
	Caveat string `json:"caveat,omitempty"`
	// Harms are what the agent did to the user's own checkout and stash. See [Client.PutBack].
	Harms []task.Harm `json:"harms,omitempty"`
	// Blocks are the paths and hosts that the sandbox kept from something that failed. See [Client.Unblock].
	Blocks []task.Blocked `json:"blocks,omitempty"`
	// Allowed lists what may be done to the task now. See [task.Task.Allows].
	Allowed []task.Op `json:"allowed"`

	Agent        task.AgentID `json:"agent"`
	Account      string       `json:"account"`
	Mode         task.Mode    `json:"mode"`
	Model        string       `json:"model"`
	Effort       string       `json:"effort"`
	Conversation string       `json:"conversation"`
	Result       string       `json:"result"`
	Attempts     int          `json:"attempts"`
	Usage        task.Usage   `json:"usage"`

	// PaidBy is what paid for the last turn. Each attempt's verdict has its own.
	PaidBy task.Payer `json:"paid_by,omitzero"`
	// ModeIsDefault says that nobody chose Mode, so another agent would get its own default.
	ModeIsDefault bool `json:"mode_is_default,omitempty"`

	// StructuredOutput is the result of a turn that was given a JSON schema.
	StructuredOutput json.RawMessage `json:"structured_output,omitempty"`

	Project  task.ProjectID `json:"project"`
	Repo     string         `json:"repo"`
	Base     string         `json:"base"`
	Target   string         `json:"target"`
	Branch   string         `json:"branch"`
	Worktree string         `json:"worktree"`
	// Folder is the folder of the repository that the task starts in. It is empty for the top.
	Folder string `json:"folder,omitempty"`
	// Linked lists every project of a linked task, and is empty for any other.
	Linked []Part `json:"linked,omitempty"`
	// Stat measures the newest checkpoint against the base, over all projects.
	Stat task.Stat `json:"stat"`
	// Edited says that the worktree is no longer what the last attempt left, so
	// the verdict is about other files. A hand edit is found by Review, Refresh
	// and WatchWorktree.
	Edited bool `json:"edited"`
	// Revision changes whenever a watched worktree does. It means nothing else.
	Revision int64 `json:"revision,omitempty"`
	// PendingComments go with the next Continue, which then needs no prompt.
	// Comments counts all, in any state.
	PendingComments int `json:"pending_comments"`
	Comments        int `json:"comments"`
	// Merged is the commit that landed the work.
	Merged string `json:"merged,omitempty"`
	Landing

	// Checks is what the checks said when the worktree was last looked at.
	// [Client.Commands] and a merge look afresh.
	Checks task.Standing `json:"checks"`
	// Unchanged marks a valid last turn that changed no file.
	Unchanged bool `json:"unchanged,omitempty"`
	// Command is set while Drover runs the set-up, a check or the teardown.
	Command task.Purpose `json:"command,omitempty"`
	// Port is set while the project's run command is running in the worktree.
	Port int `json:"port,omitempty"`

	task.Origin
	Delegation

	// Autopilot is nil for a task that has never been on it.
	Autopilot *task.Autopilot `json:"autopilot,omitempty"`
	// Inclusion is the user's say on whether it lands with all the others.
	Inclusion task.Inclusion `json:"inclusion,omitempty"`

	// Mail counts what [Client.Messages] returns, and Recorded what [Client.Evidence] does.
	Mail     task.Mail `json:"mail,omitzero"`
	Recorded int       `json:"recorded,omitempty"`

	// Opinion is the newest second opinion. Its Result is left to [TaskDetail].
	Opinion *Opinion `json:"opinion,omitempty"`

	// Live is the last attempt's option, and Session says that the task has a live session now.
	Live    bool `json:"live,omitempty"`
	Session bool `json:"session,omitempty"`
	// InTerminal says that the conversation is open in the user's terminal. Until
	// that closes, the task cannot be continued, merged or discarded.
	InTerminal bool `json:"in_terminal,omitempty"`
	// Activity is what an active task is doing, or why it waits.
	Activity string `json:"activity,omitempty"`
	Queueing
	Asking
	// Hold names the rule that keeps a queued task waiting.
	Hold task.Hold `json:"hold,omitempty"`
	// Retrying says that a model call failed, and the CLI has done nothing else since.
	Retrying bool `json:"retrying,omitempty"`
	// LastOutput is when a running agent last printed anything.
	LastOutput time.Time `json:"last_output,omitzero"`
	Started    time.Time `json:"started,omitzero"`
	Created    time.Time `json:"created"`
	// Updated grows with every stored change, so the later copy of a task wins.
	Updated time.Time `json:"updated"`
}

// Allows reports whether the engine said that op may be done to the task now.
func (t *Task) Allows(op task.Op) bool { return slices.Contains(t.Allowed, op) }

// TaskDetail is a task with its whole history.
type TaskDetail struct {
	Task
	Workspaces []task.Workspace `json:"workspaces"`
	History    []task.Attempt   `json:"history"`
	// Prompt is set for a draft or a queued task: what its next turn will be sent.
	Prompt   string         `json:"prompt,omitempty"`
	Opinions []task.Opinion `json:"opinions,omitempty"`
	// Children describes each of Subtasks, and ParentTitle names Parent.
	Children    []Task `json:"children,omitempty"`
	ParentTitle string `json:"parent_title,omitempty"`
}

// NewTask asks for a task. Repo and Prompt are required, and so is Agent unless
// the project has a default one or only one can be used.
type NewTask struct {
	task.Options
	// Repo is an absolute path in a repository. It is added as a project if new.
	Repo string `json:"repo"`
	// Folder is where the agent starts and Checks run, from the repository's top, which
	// is ".". If it is empty, that is the folder Repo, or that of the task After.
	Folder string `json:"folder,omitempty"`
	// Linked holds further repositories, which makes it a linked task. Folder, Base and
	// Checks then apply to each.
	Linked []string `json:"linked,omitempty"`
	// Base is what `git switch` would take; empty means the project's default
	// base, or else the repository's HEAD.
	Base   string `json:"base,omitempty"`
	Prompt string `json:"prompt"`
	// Attach holds the absolute paths of files, which are copied at once.
	Attach []string `json:"attach,omitempty"`
	// Checks stay with the task, and run after the project's. CheckRetries, if
	// set, overrides how often the project sends failed checks back to the agent.
	Checks       []string `json:"checks,omitempty"`
	CheckRetries *int     `json:"check_retries,omitempty"`
	// Budget stops further turns once it is spent.
	Budget task.Budget `json:"budget,omitzero"`
	// After names a task to follow. This one starts from its result or, with
	// AfterMerge, from its target once it is merged. Repo then defaults to its.
	After      task.ID `json:"after,omitempty"`
	AfterMerge bool    `json:"after_merge,omitempty"`
	// AfterAlso names further tasks to follow. This one then starts from the work of them all.
	AfterAlso []task.ID `json:"after_also,omitempty"`
	// Autopilot, if set, overrides the project's choice.
	Autopilot *bool `json:"autopilot,omitempty"`
	// Plan has the agent plan first, and holds the plan for approval.
	Plan bool `json:"plan,omitempty"`
	// Draft stores the task without queueing it.
	Draft bool `json:"draft,omitempty"`
}

// Continuation asks for another attempt. An empty option keeps the last attempt's.
type Continuation struct {
	Prompt         string    `json:"prompt"`
	Mode           task.Mode `json:"mode,omitempty"`
	Model          string    `json:"model,omitempty"`
	Effort         string    `json:"effort,omitempty"`
	TimeoutSeconds float64   `json:"timeout_seconds,omitempty"`
	// MCP is empty to go on as before.
	MCP task.ToolAccess `json:"mcp,omitempty"`
	// Live and Schema are kept if nil. An empty Schema is none.
	Live   *bool   `json:"live,omitempty"`
	Schema *string `json:"schema,omitempty"`
	// DefaultModel and DefaultEffort return to the CLI's own setting. Each is
	// refused together with a Model or an Effort.
	DefaultModel  bool `json:"default_model,omitempty"`
	DefaultEffort bool `json:"default_effort,omitempty"`
	// ResetMode returns to the default mode, unless Mode is given.
	ResetMode bool `json:"reset_mode,omitempty"`
	// Repair marks a turn that only puts the work right. Its answer does not become the task's summary.
	Repair bool `json:"repair,omitempty"`
	// NewConversation starts afresh in the same worktree, with a digest of the history.
	NewConversation bool `json:"new_conversation,omitempty"`
	// Agent and Account hand the task over, in a new conversation; the prompt may
	// then be empty. Another agent inherits only the time limit, and a mode that was
	// chosen. If none was, it gets its own default. DefaultAccount returns to the CLI's own sign-in.
	Agent          task.AgentID `json:"agent,omitempty"`
	Account        string       `json:"account,omitempty"`
	DefaultAccount bool         `json:"default_account,omitempty"`
	// Attach holds the absolute paths of files, which are copied at once.
	Attach []string `json:"attach,omitempty"`
}

// Closed is the outcome of a merge or a discard.
type Closed struct {
	Task
	// Notes are things to tell the user, such as a worktree that was kept.
	Notes []string `json:"notes,omitempty"`
}

// TaskQuery selects tasks. The zero value selects all of them.
type TaskQuery struct {
	Group   task.Group
	Project task.ProjectID
	// Agent is that of the last attempt. A task in any of States is selected.
	Agent  task.AgentID
	States []task.State
	// Search holds words that must all occur, in any letter case, in a task's
	// title, prompts, results, project names, id, branch or agents.
	Search string
	// Limit is the page size; 0 means no limit.
	Limit int
	// After is the Next of the page before.
	After string
}

// TaskPage is a page of tasks, newest first.
type TaskPage struct {
	Tasks []Task `json:"tasks"`
	// Next is empty on the last page.
	Next string `json:"next,omitempty"`
}
