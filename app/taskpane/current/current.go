// Package current holds the task that the pane shows, and what the window
// remembers of each task that it has shown. The pane's parts share it, so that
// none of them needs the pane.
package current

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Task is the task on screen. Only the pane changes its TaskDetail.
type Task struct {
	api.TaskDetail
	Frame
	// Wanted is the task last asked for. It comes on screen once it has been fetched.
	Wanted task.ID

	session *session.Session
	visits  map[task.ID]*Visit
}

// Frame is what the parts may ask of the pane around them.
type Frame struct {
	// Render brings the header, the banners and the tabs up to date.
	Render func()
	// TakeNews is given a task that the engine returned.
	TakeNews  func(api.Task)
	SelectTab func(tab.ID)
	Canvas    func() fyne.Canvas
}

// Visit is what is remembered of a task while the window is open.
type Visit struct {
	// Tab is tab.None until one has been shown.
	Tab tab.ID
	// Stat counts the changes as last loaded, until the task's state moves on.
	Stat *task.Stat
	// Doing names a step that is under way, such as "Merging…".
	Doing string
	// Cancel is set while that step can be cancelled.
	Cancel func()
	// Outcome is what the last step has to tell.
	Outcome banner.Message
	// The numbers of the second opinion that was seen under way, and of the one that was dismissed.
	AwaitedOpinion, DismissedOpinion int

	// seen is the newest tree that the user has reviewed of each project, once attempt seenAfter had ended.
	seen      map[string]string
	seenAfter int
}

// New returns a Task that holds none yet.
func New(s *session.Session, frame Frame) *Task {
	return &Task{Frame: frame, session: s, visits: map[task.ID]*Visit{}}
}

// Showing reports whether the task on screen is the one that was asked for.
func (t *Task) Showing() bool { return t.Wanted != "" && t.ID == t.Wanted }

// Is reports whether id names the task on screen, or one of its projects.
func (t *Task) Is(id task.ID) bool { return t.Showing() && t.ID == id.In("") }

// Visit returns what is remembered of the task on screen.
func (t *Task) Visit() *Visit { return t.VisitOf(t.ID) }

// VisitOf returns what is remembered of any task.
func (t *Task) VisitOf(id task.ID) *Visit {
	id = id.In("")
	if t.visits[id] == nil {
		t.visits[id] = &Visit{Tab: tab.None}
	}
	return t.visits[id]
}

// Visited reports whether anything is remembered of a task.
func (t *Task) Visited(id task.ID) bool { return t.visits[id] != nil }

// Tab returns the tab on screen.
func (t *Task) Tab() tab.ID { return t.Visit().Tab }

// LastAttempt returns the newest attempt that has been fetched, or an empty one.
func (t *Task) LastAttempt() task.Attempt {
	if len(t.History) == 0 {
		return task.Attempt{}
	}
	return t.History[len(t.History)-1]
}

// Begun reports whether any attempt has left the queue.
func (t *Task) Begun() bool { return (&task.Task{Attempts: t.History}).Begun() }

// Unstarted reports whether the task is a draft, or is queued for its first turn.
func (t *Task) Unstarted() bool { return t.Allows(task.OpEditQueued) && !t.Begun() }

// HasWorktree reports whether there is a worktree to open.
func (t *Task) HasWorktree() bool { return !t.State.Closed() && t.Worktree != "" && !t.Unstarted() }

// HasChecks reports whether the task or its project has any check.
func (t *Task) HasChecks() bool { return t.Checks != "" && t.Checks != task.StandingNone }

// AwaitsTurnEnd reports whether a message must wait for a turn that has not ended.
func (t *Task) AwaitsTurnEnd() bool { return t.State.Active() || t.State == task.Draft }

// Changed counts the task's changes, as well as they are known.
func (t *Task) Changed() task.Stat {
	if stat := t.Visit().Stat; stat != nil {
		return *stat
	}
	return t.Stat
}

// MarkSeen records that the user saw a tree of one project's finished work.
func (t *Task) MarkSeen(part, tree string) {
	v := t.Visit()
	if v.seen == nil || v.seenAfter != t.Attempts {
		v.seen = map[string]string{}
		v.seenAfter = t.Attempts
	}
	v.seen[part] = tree
}

// ForgetSeen drops what was seen and counted of a worktree that has changed since.
func (t *Task) ForgetSeen() {
	v := t.Visit()
	v.Stat = nil
	v.seen = nil
}

// Seen returns the tree that the user saw of one project's finished work, or "".
func (t *Task) Seen(part string) string {
	if v := t.Visit(); v.seenAfter == t.Attempts {
		return v.seen[part]
	}
	return ""
}

// Reviewed is Seen for the whole task, in the form that a merge takes.
func (t *Task) Reviewed() string {
	var trees []string
	for _, part := range t.Linked {
		trees = append(trees, t.Seen(part.Name))
	}
	return cmp.Or(strings.Join(trees, ","), t.Seen(""))
}
