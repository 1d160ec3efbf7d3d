// Package conversation is the Conversation tab: what the user asked, and what
// the agent said and did, through all of a task's attempts.
package conversation

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/session"
	"drover/app/taskpane/feed"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/convoy/api"
	"drover/convoy/task"
)

// maxFolded is how much of a tool's output is kept. Raw output has the rest.
const maxFolded = 64 << 10

// Tab shows one task's conversation.
type Tab struct {
	tab.Defaults
	*feed.Feed[task.Event]
	// OnChanges is asked to show what an attempt changed.
	OnChanges func(attempt int)

	session  *session.Session
	task     api.TaskDetail
	unfolded map[foldKey]bool
}

// New returns an empty tab.
func New(s *session.Session) *Tab {
	t := &Tab{Feed: feed.New[task.Event](s), session: s}
	t.View.Inset = fyne.NewSize(tab.Margin, 16)
	return t
}

// Open shows a task.
func (t *Tab) Open(detail api.TaskDetail) {
	t.task = detail
	t.unfolded = map[foldKey]bool{}
	t.Show(feed.Source[task.Event]{
		Name: "The conversation", Empty: "Your request and the agent's work appear here once the attempt starts.",
		Fetch: func(ctx context.Context, c *api.Client, at api.Range) (api.Page[task.Event], error) {
			page, err := c.Transcript(ctx, detail.ID, at)
			for i := range page.Entries {
				shorten(&page.Entries[i])
			}
			return page, err
		},
		Size: func(e task.Event) int {
			if e.Tool != nil {
				return len(e.Tool.Target) + len(e.Tool.Output)
			}
			return len(e.Text)
		},
		Renderer: t.renderer,
	})
}

// Page implements [tab.Tab].
func (t *Tab) Page() tab.Page {
	return tab.Page{Content: t.Container, View: t.View, Searched: t.Searched}
}

// Update implements [tab.Tab].
func (t *Tab) Update(now api.Task) {
	stepped := !reflect.DeepEqual(t.task.Autopilot, now.Autopilot)
	t.task.Task = now
	if stepped {
		t.Restyle()
	}
	t.Grew()
}

// Reconnect implements [tab.Tab].
func (t *Tab) Reconnect() {
	if t.task.State.Active() {
		// A new engine writes an unfinished attempt's transcript afresh, so our place in it means nothing.
		t.Open(t.task)
	}
	t.Grew()
}

// SetHistory supplies the attempts that the footers describe.
func (t *Tab) SetHistory(history []task.Attempt) {
	t.task.History = history
	t.Restyle()
}

func shorten(e *task.Event) {
	clip := func(text *string) {
		if kept := task.Clip(*text, maxFolded); len(kept) < len(*text) {
			*text = kept + "\n… " + task.Count(len(*text)-len(kept), "more byte") + " in Raw output"
		}
	}
	if e.Tool != nil {
		clip(&e.Tool.Target)
		clip(&e.Tool.Output)
	}
	if e.Kind == task.EventUnknown {
		clip(&e.Text)
	}
}

// foldKey names an item that can be unfolded, wherever the window of events starts.
type foldKey struct {
	attempt int
	kind    task.EventKind
	key     string
	began   int64
}

func (t *Tab) toggle(key foldKey) {
	t.unfolded[key] = !t.unfolded[key]
	t.View.Hold() // What unfolds must not push its own heading out of sight.
	t.Restyle()
}

func (t *Tab) renderer() feed.Renderer[task.Event] {
	unfolded := maps.Clone(t.unfolded)
	page := page{history: t.task.History, now: t.session.Now(), agentName: t.session.AgentName, showChanges: func(attempt int) { t.OnChanges(attempt) }}
	page.steps = stepsOf(t.task.Autopilot)
	return func(first int, events []task.Event) []feed.Block {
		items := slices.DeleteFunc(fold(first, events), func(it *item) bool {
			return it.Kind == task.EventText && len(it.pieces) == 1 && strings.TrimSpace(it.Text) == ""
		})
		blocks := make([]feed.Block, 0, len(items))
		for i, it := range items {
			steps := page.stepsAfter(items, i)
			key := foldKey{it.Attempt, it.Kind, it.Key, it.began.UnixNano()}
			state := folding{open: unfolded[key], toggle: func() { t.toggle(key) }}
			blocks = append(blocks, feed.Block{
				ID: it.id, Version: fmt.Sprint(it.last, state.open, page.judged(it.Attempt), it.Attempt <= len(page.history), page.changedHands(), len(steps)),
				Rows: func() []textview.Row { return append(page.rows(it, state), page.stepRows(steps)...) },
			})
		}
		return blocks
	}
}
