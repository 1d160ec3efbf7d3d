// Package changes is the Changes tab: the files that a task changed, the diff
// of one of them, and all that a reviewer does about it.
package changes

import (
	"context"
	"fmt"
	"io"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/notice"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Tab shows one task's changes.
type Tab struct {
	tab.Defaults
	*fyne.Container
	// View is the diff, and Notice what stands in for it.
	View   *textview.View
	Notice *notice.Notice
	// OnSeen is told of changes that reach the task's newest work, once they are on screen.
	OnSeen func(changes task.Changes, whole bool)
	// OnOpen is asked to open a line in the user's editor.
	OnOpen func(api.Open)
	// OnPart is told that another project of a linked task is on screen.
	OnPart func()

	session *session.Session
	frame   frame
	files   *fileList
	editor  *editor

	// task has an id that also names the project on screen, if it is linked.
	task   api.TaskDetail
	query  api.ReviewQuery
	review task.Review
	// path is the file on screen, unless overview says that the list of comments is.
	path     string
	overview bool
	page     page
	// left holds the file that was last on screen in each task.
	left map[task.ID]string
	// parts holds the project that was last chosen in each linked task.
	parts map[task.ID]string
	// marks waits to be sent, in order. The first is on its way.
	marks []pendingMark
	// rollingBack says that a revert, a rewind or an undo is under way.
	rollingBack bool

	active, stale     bool
	loading, watching session.Latest
	// unwatch ends the watch on the worktree, and is nil while there is none.
	unwatch context.CancelFunc
}

// New returns an empty tab.
func New(s *session.Session) *Tab {
	t := &Tab{session: s, View: textview.New(), OnSeen: func(task.Changes, bool) {}, OnOpen: func(api.Open) {}, left: map[task.ID]string{}}
	t.OnPart = func() {}
	t.parts = map[task.ID]string{}
	t.View.Inset = fyne.NewSize(8, 0)
	t.View.OnScrolled = t.colour
	t.View.OnGutter = t.commentOnLines
	t.View.OnLineKey = t.lineKey
	t.View.Menu = t.lineMenu
	t.Notice = notice.Over(s, t.View)
	t.files = newFileList(t)
	t.editor = newEditor(t)
	t.build()
	return t
}

// Page implements [tab.Tab].
func (t *Tab) Page() tab.Page {
	return tab.Page{Content: t.Container, View: t.View, Searched: t.Searched}
}

// Open shows all of a task's changes.
func (t *Tab) Open(detail api.TaskDetail) {
	t.turnTo(detail)
	t.SetScope(0)
}

func (t *Tab) turnTo(detail api.TaskDetail) {
	t.stopWatching()
	detail.ID = detail.ID.In(t.partOf(detail))
	t.left[t.task.ID] = t.path
	t.task = detail
	t.path = t.left[detail.ID]
	t.editor.open = false
	clear(t.files.closed)
}

// SetScope shows what one attempt changed or, for 0, everything.
func (t *Tab) SetScope(attempt int) {
	if attempt == 0 {
		t.showScope(task.ScopeAll, 0)
	} else {
		t.showScope(task.ScopeAttempt, attempt)
	}
}

func (t *Tab) showScope(scope task.Scope, attempt int) {
	t.query.Scope = scope
	t.query.Attempt = attempt
	t.review = task.Review{}
	t.overview = false
	t.turnPage()
	t.Notice.Clear()
	t.render()
	t.Reload()
}

// SetHistory supplies the attempts that can be chosen.
func (t *Tab) SetHistory(history []task.Attempt) {
	t.task.History = history
	t.offerScopes()
}

// SetActive says whether the tab is on screen. Only then is the worktree watched.
func (t *Tab) SetActive(active bool) {
	t.active = active
	if active {
		t.Reload()
		return
	}
	t.loading.Cancel()
	t.stopWatching()
	t.page.away = true
	if t.editor.focused() {
		kit.CanvasOf(t.View).Unfocus()
	}
}

// Update takes news of the task.
func (t *Tab) Update(now api.Task) {
	was := t.task.Task
	now.ID = now.ID.In(t.Part())
	t.task.Task = now
	switch {
	case now.State != was.State:
		// The worktree may have just been made, or restored.
		t.Reconnect()
	case now.Revision != was.Revision, !now.Updated.Equal(was.Updated):
		t.stale = true
		t.catchUp()
	}
}

// Reconnect watches the worktree anew, and fetches the changes.
func (t *Tab) Reconnect() {
	t.stopWatching()
	t.Reload()
}

// catchUp lets each load finish, so that a busy agent cannot starve the screen.
func (t *Tab) catchUp() {
	if t.stale && !t.loading.Busy() && !t.page.loading.Busy() {
		t.Reload()
	}
}

// Reload fetches the changes now, if the tab is on screen.
func (t *Tab) Reload() {
	if !t.active || t.task.ID == "" {
		return
	}
	if t.review.To == "" && t.Notice.Text() == "" {
		t.Notice.Loading()
	}
	if t.unwatch == nil {
		t.watch()
	}
	// Both of these end in another Reload.
	if t.watching.Busy() || len(t.marks) > 0 {
		return
	}
	id := t.task.ID
	query := t.query
	t.stale = false
	session.Call(t.session, &t.loading, func(ctx context.Context, c *api.Client) (task.Review, error) {
		review, err := c.Review(ctx, id, query)
		byFolder(review.Files)
		return review, err
	}, func(review task.Review, err error) {
		if err != nil {
			t.fail("The changes cannot be read", err, t.Reconnect)
		} else {
			t.show(review)
		}
		t.catchUp()
	})
}

// fail leaves the diff on screen while a comment is being typed in it.
func (t *Tab) fail(title string, err error, retry func()) {
	if t.editor.open && t.page.sheet != nil {
		t.session.Report(err)
		return
	}
	t.Notice.Fail(title, err, retry)
}

func (t *Tab) watch() {
	id := t.task.ID
	ctx, cancel := context.WithCancel(t.session.Context())
	t.unwatch = cancel
	session.Call(t.session, &t.watching, func(_ context.Context, c *api.Client) (io.Closer, error) {
		return c.WatchWorktree(ctx, id)
	}, func(io.Closer, error) {
		// A task without a worktree has nothing to watch. Review reports any other problem.
		t.Reload()
	})
}

func (t *Tab) stopWatching() {
	t.watching.Cancel()
	if t.unwatch != nil {
		t.unwatch()
		t.unwatch = nil
	}
}

func (t *Tab) show(review task.Review) {
	t.review = review
	if q := t.query; q.Scope != task.ScopeAttempt || q.Attempt == t.task.Attempts {
		t.OnSeen(task.Changes{From: review.From, To: review.To, Stat: review.Stat}, q.Scope == task.ScopeAll && !q.IgnoreWhitespace)
	}
	switch i := t.index(t.path); {
	case i >= 0 && t.page.doc == nil && t.page.arrive == nil && !t.editor.open:
		t.pick(i)
	case i >= 0, t.overview:
		t.present()
	case t.editor.open:
		// Its file has gone from the diff, and the typing goes on.
		t.showOverview()
	case len(review.Files) > 0:
		unread := slices.IndexFunc(review.Files, func(f task.ReviewFile) bool { return !isViewed(f) && f.Fold == "" })
		t.pick(max(unread, 0))
	default:
		t.path = ""
		t.overview = false
		t.turnPage()
		t.sayNothing()
	}
	t.render()
}

func (t *Tab) sayNothing() {
	all := func() { t.SetScope(0) }
	switch {
	case t.query.Scope == task.ScopeAttempt:
		t.Notice.Offer(fmt.Sprintf("Attempt %d changed nothing", t.query.Attempt), "", "Show all changes", all)
	case t.query.Scope == task.ScopeSinceReview && !t.review.LastReview.IsZero():
		t.Notice.Offer("Nothing new since your last review", "Later changes appear here.", "Show all changes", all)
	case t.task.Linked != nil && !t.task.State.Active():
		t.Notice.Say("No changes in "+t.Part(), "Choose another project above.")
	case t.task.State.Active():
		t.Notice.Say("No changes yet", "Files appear here as the agent edits them.")
	case t.task.State.Closed():
		t.Notice.Say("No changes", "This task left every file as it was.")
	default:
		t.Notice.Say("No changes", "Every file is as it was. Say below what should change.")
	}
}

func (t *Tab) index(path string) int {
	return slices.IndexFunc(t.review.Files, func(f task.ReviewFile) bool { return f.Path == path })
}

// Path returns the file on screen.
func (t *Tab) Path() string { return t.path }

// Searched says what Find covers.
func (t *Tab) Searched() string {
	switch {
	case t.overview:
		return "in the comments"
	case t.page.doc != nil && t.page.doc.hides():
		return "in the unfolded part of this file"
	}
	return "in this file"
}
