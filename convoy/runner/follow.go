package runner

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/bridge"
	"drover/convoy/task"
	"drover/store"
)

// largestBatch bounds the events that are shown at once.
const largestBatch = 256

// Follower is the engine's side of a turn. Its functions are called one at a time.
type Follower struct {
	// Adapter reads the journal.
	Adapter agents.Adapter
	// Pass serves the agent's bridge calls. It is nil for a turn that has no bridge.
	Pass *bridge.Pass
	// Show is given every event from the journal's start, also of a turn that is adopted.
	// It is called whenever the journal has grown, even if that brought none.
	Show func([]task.Event)
	// Began, if set, is given a running turn once all that it had journalled has been shown.
	Began func(*Live)
}

// Outcome is how a turn ended.
type Outcome struct {
	// Verdict is that of the journal. It is an interruption if the runner died.
	Verdict task.Verdict
	Ending
}

// Turn is a turn that an earlier engine began.
type Turn struct {
	// runner is nil if it no longer runs.
	runner  *Runner
	journal string
}

// Begun reports whether a runner ever had the turn. If not, no prompt was sent.
func (t Turn) Begun() bool {
	_, err := os.Lstat(t.journal)
	return t.runner != nil || !errors.Is(err, os.ErrNotExist)
}

// Running reports whether the turn still ran when the engine started.
func (t Turn) Running() bool { return t.runner != nil }

// Env returns the environment of a running turn, whose secrets are in no file. It is nil for any other.
func (t Turn) Env(ctx context.Context) proc.Env {
	var pairs [][]byte
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	if t.runner == nil || t.runner.call(ctx, routeEnv, t.journal, nil, &pairs) != nil {
		return nil
	}
	return envOf(pairs)
}

// Run starts a turn and follows it. When it returns, no process of the turn is left.
// Cancelling ctx stops the turn, or interrupts it if the cause is [agents.HaltInterrupt].
func (r *Runner) Run(ctx context.Context, spec Spec, f Follower) Outcome {
	return Turn{runner: r, journal: spec.Journal}.follow(ctx, f, routeStart, spec.request(f.Pass))
}

// Follow is [Runner.Run] for a turn that has been started already, and may have ended.
func (t Turn) Follow(ctx context.Context, f Follower) Outcome {
	return t.follow(ctx, f, routeFollow, nil)
}

func (t Turn) follow(ctx context.Context, f Follower, route string, request any) Outcome {
	r := &reading{Turn: t, Follower: f, live: newLive(t)}
	defer r.live.end()
	connection, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	if t.runner != nil {
		body, err := t.runner.open(connection, route, t.journal, request)
		if err == nil {
			defer body.Close()
			r.notices = json.NewDecoder(body)
		} else if route == routeStart {
			slog.Warn("a turn may not have started", "journal", t.journal, "error", err)
		}
	}
	defer context.AfterFunc(ctx, func() {
		// A runner that does not end the turn is treated as dead.
		time.AfterFunc(callPatience, disconnect)
		_, _ = t.runner.halt(connection, t.journal, agents.HaltOf(ctx))
	})()

	r.await()
	verdict, err := agents.Replay(f.Adapter, r.records, r.gather)
	r.show()
	if !r.over {
		// The journal cannot be read, so nobody would see what the agent does.
		_, _ = t.runner.halt(connection, t.journal, agents.HaltInterrupt)
		for !r.over {
			r.await()
		}
	}
	if err != nil {
		r.ending.NotRecorded = err.Error()
	}
	return Outcome{Verdict: verdict, Ending: r.ending}
}

// reading is the state of one call of follow.
type reading struct {
	Turn
	Follower
	live *Live
	// notices is nil if the runner could not be asked for them.
	notices *json.Decoder
	// beginning is set from the notice until Began has been called.
	beginning *beginning
	read      int64
	unshown   []task.Event
	// over is set once the journal can grow no more.
	over   bool
	ending Ending
}

// await waits for the runner's next notice.
func (r *reading) await() {
	var n notice
	err := io.EOF
	if r.notices != nil {
		err = r.notices.Decode(&n)
	}
	switch {
	case err != nil:
		r.over = true
		r.ending = r.endWithoutNotice()
	case n.Ended != nil:
		r.over = true
		r.ending = *n.Ended
	case n.Began != nil:
		r.beginning = n.Began
	}
}

func (r *reading) records(yield func(task.Record, error) bool) {
	for record, err := range store.FollowJournal(r.journal, r.caughtUp) {
		if !yield(record, err) {
			return
		}
		r.read++
	}
}

func (r *reading) gather(events []task.Event) {
	r.unshown = append(r.unshown, events...)
	if len(r.unshown) >= largestBatch {
		r.show()
	}
}

func (r *reading) show() {
	r.Show(r.unshown)
	clear(r.unshown)
	r.unshown = r.unshown[:0]
}

// caughtUp is called at the journal's present end, and reports whether to read on.
func (r *reading) caughtUp() bool {
	r.show()
	r.live.advance(r.read)
	if r.over {
		return false
	}
	if r.beginning != nil {
		r.begin()
	}
	r.await()
	return true
}

func (r *reading) begin() {
	r.live.beginning = *r.beginning
	r.beginning = nil
	if r.Began != nil {
		r.Began(r.live)
	}
	// Ends a hold of the engine before, unless Began has just made one too.
	r.live.addHolds(0)
	if r.Pass != nil {
		_, _ = r.runner.control(context.Background(), r.journal, control{Engine: &engineBridge{URL: r.Pass.URL, Token: r.Pass.Token}})
	}
}

// endWithoutNotice is for a turn that ended unwatched, or whose runner died. It ends what is left of its processes.
func (t Turn) endWithoutNotice() (ending Ending) {
	if readJSON(endingFile(t.journal), &ending) == nil {
		return ending
	}
	if t.runner != nil {
		// A CLI that is just being started holds the lock too, and has no marker yet.
		t.runner.removeOnceEnded(exitPatience)
	}
	for first := range store.FollowJournal(t.journal, func() bool { return false }) {
		if start, err := agents.ReadStart(first); err == nil {
			slog.Warn("a runner went without ending its turn", "journal", t.journal)
			proc.Sweep(start.Marker)
		}
		break
	}
	return Ending{}
}

// halt does nothing on a nil runner.
func (r *Runner) halt(ctx context.Context, journal string, halt agents.Halt) (receipt, error) {
	if r == nil {
		return receipt{}, nil
	}
	return r.control(ctx, journal, control{Halt: halt})
}
