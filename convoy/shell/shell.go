// Package shell runs a project's own commands: set-up, checks, run and teardown.
// They are the only text that Drover ever hands to a shell.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

// Ledger is a folder with a file for each command under way, named by the marker
// of its process tree, so that the next engine can end what a crash left.
type Ledger string

// Sweep ends every command that an earlier engine left running, and removes the folders that it had leased.
func (l Ledger) Sweep() {
	entries, _ := os.ReadDir(string(l))
	for _, entry := range entries {
		proc.Sweep(entry.Name())
		l.leaseAt(entry.Name()).Return()
	}
}

// HasEntries reports whether Sweep has anything to look for.
func (l Ledger) HasEntries() bool {
	entries, _ := os.ReadDir(string(l))
	return len(entries) > 0
}

// Enter returns the marker for a new process tree. Call forget once that has ended.
func (l Ledger) Enter() (marker string, forget func(), err error) {
	marker = proc.NewMarker()
	entry := filepath.Join(string(l), marker)
	return marker, func() { _ = os.Remove(entry) }, errors.Join(os.MkdirAll(string(l), 0o700), os.WriteFile(entry, nil, 0o600))
}

// Job is a command to run.
type Job struct {
	Command, Dir string
	Env          proc.Env
	// Sandbox, if set, returns the policy to run in, or nil for none.
	Sandbox func(context.Context) (*sandbox.Policy, error)
	// Serves says that the command's servers must be reachable from outside its sandbox.
	Serves bool
	// Timeout is 0 for no limit.
	Timeout time.Duration
	// Secrets are masked in the output, as is whatever looks like a secret.
	Secrets []string
	// Started, if set, is given the process.
	Started func(*proc.Process)
	// OnOutput, if set, is called whenever the output has grown.
	OnOutput func()
}

// Run is a command that was started. It is safe for concurrent use.
type Run struct {
	done  chan struct{}
	ports sandbox.PortWatch

	mu    sync.Mutex
	state task.Execution
}

var errTimeout = errors.New("the time limit passed")

// Start runs a job until it exits, times out or ctx ends, and then ends all that
// it started. A command that cannot start has failed, and its output says why.
func (l Ledger) Start(ctx context.Context, job Job) *Run {
	r := &Run{done: make(chan struct{}), state: task.Execution{Command: job.Command, Outcome: task.OutcomeRunning, Started: time.Now().UTC()}}
	go func() {
		defer close(r.done)
		if job.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, job.Timeout, errTimeout)
			defer cancel()
		}
		code, err := l.execute(ctx, job, r)
		outcome := task.OutcomeFailed
		switch {
		case err == nil && code == 0:
			outcome = task.OutcomePassed
		case errors.Is(err, errTimeout):
			outcome = task.OutcomeTimedOut
		case err != nil && ctx.Err() != nil:
			outcome = task.OutcomeStopped
		case err != nil:
			r.add(fmt.Sprintf("Drover could not start the command: %v\n", err))
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.state.Outcome = outcome
		r.state.Ended = time.Now().UTC()
		if code >= 0 {
			r.state.ExitCode = &code
		}
	}()
	return r
}

// execute returns the exit status, or -1 if there is none.
func (l Ledger) execute(ctx context.Context, job Job, r *Run) (code int, err error) {
	sh, err := find(job.Env)
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return -1, err
	}
	script, err := strictScript(job.Command)
	if err != nil {
		return -1, err
	}
	marker, forget, err := l.Enter()
	if err != nil {
		return -1, err
	}
	defer forget()
	spec, release, err := job.confine(ctx, proc.Spec{Path: sh, Args: []string{"-c", script}, Dir: job.Dir, Env: job.Env, Marker: marker}, r)
	if err != nil {
		return -1, err
	}
	defer release()
	p, err := proc.Start(spec)
	if err != nil {
		return -1, err
	}
	defer p.Close()
	if job.Started != nil {
		job.Started(p)
	}
	_ = p.Stdin.Close()

	var readers sync.WaitGroup
	for _, pipe := range []io.Reader{p.Stdout, p.Stderr} {
		readers.Go(func() {
			readPlain(pipe, job.Secrets, func(text string) {
				r.add(text)
				if job.OnOutput != nil {
					job.OnOutput()
				}
			})
		})
	}
	select {
	case <-p.Exited():
		code = p.End()
	case <-ctx.Done():
		p.End()
		code = -1
		err = context.Cause(ctx)
	}
	// A process that escaped may hold the pipes open for ever.
	defer time.AfterFunc(5*time.Second, p.Close).Stop()
	readers.Wait()
	return code, err
}

// MaxOutput is how much of the end of a command's output is kept.
const MaxOutput = 32 << 10

func (r *Run) add(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state.Output += text
	r.state = r.state.Shortened(MaxOutput)
}

// Now returns the execution as far as it has come.
func (r *Run) Now() task.Execution {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

// Wait returns the execution once every process of it has ended.
func (r *Run) Wait() task.Execution {
	<-r.done
	return r.Now()
}
