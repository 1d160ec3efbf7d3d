//go:build unix

package availability

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/task"
)

// The test binary is also the fake CLI, and drover's print-env.
func TestMain(m *testing.M) {
	switch {
	case slices.Contains(os.Args, "print-env"):
		_ = PrintEnv(os.Stdout, os.Environ())
		syscall.Exit(0)
	case os.Getenv("FAKE_GATE") != "":
		// syscall.Exit skips the race detector's pause of a second.
		syscall.Exit(fakeCLI())
	}
	os.Exit(m.Run())
}

// call is one process of the fake CLI, which waits at the gate for its reply.
type call struct {
	PID             int
	Path, Flag, Dir string
	Env             proc.Env
	gate            net.Conn
}

type reply struct {
	Stdout, Stderr string
	Code           int
}

func fakeCLI() int {
	signal.Ignore(syscall.SIGTERM)
	gate, err := new(net.Dialer).DialContext(context.Background(), "unix", os.Getenv("FAKE_GATE"))
	if err != nil {
		return 99
	}
	dir, _ := syscall.Getwd()
	_ = json.NewEncoder(gate).Encode(call{PID: os.Getpid(), Path: os.Args[1], Flag: os.Args[2], Dir: dir, Env: os.Environ()})
	var r reply
	_ = json.NewDecoder(gate).Decode(&r)
	_, _ = io.WriteString(os.Stdout, r.Stdout)
	_, _ = io.WriteString(os.Stderr, r.Stderr)
	return r.Code
}

func (c call) answer(r reply) { _ = json.NewEncoder(c.gate).Encode(r) }

// alive is also true of a process that has exited and not been reaped.
func (c call) alive() bool { return syscall.Kill(c.PID, 0) == nil }

var (
	alpha = agents.Info{ID: "alpha", Name: "Alpha", Program: "fake-alpha", Identity: []string{"Usage:", "fake agent"},
		MinVersion: "1.0.0", InstallURL: "https://example.com/alpha"}
	beta = agents.Info{ID: "beta", Name: "Beta", Program: "fake-beta", Identity: alpha.Identity}

	goodHelp = reply{Stdout: "Usage: fake agent\n"}
)

// rig is a home folder with fake CLIs in it, their gate, and a clock.
type rig struct {
	*testing.T
	*Checker
	home, bin string
	config    Config
	calls     chan call

	lock   sync.Mutex
	seen   []call
	timers map[time.Duration][]chan time.Time
}

func newRig(t *testing.T, infos ...agents.Info) *rig {
	t.Parallel()
	// A socket's path must be short, and that of t.TempDir may not be.
	home, err := os.MkdirTemp("", "home")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	home, err = filepath.EvalSymlinks(home)
	require.NoError(t, err)
	r := &rig{T: t, home: home, bin: filepath.Join(home, "on path"), calls: make(chan call, 100), timers: map[time.Duration][]chan time.Time{}}
	gate, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(home, "gate"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = gate.Close() })
	go r.admit(gate)
	r.config = Config{
		Agents: infos, Paths: map[task.AgentID]string{}, Self: filepath.Join(home, "app", "drover"), After: r.timer,
		Env: proc.Env{"HOME=" + home, "PATH=" + r.bin, "FAKE_GATE=" + gate.Addr().String()},
	}
	return r
}

// admit counts each process, and fails the test if two of one agent overlap.
func (r *rig) admit(gate net.Listener) {
	for {
		conn, err := gate.Accept()
		if err != nil {
			return
		}
		c := call{gate: conn}
		if json.NewDecoder(conn).Decode(&c) != nil {
			continue
		}
		r.lock.Lock()
		for _, earlier := range r.seen {
			if filepath.Base(earlier.Path) == filepath.Base(c.Path) && earlier.alive() {
				r.Errorf("%s started while %s was not reaped", c.Path, earlier.Path)
			}
		}
		r.seen = append(r.seen, c)
		r.lock.Unlock()
		r.calls <- c
	}
}

func (r *rig) timer(d time.Duration) <-chan time.Time {
	r.lock.Lock()
	defer r.lock.Unlock()
	timer := make(chan time.Time)
	r.timers[d] = append(r.timers[d], timer)
	return timer
}

// elapse fires every timer of one length.
func (r *rig) elapse(d time.Duration) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, timer := range r.timers[d] {
		close(timer)
	}
	delete(r.timers, d)
}

func (r *rig) start() {
	r.Checker = New(r.config)
	r.Cleanup(r.Close)
}

// write makes an executable file under the home folder.
func (r *rig) write(name, text string) string {
	path := filepath.Join(r.home, name)
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	// A fork by another test would hold the file open, and so make it unfit to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	require.NoError(r, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func (r *rig) testBinary() string {
	path, err := os.Executable()
	require.NoError(r, err)
	return path
}

func (r *rig) install(name string) string {
	return r.write(name, fmt.Sprintf("#!/bin/sh\nexec '%s' \"$0\" \"$@\"\n", r.testBinary()))
}

// patience ends a test that would otherwise hang.
func (r *rig) patience() context.Context {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	r.Cleanup(cancel)
	return ctx
}

func (r *rig) next() call {
	r.Helper()
	select {
	case c := <-r.calls:
		return c
	case <-r.patience().Done():
		r.Fatal("no process was started")
		return call{}
	}
}

func (r *rig) expect(path, flag string) call {
	r.Helper()
	c := r.next()
	require.Equal(r, path+" "+flag, c.Path+" "+c.Flag)
	return c
}

// pass lets one whole probe succeed.
func (r *rig) pass(path, version string) {
	r.Helper()
	r.expect(path, "--help").answer(goodHelp)
	r.expect(path, "--version").answer(reply{Stdout: version + "\n"})
}

// settled waits for every check, and returns alpha's status.
func (r *rig) settled() task.Availability {
	r.Helper()
	require.NoError(r, r.Settled(r.patience()))
	return r.Status(alpha.ID)
}

// resolving starts a Resolve, and returns a function that waits for it.
func (r *rig) resolving(id task.AgentID) func() task.Availability {
	ctx, done := r.patience(), make(chan task.Availability, 1)
	go func() {
		result, err := r.Resolve(ctx, id)
		assert.NoError(r, err)
		done <- result
	}()
	return func() task.Availability { return <-done }
}

func (r *rig) spawned() int {
	r.lock.Lock()
	defer r.lock.Unlock()
	return len(r.seen)
}
