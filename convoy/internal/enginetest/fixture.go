// Package enginetest gives the tests of a service that service, joined to the
// others as the engine joins them. The store and Git are real. The test moves the
// clock and plays the agent, so there is no server, runner or CLI to wait for.
//
//	f := enginetest.New(t)
//	ref := f.Start("Fix it")
//	turn := f.Turn(ref)
//	turn.Write("a.txt", "fixed\n")
//	settled := turn.Finish("Done.")
package enginetest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zalando/go-keyring"

	"drover/agents/proc"
	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

// Fixture holds the services of one data folder, and a user whose home is not the real one.
type Fixture struct {
	*convoy.Engine
	T *testing.T
	// Ctx ends with the test, or when the test has hung.
	Ctx   context.Context
	Store *store.Store
	// Dir holds everything else. Programs in Bin are found as if they were installed.
	Dir, UserHome, Bin string
	Home               api.Home
	Env                proc.Env
	// Repo is the repository shop, from [Fixture.NewRepo].
	Repo string

	// now is the clock, in Unix seconds.
	now   atomic.Int64
	ticks chan time.Time
	// begun brings each turn to the test, and untaken holds those that it has not asked for yet.
	begun   chan *Turn
	untaken []*Turn
}

// isolateProcess keeps keys in memory. The keychain's library goes by this process's
// own environment, and so would find the real one. tests/agentsuite runs a real keychain.
var isolateProcess = sync.OnceFunc(func() {
	keyring.MockInit()
	slog.SetDefault(slog.New(slog.DiscardHandler))
})

// New returns a fixture in which claude and agy are installed. It makes the test parallel.
func New(t *testing.T) *Fixture {
	t.Helper()
	t.Parallel()
	isolateProcess()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	f := &Fixture{
		T: t, Ctx: ctx, Dir: dir,
		UserHome: filepath.Join(dir, "home"), Bin: filepath.Join(dir, "bin"), Home: api.Home(filepath.Join(dir, "data")),
		ticks: make(chan time.Time), begun: make(chan *Turn, 64),
	}
	f.now.Store(time.Now().Unix())
	noBus := "unix:path=" + filepath.Join(dir, "no-bus")
	f.Env = proc.Env{
		"PATH=" + f.Bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + f.UserHome, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		// There is no drover command here to enter a sandbox with.
		"DROVER_SANDBOX=full-only",
		// This makes Bin one of the usual folders of programs.
		"PNPM_HOME=" + f.Bin,
		"DBUS_SESSION_BUS_ADDRESS=" + noBus, "DBUS_SYSTEM_BUS_ADDRESS=" + noBus,
	}
	f.Write(f.UserHome, Files{".gitconfig": "[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n"})
	f.Install("claude")
	f.Install("agy")
	f.Repo = f.NewRepo("shop")

	require.NoError(t, os.MkdirAll(f.Home.Private(), 0o700))
	f.open()
	// Tasks then pay for no sandbox, and behave alike on every system.
	f.SetDefaultMode(task.ModeDefault)
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	return f
}

func (f *Fixture) open() {
	f.T.Helper()
	engine, err := convoy.Open(convoy.Config{
		Home: f.Home, Env: f.Env, Self: filepath.Join(f.Bin, "drover"), Now: f.Now, Ticks: f.ticks, Execute: f.execute,
	})
	require.NoError(f.T, err)
	f.Engine = engine
	f.Store = engine.Ledger.Store
}

// Restart closes the services, calls each of meanwhile, and opens them again on the same data.
func (f *Fixture) Restart(meanwhile ...func()) {
	f.T.Helper()
	require.NoError(f.T, f.Close())
	for _, step := range meanwhile {
		step()
	}
	f.open()
}

// Now is the clock of the queue and the schedules. It stands still until the test moves it.
func (f *Fixture) Now() time.Time { return time.Unix(f.now.Load(), 0).UTC() }

// SetClock moves the clock, and tells nobody.
func (f *Fixture) SetClock(to time.Time) { f.now.Store(to.Unix()) }

// Pass moves the clock, and returns once the queue has acted on it.
func (f *Fixture) Pass(d time.Duration) {
	f.SetClock(f.Now().Add(d))
	// The second tick is taken only when the first has been dealt with.
	f.ticks <- f.Now()
	f.ticks <- f.Now()
}

// OK requires a call to have succeeded, and drops its result.
func (f *Fixture) OK(_ any, err error) {
	f.T.Helper()
	require.NoError(f.T, err)
}

// Refusal requires a call to have been refused, and returns why.
func (f *Fixture) Refusal(_ any, err error) *task.Refusal {
	f.T.Helper()
	refusal, refused := errors.AsType[*task.Refusal](err)
	require.True(f.T, refused, "want a refusal, got %v", err)
	return refusal
}
