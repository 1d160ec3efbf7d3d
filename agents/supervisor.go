package agents

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"drover/agents/proc"
	"drover/agents/renewal"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

const (
	// lingerGrace is how long a CLI may take to exit once its turn is over.
	lingerGrace = 15 * time.Second
	// drainGrace is how long the pipes may stay open once the process tree has
	// been ended. Only a process that escaped can hold them that long.
	drainGrace = 5 * time.Second
)

// Journal receives everything that passes, before it is decoded.
type Journal interface {
	// Append must not keep the records' data.
	Append(...task.Record) error
}

// Job is one turn to supervise.
type Job struct {
	Adapter    Adapter
	Turn       Turn
	Executable string
	Journal    Journal
	// Sandbox is what the turn may touch in the mode full, besides the CLI's own state.
	Sandbox *sandbox.Policy
	// Secrets are kept out of the journal, as the CLI's own keys are.
	Secrets Secrets
	// Started, if set, is given the process.
	Started func(*proc.Process)
	// Began, if set, is given the turn before its first line is read.
	Began func(Live)
	// Show is called after the lines that arrived together, with their events, if any.
	// Calls never overlap.
	Show func([]task.Event)

	// askAboutHost is set by Supervise, if somebody answers requests.
	askAboutHost func(ctx context.Context, host string) bool
}

// Supervise runs one turn in one process and judges it. When it returns, no
// process of the turn is left. Cancelling ctx stops the turn, or interrupts it
// if the cause is [HaltInterrupt]. An error means that the CLI did not start.
func Supervise(ctx context.Context, job Job) (task.Verdict, error) {
	if job.Turn.Folder == "" {
		made, err := os.MkdirTemp("", "drover-turn")
		if err != nil {
			return task.Verdict{}, err
		}
		defer os.RemoveAll(made)
		job.Turn.Folder = made
	}
	folder := job.Turn.Folder
	// First, so that a key is hidden even if it is withheld.
	secrets := job.Adapter.Info().Secrets(job.Turn.Env, job.Turn.Account != "")
	signIn := SignInOf(job.Adapter, job.Turn.Model, job.Turn.Env)
	job.Turn.Payer = signIn.Payer
	if job.Turn.Mode == task.ModeFull {
		job.Turn.OutOfReach = signIn.OutOfReach
	}
	job.Turn.Env = signIn.Env(job.Turn.Env)
	launch, err := job.FinishLaunch(job.Adapter.Launch(job.Turn))
	if err != nil {
		return task.Verdict{}, err
	}
	for _, file := range launch.Files {
		if err := os.WriteFile(filepath.Join(folder, file.Name), file.Content, 0o600); err != nil {
			return task.Verdict{}, err
		}
	}
	s := &supervisor{job: job, judge: newJudge(job.Adapter, job.Turn), halts: make(chan Exit, 1), over: make(chan struct{}, 1), hosts: newHostRequests()}
	if job.Turn.Asks {
		job.askAboutHost = s.hosts.ask
	}
	if launch.Mailbox {
		mailbox, err := openMailbox(folder)
		if err != nil {
			return task.Verdict{}, err
		}
		defer mailbox.Close()
		s.mailbox = mailbox
	}
	s.secrets = slices.Concat(secrets, job.Secrets)
	if job.Turn.Bridge != nil {
		s.secrets = append(s.secrets, []byte(job.Turn.Bridge.Token))
	}
	start := Start{Turn: job.Turn, Executable: job.Executable, Args: launch.Args, Marker: proc.NewMarker()}
	if err := s.note(task.StreamStart, start); err != nil {
		return task.Verdict{}, err
	}
	s.unstamp = launch.Stamp.watch(job.Turn.Folders(), job.Turn.Env)
	defer s.unstamp()
	spec, release, err := job.Confine(proc.Spec{
		Path: job.Executable, Args: launch.Args, Dir: job.Turn.Worktree, Marker: start.Marker,
		Env: job.Turn.Env.Without(launch.Unset...).With(launch.Env...),
	})
	if err != nil {
		return task.Verdict{}, err
	}
	defer release()
	s.renewal, err = renewal.Begin(ctx, signIn.Renewal)
	if err != nil {
		s.judge.start()
		return s.conclude(Exit{Code: -1, Halt: HaltOf(ctx)}), nil
	}
	defer s.renewal.Close()
	process, err := proc.Start(spec)
	if err != nil {
		return task.Verdict{}, err
	}
	defer process.Close()
	if job.Started != nil {
		job.Started(process)
	}

	s.input = newInput(process.Stdin, func() { s.renewal.Wait(process.Exited()) })
	defer s.input.close()
	s.limit = newTimeLimit(job.Turn.Timeout())
	s.act(s.judge.start(), time.Now())
	_, isSteerer := s.judge.decoder.(Steerer)
	s.steers = isSteerer && job.Adapter.Info().Steers
	if job.Began != nil {
		job.Began(Live{s})
	}
	s.hosts.begin(Live{s})
	drained := s.readAll(process)

	exit := s.await(ctx, process, launch)
	s.renewal.Wait(process.Exited())
	exit.Code = process.End()
	select {
	case <-drained:
	case <-time.After(drainGrace):
		process.Close()
		<-drained
	}
	s.readSideFiles()
	return s.conclude(exit), nil
}

// conclude journals how the turn ended, and judges it.
func (s *supervisor) conclude(exit Exit) task.Verdict {
	s.mu.Lock()
	s.ended = true
	s.mu.Unlock()
	// The last lines may pass a limit after the process has exited by itself.
	if exit.Halt == "" && s.refused.Halt != "" {
		exit.Halt = s.refused.Halt
		exit.Cause = s.refused.Cause
	}
	if err := s.note(task.StreamExit, exit); err != nil && exit.Halt == "" {
		exit.Halt = HaltJournal
		exit.Cause = err.Error()
	}
	events, verdict := s.judge.end(exit)
	s.job.Show(stamped(events, time.Now()))
	return verdict
}

type supervisor struct {
	job     Job
	input   *input
	mailbox *os.File
	secrets Secrets
	limit   *timeLimit
	renewal *renewal.Watch
	hosts   *hostRequests
	steers  bool
	halts   chan Exit
	over    chan struct{}
	// answered is set by the first line of stdout.
	answered atomic.Bool
	unstamp  func()

	// mu puts the lines of stdout and stderr in one order.
	mu    sync.Mutex
	judge *judge
	meter meter
	// refused is set once a line could not be taken. No later one is.
	refused Exit
	// resume is set while an open request holds the time limit.
	resume func()
	ended  bool
}

// await returns when the process has exited or must be ended.
func (s *supervisor) await(ctx context.Context, process *proc.Process, launch Launch) Exit {
	var linger, silence <-chan time.Time
	if launch.AnswerWithin > 0 {
		silence = time.After(launch.AnswerWithin)
	}
	for {
		select {
		case <-process.Exited():
			return Exit{}
		case exit := <-s.halts:
			return exit
		case <-ctx.Done():
			return Exit{Halt: HaltOf(ctx)}
		case <-s.limit.timer.C:
			return Exit{Halt: HaltTimeout}
		case <-silence:
			if !s.answered.Load() {
				return Exit{Halt: HaltSilent, Cause: launch.SilenceHelp}
			}
		case <-linger:
			return Exit{Halt: HaltLinger}
		case <-s.over:
			if linger == nil {
				linger = time.After(lingerGrace)
			}
		}
	}
}

// HaltOf returns why an attempt's context was cancelled.
func HaltOf(ctx context.Context) Halt {
	if halt, named := errors.AsType[Halt](context.Cause(ctx)); named {
		return halt
	}
	return HaltStop
}

func (s *supervisor) readAll(process *proc.Process) (drained <-chan struct{}) {
	var readers sync.WaitGroup
	read := func(stream task.Stream, pipe io.Reader, buffer int) {
		readers.Go(func() {
			// A read fails only when the pipe was closed under it, and a stream
			// that ends early cannot pass validation.
			_ = readBursts(bufio.NewReaderSize(pipe, buffer), func(lines [][]byte) bool { return s.take(stream, lines...) })
			_, _ = io.Copy(io.Discard, pipe)
		})
	}
	read(task.Stdout, process.Stdout, largestBurst)
	// A CLI says little here, and fifty may run at once.
	read(task.Stderr, process.Stderr, largestBurst/8)
	done := make(chan struct{})
	go func() {
		readers.Wait()
		close(done)
	}()
	return done
}

// take journals some lines with one write, and then judges them.
func (s *supervisor) take(stream task.Stream, lines ...[]byte) bool {
	if stream == task.Stdout && !s.answered.Swap(true) {
		s.renewal.Answered()
		s.unstamp()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refused.Halt != "" {
		return false
	}
	now := time.Now()
	records := make([]task.Record, 0, len(lines))
	limit := Halt("")
	for _, line := range lines {
		limit = s.meter.admit(stream, line)
		if limit != "" {
			break
		}
		records = append(records, task.Record{Stream: stream, At: now, Data: s.secrets.Mask(line)})
	}
	if !s.record(records...) {
		return false
	}
	var unshown []task.Event
	for i, r := range records {
		out := s.judge.line(stream, r.Data)
		unshown = append(unshown, out.Events...)
		if out.acts() || i == len(records)-1 {
			out.Events = unshown
			unshown = nil
			s.act(out, now)
		}
	}
	if limit != "" {
		s.refuse(Exit{Halt: limit})
	}
	return limit == ""
}

func (s *supervisor) act(out Output, now time.Time) {
	s.holdForRequests()
	s.job.Show(stamped(out.Events, now))
	if out.Abort {
		offer(s.halts, Exit{Halt: HaltAbort})
		return
	}
	for _, data := range out.Input {
		for line := range bytes.Lines(data) {
			if !s.record(task.Record{Stream: task.StreamSent, At: now, Data: s.secrets.Mask(bytes.TrimSuffix(line, []byte("\n")))}) {
				return
			}
		}
		s.input.write(data)
	}
	for _, line := range out.Mail {
		s.post(line, now)
	}
	if out.CloseInput {
		s.input.close()
	}
	if out.Over {
		offer(s.over, struct{}{})
	}
}

// holdForRequests stops the time limit while the CLI waits for a decision, even if nobody is there to see the request.
func (s *supervisor) holdForRequests() {
	waiting := len(s.judge.validator.requests.open) > 0
	switch {
	case waiting && s.resume == nil:
		s.resume = s.limit.hold()
	case !waiting && s.resume != nil:
		s.resume()
		s.resume = nil
	}
}

func (s *supervisor) record(records ...task.Record) bool {
	err := s.job.Journal.Append(records...)
	if err != nil {
		s.refuse(Exit{Halt: HaltJournal, Cause: err.Error()})
	}
	return err == nil
}

func (s *supervisor) refuse(exit Exit) {
	s.refused = exit
	offer(s.halts, exit)
}

// note journals one of the supervisor's own records.
func (s *supervisor) note(stream task.Stream, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.job.Journal.Append(task.Record{Stream: stream, At: time.Now(), Data: data})
}

// offer sends unless something is already waiting to be received.
func offer[T any](ch chan<- T, value T) {
	select {
	case ch <- value:
	default:
	}
}
