package taskpane

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/convoy/api"
	"drover/convoy/task"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.Local)

// scripted answers the pane as an engine would, with states and refusals that
// a real one takes long to reach. Change it only inside bench.change.
type scripted struct {
	sync.Mutex
	tasks   map[task.ID]*api.TaskDetail
	events  []task.Event
	raw     []api.RawLine
	changes task.Changes
	diffs   map[string]task.FileDiff
	// refusal answers the next step, and notes go with the next that succeeds.
	refusal *task.Refusal
	notes   []string
	// mergeMayEnd, if set, keeps a merge waiting until it is closed.
	mergeMayEnd chan struct{}

	merges        []api.Merge
	continuations []api.Continuation
	answers       []api.Answer
	rulings       []api.Ruling
	grants        []api.HeldGrant
	changesLoaded int
	updates       chan api.Update
}

// allow fills in what the engine's rule allows of a task that has had a worktree.
func allow(detail *api.TaskDetail) {
	record := task.Task{State: detail.State, Workspaces: []task.Workspace{{Checkpoint: "c0ffee"}}, Attempts: detail.History}
	detail.Allowed = record.Allowed(detail.InTerminal)
}

func pageOf[T any](all []T, r *http.Request) api.Page[T] {
	at, _ := strconv.Atoi(r.FormValue("at"))
	if at < 0 {
		at = len(all)
	}
	start, end := at, min(at+500, len(all))
	if r.FormValue("backward") == "true" {
		start, end = max(at-500, 0), at
	}
	return api.Page[T]{Entries: all[start:end], Start: api.Cursor(start), End: api.Cursor(end), More: end < len(all)}
}

func (e *scripted) handler(t *testing.T) http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, answer func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			e.Lock()
			defer e.Unlock()
			if held := e.mergeMayEnd; held != nil && strings.HasSuffix(pattern, "/merge") {
				e.Unlock()
				<-held
				e.Lock()
			}
			reply := answer(r)
			if _, refused := reply.(*task.Refusal); refused {
				w.WriteHeader(http.StatusConflict)
			}
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	step := func(name string, next task.State, record func(*json.Decoder) error) {
		route("POST /v1/tasks/{id}/"+name, func(r *http.Request) any {
			if record != nil {
				assert.NoError(t, record(json.NewDecoder(r.Body)))
			}
			if refusal := e.refusal; refusal != nil {
				e.refusal = nil
				return refusal
			}
			detail := e.tasks[task.ID(r.PathValue("id"))]
			detail.State, detail.Updated = next, detail.Updated.Add(time.Second)
			allow(detail)
			return api.Closed{Task: detail.Task, Notes: e.notes}
		})
	}
	step("stop", task.Stopped, nil)
	step("discard", task.Discarded, nil)
	step("resolve", task.Queued, nil)
	step("restore", task.Ready, nil)
	step("merge", task.Merged, func(d *json.Decoder) error {
		e.merges = append(e.merges, api.Merge{})
		return d.Decode(&e.merges[len(e.merges)-1])
	})
	step("continue", task.Queued, func(d *json.Decoder) error {
		e.continuations = append(e.continuations, api.Continuation{})
		return d.Decode(&e.continuations[len(e.continuations)-1])
	})
	step("answer", task.Waiting, func(d *json.Decoder) error {
		e.answers = append(e.answers, api.Answer{})
		return d.Decode(&e.answers[len(e.answers)-1])
	})
	step("decide", task.Waiting, func(d *json.Decoder) error {
		e.rulings = append(e.rulings, api.Ruling{})
		return d.Decode(&e.rulings[len(e.rulings)-1])
	})
	route("GET /v1/grants", func(*http.Request) any { return e.grants })
	route("DELETE /v1/grants/{id}", func(r *http.Request) any {
		e.grants = slices.DeleteFunc(e.grants, func(g api.HeldGrant) bool { return g.ID == r.PathValue("id") })
		return api.HeldGrant{}
	})
	route("/v1/status", func(*http.Request) any { return api.Status{} })
	route("/v1/projects", func(*http.Request) any { return []task.Project{{ID: "p", Name: "payments-api"}} })
	route("/v1/projects/p/branches", func(*http.Request) any { return []string{"release", "main"} })
	route("/v1/agents", func(*http.Request) any {
		return []api.Agent{
			{ID: "claude", Name: "Claude Code", Modes: []task.Mode{task.ModeDefault, task.ModeEdit}},
			{ID: api.PracticeAgent, Name: "Practice agent (scripted)", Scripted: true},
		}
	})
	route("/v1/tasks/{id}", func(r *http.Request) any {
		if detail := e.tasks[task.ID(r.PathValue("id"))]; detail != nil {
			allow(detail)
			return detail
		}
		return &task.Refusal{Code: task.CodeNotFound, Message: "There is no such task."}
	})
	route("/v1/tasks/{id}/transcript", func(r *http.Request) any { return pageOf(e.events, r) })
	route("/v1/tasks/{id}/attempts/{n}/raw", func(r *http.Request) any { return pageOf(e.raw, r) })
	route("/v1/tasks/{id}/review", func(*http.Request) any {
		e.changesLoaded++
		review := task.Review{View: task.View{From: e.changes.From, To: e.changes.To}, Stat: e.changes.Stat}
		for _, file := range e.changes.Files {
			file.Blob = e.changes.To
			review.Files = append(review.Files, task.ReviewFile{FileChange: file, Hunks: 1})
		}
		return review
	})
	route("/v1/tasks/{id}/review/diff", func(r *http.Request) any {
		diff := e.diffs[r.FormValue("path")]
		if diff.Total = len(diff.Lines); diff.Total > 0 {
			diff.Hunks = []task.Hunk{{ID: "only", End: diff.Total}}
		}
		return diff
	})
	mux.HandleFunc("/v1/events", func(w http.ResponseWriter, r *http.Request) {
		for {
			w.(http.Flusher).Flush()
			select {
			case update := <-e.updates:
				_ = json.NewEncoder(w).Encode(update)
			case <-r.Context().Done():
				return
			}
		}
	})
	return mux
}

func readyTask(id task.ID) *api.TaskDetail {
	usage := task.Usage{Input: new(int64(12400)), Output: new(int64(610))}
	return &api.TaskDetail{
		Task: api.Task{
			ID: id, Title: "Retry failed webhooks", State: task.Ready, Agent: "claude", Mode: task.ModeDefault, Attempts: 1,
			Project: "p", Target: "main", Branch: "drover/retry", Stat: task.Stat{Files: 2, Added: 3, Removed: 1}, Updated: noon,
		},
		History: []task.Attempt{{
			Number: 1, Options: task.Options{Agent: "claude", Mode: task.ModeDefault}, Executable: "/opt/claude", Version: "2.1.0",
			Started: noon, Ended: noon.Add(41 * time.Second), Checkpoints: []string{"c0ffee"},
			Verdict: &task.Verdict{State: task.Ready, Conversation: "conv-1", Usage: usage, Evidence: []task.Condition{
				{Label: "The agent exited with status 0", Met: true, Seen: "status 0"},
			}},
		}},
	}
}

// bench is a pane in a window, on a scripted engine with two ready tasks, a and b.
type bench struct {
	*Pane
	ui     *sessiontest.UI
	engine *scripted
	window fyne.Window
	toasts []session.Toast
	heard  int
}

func newBench(t *testing.T) *bench {
	b := &bench{engine: &scripted{
		tasks: map[task.ID]*api.TaskDetail{"a": readyTask("a"), "b": readyTask("b")}, updates: make(chan api.Update, 1),
		changes: task.Changes{From: "base", To: "tree1", Stat: task.Stat{Files: 2, Added: 3, Removed: 1}, Files: []task.FileChange{
			{Path: "webhook/send.go", Kind: task.FileModified, Added: 3, Removed: 1},
			{Path: "logo.png", OldPath: "old.png", Kind: task.FileRenamed, Binary: true, OldMode: "100644", Mode: "100755"},
		}},
		diffs: map[string]task.FileDiff{"webhook/send.go": {Lines: []task.DiffLine{
			{Kind: task.LineHunk, Old: 41, New: 41},
			{Kind: task.LineRemoved, Old: 41, Text: "\treturn post(e)"},
			{Kind: task.LineAdded, New: 41, Text: "\treturn retry(e)"},
		}}},
	}}
	server := httptest.NewServer(b.engine.handler(t))
	t.Cleanup(server.Close)
	b.ui = sessiontest.New(t, session.State{}, func(context.Context) (*api.Client, error) {
		return api.NewClient(api.Endpoint{Port: server.Listener.Addr().(*net.TCPAddr).Port}), nil
	})
	b.ui.Now = func() time.Time { return noon.Add(5 * time.Minute) }
	b.ui.Toast = func(toast session.Toast) { b.toasts = append(b.toasts, toast) }
	b.Pane = New(b.ui.Session)
	b.ui.OnTask(func(api.Task) { b.heard++ })
	b.window = test.NewTempWindow(t, b.Pane)
	b.window.SetPadded(false)
	b.window.Resize(fyne.NewSize(808, 840))
	b.ui.Connect()
	return b
}

// with reads or alters the engine.
func (b *bench) with(f func(e *scripted, a *api.TaskDetail)) {
	b.engine.Lock()
	defer b.engine.Unlock()
	f(b.engine, b.engine.tasks["a"])
}

// announce alters the engine, and returns once the pane has heard of task a.
func (b *bench) announce(f func(e *scripted, a *api.TaskDetail)) {
	heard := b.heard
	b.with(func(e *scripted, a *api.TaskDetail) {
		f(e, a)
		allow(a)
		e.updates <- api.Update{Kind: api.UpdateTask, Task: new(a.Task)}
	})
	b.ui.Until("the update arrives", func() bool { return b.heard > heard })
}

func (b *bench) open(id task.ID, on tab.ID) {
	b.Open(id)
	b.SelectTab(on)
	b.ui.Settle()
}

func (b *bench) pressNext() {
	test.Tap(b.header.next)
	b.ui.Settle()
}

func (b *bench) pickFromMenu(t *testing.T, label string) {
	for _, item := range kit.Flatten(b.steps.Menu()) {
		if item.Label == label {
			item.Action()
			b.ui.Settle()
			return
		}
	}
	t.Fatalf("the menu has no %q", label)
}

// lines returns the text of rows, each followed by its trailer.
func lines(rows []textview.Row) (out []string) {
	for _, r := range rows {
		out = append(out, strings.TrimSuffix(r.Text()+" | "+(&textview.Row{Spans: r.Trailer}).Text(), " | "))
	}
	return out
}

func inSight(v *textview.View) []string {
	first, end := v.Viewport()
	return lines(v.Rows()[first:end])
}

func bannerText(b *banner.Banner) string {
	m := b.Message()
	return strings.Join(append([]string{m.Title, strings.Join(m.Proofs, " "), m.Aside}, lines(b.Text.Rows())...), "\n")
}
