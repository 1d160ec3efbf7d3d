// Package proc starts programs without a shell, and ends everything that they
// started: on Unix by process group and an inherited marker, on Windows with a
// Job Object.
package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// termGrace is how long a process may take to leave politely.
const termGrace = 2 * time.Second

// markerVariable carries a tree's marker in its environment.
const markerVariable = "DROVER_RUN"

// NewMarker returns a value that tells one process tree from every other.
func NewMarker() string { return rand.Text() }

// Spec describes a program to start.
type Spec struct {
	Path string
	Args []string
	Dir  string
	Env  Env
	// Marker is made up if empty. Store it first to [Sweep] after a crash.
	Marker string
	// Isolated, if set, starts the program in user, mount, network and IPC namespaces of its own,
	// with this file as its descriptor 3. Only Linux has them.
	Isolated *os.File
}

func (s Spec) command() *exec.Cmd {
	cmd := s.launch()
	cmd.Dir = s.Dir
	// A stale PWD sends some programs to the wrong folder.
	env := s.Env.Without("PWD", "OLDPWD")
	if s.Dir != "" {
		env = env.With("PWD=" + s.Dir)
	}
	// Never nil, which would mean our own environment.
	cmd.Env = append([]string{}, env...)
	return cmd
}

// Detached returns the command of a program that is to outlive this one, clear of its terminal and its signals.
func (s Spec) Detached() *exec.Cmd {
	cmd := s.command()
	cmd.SysProcAttr = apart()
	return cmd
}

// Tree names a process tree to another program than the one that started it.
type Tree struct {
	Leader int32  `json:"leader"`
	Marker string `json:"marker"`
}

// Process is a running program and all that it starts.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser

	named  Tree
	tree   tree
	exited chan struct{}
	code   int
	ended  sync.Once
}

// Start starts a program. The caller must call End, and then Close.
func Start(spec Spec) (*Process, error) {
	if spec.Marker == "" {
		spec.Marker = NewMarker()
	}
	spec.Env = spec.Env.Marked(spec.Marker)

	// Pipes of our own, so that waiting for the process never waits for a child
	// that holds them open.
	stdinR, stdinW, errIn := os.Pipe()
	stdoutR, stdoutW, errOut := os.Pipe()
	stderrR, stderrW, errErr := os.Pipe()
	defer stdinR.Close()
	defer stdoutW.Close()
	defer stderrW.Close()
	p := &Process{Stdin: stdinW, Stdout: stdoutR, Stderr: stderrR, exited: make(chan struct{})}

	cmd := spec.command()
	cmd.Stdin = stdinR
	cmd.Stdout = stdoutW
	cmd.Stderr = stderrW
	cmd.SysProcAttr = apart()
	spec.isolate(cmd)
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		p.tree, err = startTree(cmd, spec.Marker)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	p.named = Tree{Leader: int32(cmd.Process.Pid), Marker: spec.Marker}
	go func() {
		_ = cmd.Wait()
		p.code = cmd.ProcessState.ExitCode()
		close(p.exited)
	}()
	return p, nil
}

// Tree names the process's tree.
func (p *Process) Tree() Tree { return p.named }

// Exited is closed when the program itself has exited.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// End ends whatever is left of the tree, and returns the program's exit
// status, which is -1 after a signal.
func (p *Process) End() int {
	p.ended.Do(func() { p.tree.end(p.exited) })
	select {
	case <-p.exited:
		return p.code
	case <-time.After(termGrace):
		// Stuck in the kernel, as on a dead network drive.
		return -1
	}
}

// Close closes our ends of the pipes.
func (p *Process) Close() {
	_ = p.Stdin.Close()
	_ = p.Stdout.Close()
	_ = p.Stderr.Close()
}

// Result is what a program printed, and its exit status.
type Result struct {
	Stdout, Stderr []byte
	Code           int
}

// maxCapture bounds each stream of a [Result].
const maxCapture = 4 << 20

// Capture runs a short program with stdin closed, and ends all that it started.
// If ctx ends first, it returns the output so far and ctx's error.
func Capture(ctx context.Context, spec Spec) (Result, error) {
	p, err := Start(spec)
	if err != nil {
		return Result{}, err
	}
	defer p.Close()
	_ = p.Stdin.Close()

	var result Result
	var readers sync.WaitGroup
	read := func(into *[]byte, pipe io.Reader) {
		readers.Go(func() {
			*into, _ = io.ReadAll(io.LimitReader(pipe, maxCapture))
			_, _ = io.Copy(io.Discard, pipe)
		})
	}
	read(&result.Stdout, p.Stdout)
	read(&result.Stderr, p.Stderr)
	select {
	case <-p.exited:
	case <-ctx.Done():
		err = ctx.Err()
	}
	result.Code = p.End()
	defer time.AfterFunc(termGrace, p.Close).Stop()
	readers.Wait()
	return result, err
}
