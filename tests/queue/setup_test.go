// Package queue_test covers the queue through the drover command, with real Git,
// fake CLIs and, where time matters, an engine whose clock the test moves.
package queue_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/server"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/harness/inprocess"
)

func TestMain(m *testing.M) {
	harness.RaceEngine = true
	harness.Main(m)
}

// yard is a world with one repository and two fake CLIs.
type yard struct {
	*harness.World
	claude, agy *fakecli.CLI
	repo        string
	now         atomic.Int64
	ticks       chan time.Time
}

func newYard(t *testing.T) *yard {
	t.Parallel()
	w := harness.New(t)
	y := &yard{World: w, claude: fakecli.Install(w, "claude"), agy: fakecli.Install(w, "agy"), repo: w.Repo("project"), ticks: make(chan time.Time)}
	y.now.Store(time.Now().Unix())
	return y
}

func (y *yard) time() time.Time { return time.Unix(y.now.Load(), 0).UTC() }

// serve runs an engine on the yard's clock, which stands still. stop ends it.
func (y *yard) serve() (stop func()) {
	_, stop = inprocess.Serve(y.World, server.Config{Config: convoy.Config{Now: y.time, Ticks: y.ticks}})
	return stop
}

// serveApart runs an engine in a process of its own. crash kills it, and starts the next.
func (y *yard) serveApart() (crash func()) {
	engine := y.Serve()
	return func() {
		y.Crash(engine)
		engine = y.Serve()
	}
}

// pass moves the clock, and returns once the queue has acted on it.
func (y *yard) pass(d time.Duration) {
	y.now.Add(int64(d.Seconds()))
	// The second tick is taken only when the first has been dealt with.
	y.ticks <- y.time()
	y.ticks <- y.time()
}

func (y *yard) start(prompt string, flags ...string) string {
	return string(y.Start("claude", y.repo, prompt, flags...).ID)
}

func (y *yard) show(id string) api.Task {
	y.T.Helper()
	t, err := y.Client().Task(y.Ctx, task.ID(id))
	require.NoError(y.T, err)
	return t.Task
}

func (y *yard) queue() api.Queue {
	y.T.Helper()
	q, err := y.Client().Queue(y.Ctx)
	require.NoError(y.T, err)
	return q
}

// held waits until a task is held by a rule, and checks what it says.
func (y *yard) held(id string, rule task.Hold, words string) {
	y.T.Helper()
	assert.Contains(y.T, y.Await(task.ID(id), func(t api.Task) bool { return t.Hold == rule }).Activity, words)
}

// turn returns Claude's next turn, which must have this prompt.
func (y *yard) turn(prompt string) *fakecli.Turn {
	y.T.Helper()
	turn := y.claude.Turn()
	require.Equal(y.T, prompt, turn.Prompt)
	return turn
}

func (y *yard) settled(id string, state task.State) api.Task {
	y.T.Helper()
	t, err := y.Client().Wait(y.Ctx, task.ID(id))
	require.NoError(y.T, err)
	require.Equal(y.T, state, t.State, t.Detail)
	return t
}

// hitLimit ends Claude's turn on a usage limit, which resets after a while unless that is 0.
func (y *yard) hitLimit(turn *fakecli.Turn, resetsIn time.Duration) {
	if resetsIn != 0 {
		turn.Print(fmt.Sprintf(`{"type":"rate_limit_event","session_id":%q,"rate_limit_info":{"status":"rejected","rateLimitType":"five_hour","resetsAt":%d}}`,
			turn.Conversation, y.time().Add(resetsIn).Unix()))
	}
	turn.Print(fmt.Sprintf(`{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"session_id":%q,"result":"Limit reached"}`, turn.Conversation))
	turn.Exit(1)
}
