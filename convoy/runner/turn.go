package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"runtime/debug"
	"sync/atomic"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/bridge"
	"drover/convoy/shell"
	"drover/convoy/task"
	"drover/store"
)

// turn is one CLI that the runner supervises.
type turn struct {
	path string
	env  [][]byte
	halt context.CancelCauseFunc
	link *engineLink
	// ports are the servers in its sandbox.
	ports sandbox.PortWatch

	// journal and journalErr belong to the supervisor, which never appends twice at once.
	journal    *store.Journal
	journalErr error
	records    atomic.Int64
	// grew holds a value once the journal has records that the engine was not told of.
	grew chan struct{}

	// began is closed once live and beginning are set, and ended once ending is.
	began, ended chan struct{}
	live         agents.Live
	beginning    beginning
	ending       Ending
}

func newTurn(journal string, env [][]byte, halt context.CancelCauseFunc) *turn {
	t := &turn{path: journal, env: env, halt: halt, grew: make(chan struct{}, 1), began: make(chan struct{}), ended: make(chan struct{})}
	t.link = newEngineLink(func() (release func()) {
		<-t.began
		return t.live.Hold()
	})
	return t
}

func (t *turn) run(ctx context.Context, request startRequest, leases shell.Ledger, server *bridge.Server) (ending Ending) {
	defer func() {
		// An adapter's fault while it prepares a launch must not end the other turns.
		if fault := recover(); fault != nil {
			slog.Error("a launch panicked", "journal", t.path, "panic", fault, "stack", string(debug.Stack()))
			ending = Ending{NotStarted: fmt.Sprintf("Drover failed while it launched it (%v)", fault)}
		}
	}()
	defer request.Traces.Remove()
	job, err := request.job()
	if err != nil {
		return Ending{NotStarted: err.Error()}
	}
	lease, err := leases.Lease("drover-turn")
	if err != nil {
		return Ending{NotRecorded: err.Error()}
	}
	defer lease.Return()
	job.Turn.Folder = lease.Folder
	if job.Turn.Bridge == nil {
		return t.supervise(ctx, job)
	}

	for i, tool := range request.Tools {
		request.Tools[i] = tool.RelayedBy(t.link.relay)
	}
	pass := server.Issue(request.BridgeToken, bridge.Caller{}, request.Tools)
	defer pass.Revoke()
	pass.Secrets = job.Adapter.Info().Secrets(job.Turn.Env, job.Turn.Account != "")
	ending = t.supervise(ctx, job)
	ending.Unmounted = !pass.Mounted()
	return ending
}

// supervise drops the events and the verdict, since the engine takes both from the journal.
func (t *turn) supervise(ctx context.Context, job agents.Job) (ending Ending) {
	var err error
	t.journal, err = store.CreateJournal(t.path)
	if err != nil {
		return Ending{NotRecorded: err.Error()}
	}
	job.Journal = t
	job.Show = func([]task.Event) {}
	job.Started = func(p *proc.Process) { t.beginning.Tree = p.Tree() }
	job.Began = func(live agents.Live) {
		t.live = live
		t.beginning.Steers = live.Steers()
		close(t.began)
	}
	finishWatch := job.WatchSettings()

	if job.Sandbox != nil {
		job.Sandbox.Network.Published = t.notePort
		defer os.Remove(portsFile(t.path))
	}

	_, startErr := agents.Supervise(ctx, job)
	ending.SettingsReport = finishWatch()
	if err := cmp.Or(t.journalErr, t.journal.Close()); err != nil {
		ending.NotRecorded = err.Error()
	} else if startErr != nil {
		ending.NotStarted = startErr.Error()
	}
	return ending
}

// Append writes to the journal, and has the engine told.
func (t *turn) Append(records ...task.Record) error {
	// After a failed write the last line may be torn, and another would join it.
	if t.journalErr != nil {
		return t.journalErr
	}
	t.journalErr = t.journal.Append(records...)
	if t.journalErr != nil {
		return t.journalErr
	}
	t.records.Add(int64(len(records)))
	select {
	case t.grew <- struct{}{}:
	default:
	}
	return nil
}

func (t *turn) finish(ending Ending) {
	t.ending = ending
	data, _ := json.Marshal(ending)
	// Without the file, the journal alone is judged.
	_ = os.WriteFile(endingFile(t.path), data, 0o600)
	close(t.ended)
}

// serveNotices lasts until the turn ends or the engine goes.
func (t *turn) serveNotices(w http.ResponseWriter, r *http.Request) {
	detach := t.link.attach()
	if !t.sendNotices(r.Context(), w) {
		detach()
	}
}

func (t *turn) sendNotices(ctx context.Context, w http.ResponseWriter) (ended bool) {
	encoder := json.NewEncoder(w)
	began := t.began
	// Nil until the beginning has been sent.
	var grew chan struct{}
	for {
		var next notice
		select {
		case <-began:
			next.Began = &t.beginning
			began = nil
			grew = t.grew
		case <-grew:
		case <-t.ended:
			next.Ended = &t.ending
		case <-ctx.Done():
			return false
		}
		if encoder.Encode(next) != nil || http.NewResponseController(w).Flush() != nil {
			return false
		}
		if next.Ended != nil {
			return true
		}
	}
}

func (t *turn) serveEnv(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(t.env) }

func (t *turn) serveControl(w http.ResponseWriter, r *http.Request) {
	var c control
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	taken := t.control(c)
	_ = json.NewEncoder(w).Encode(receipt{Taken: taken, Records: t.records.Load()})
}

func (t *turn) control(c control) (taken bool) {
	if c.Halt != "" {
		t.halt(c.Halt)
		return true
	}
	select {
	case <-t.began:
	case <-t.ended:
		return false
	}
	switch {
	case c.Decide != nil:
		return t.live.Decide(*c.Decide)
	case c.Ask != nil:
		return t.live.Ask(c.Ask.Key, *c.Ask.Request)
	case c.Steer != nil:
		return t.live.Steer(*c.Steer)
	case c.Show != nil:
		t.live.Show(c.Show...)
	case c.Hold != nil:
		t.link.setHold(*c.Hold)
	case c.Engine != nil:
		client, err := bridge.NewClient(c.Engine.URL, c.Engine.Token)
		if err != nil {
			return false
		}
		t.link.connect(client)
	default:
		return false
	}
	return true
}
