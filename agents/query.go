package agents

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"drover/agents/proc"
	"drover/agents/renewal"
	"drover/convoy/task"
)

// CLI is an installed CLI that an adapter may put questions to.
type CLI struct {
	// Version is empty if it is not known.
	Version string
	Ask     func(Query) (Reply, error)
}

// Query is a short run of a CLI that starts no turn.
type Query struct {
	Args, Env, Unset []string
	// Input is written to stdin, which is then closed unless Next is set.
	Input []byte
	// Next sees each line of stdout. It returns more input, and whether the
	// answer is complete, which ends the process.
	Next func(line []byte) (input []byte, done bool)
	// Stamp is undone when the process has ended.
	Stamp Stamp
}

// Reply is what a query printed. Code means nothing once [Query.Next] is done.
type Reply = proc.Result

const (
	queryTimeout = 30 * time.Second
	maxReply     = 16 << 20
)

// Asker returns a [CLI.Ask] that runs an adapter's program as spec says, and masks secrets in its replies.
// Neither an answer, the time limit nor the end of ctx ends a CLI while it renews its sign-in.
func Asker(ctx context.Context, adapter Adapter, spec proc.Spec, secrets Secrets) func(Query) (Reply, error) {
	return func(q Query) (Reply, error) {
		signIn := SignInOf(adapter, "", spec.Env)
		watch, err := renewal.Begin(ctx, signIn.Renewal)
		if err != nil {
			return Reply{}, err
		}
		defer watch.Close()
		spec := spec
		spec.Env = signIn.Env(spec.Env)
		reply, err := ask(ctx, spec, q, watch)
		reply.Stdout = secrets.Mask(reply.Stdout)
		reply.Stderr = secrets.Mask(reply.Stderr)
		return reply, err
	}
}

func ask(ctx context.Context, spec proc.Spec, q Query, watch *renewal.Watch) (reply Reply, err error) {
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, queryTimeout, fmt.Errorf("it did not answer within %s", queryTimeout))
	defer cancel()
	spec.Args = q.Args
	spec.Env = spec.Env.Without(q.Unset...).With(q.Env...)
	defer q.Stamp.watch([]string{spec.Dir}, spec.Env)()
	process, err := proc.Start(spec)
	if err != nil {
		return reply, err
	}
	defer process.Close()
	stdin := newInput(process.Stdin, func() { watch.Wait(process.Exited()) })
	stdin.write(q.Input)
	if q.Next == nil {
		stdin.close()
	}
	answered := make(chan struct{})
	stdoutRead := make(chan struct{})
	stderrRead := make(chan struct{})
	go func() {
		defer close(stderrRead)
		reply.Stderr, _ = io.ReadAll(io.LimitReader(process.Stderr, maxReply))
	}()
	go func() {
		defer close(stdoutRead)
		_ = readLines(io.LimitReader(process.Stdout, maxReply), func(line []byte) bool {
			reply.Stdout = append(append(reply.Stdout, line...), '\n')
			if q.Next == nil {
				return true
			}
			more, done := q.Next(line)
			if done {
				close(answered)
			} else if more != nil {
				stdin.write(more)
			}
			return !done
		})
	}()
	select {
	case <-process.Exited():
	case <-answered:
		watch.Answered()
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	watch.Wait(process.Exited())
	if err != nil {
		// A question has nothing to save, and a CLI that is given time to leave could begin a renewal in it.
		proc.Sweep(process.Tree().Marker)
	}
	reply.Code = process.End()
	defer time.AfterFunc(drainGrace, process.Close).Stop()
	<-stdoutRead
	<-stderrRead
	return reply, err
}

// Complaint returns an error that quotes the last thing a failed query printed.
func Complaint(reply Reply) error {
	said := bytes.TrimSpace(reply.Stderr)
	if len(said) == 0 {
		said = bytes.TrimSpace(reply.Stdout)
	}
	if len(said) == 0 {
		return fmt.Errorf("it printed nothing (exit status %d)", reply.Code)
	}
	return fmt.Errorf("it said: %s", task.OneLine(string(said[bytes.LastIndexByte(said, '\n')+1:]), 200))
}
