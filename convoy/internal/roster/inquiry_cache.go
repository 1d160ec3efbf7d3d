package roster

import (
	"context"
	"errors"
	"sync"
	"time"

	"drover/agents/renewal"
	"drover/convoy/task"
)

const (
	// failureMemory spares a signed-out CLI from being started for every picker.
	failureMemory = time.Minute
	// inquiryExit is how long a closing engine waits for its questions. They end at
	// once, unless a CLI is renewing its sign-in: that would die with the engine's end of its stdin.
	inquiryExit = renewal.Patience
)

var errSuperseded = errors.New("The agent's executable or key changed while it was being asked; try again.")

// inquiries remembers what CLIs have said of themselves, and asks each question
// once at a time, however many callers want the answer.
type inquiries struct {
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	answers map[question]*answer
}

type topic int

const (
	topicModels topic = iota
	topicQuota
)

// memory is how long an answer stands.
func (t topic) memory() time.Duration {
	if t == topicQuota {
		return time.Minute
	}
	return time.Hour
}

type question struct {
	topic   topic
	agent   task.AgentID
	account string
	// signIn tells apart callers with other keys, who may get other answers.
	signIn [32]byte
}

// source is what an answer depends on.
type source struct {
	path, version string
	keySaved      time.Time
}

// findings holds the field of its question's topic.
type findings struct {
	catalog task.Catalog
	limits  []task.Limit
	at      time.Time
}

type answer struct {
	source source
	cancel context.CancelCauseFunc
	// done is closed once the rest has been set.
	done chan struct{}
	findings
	err error
}

func (a *answer) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

func (a *answer) stands(t topic) bool {
	// Without the monotonic clock, which stops while the computer sleeps.
	age := time.Now().Round(0).Sub(a.at)
	return age < t.memory() && (a.err == nil || age < failureMemory)
}

func newInquiries() *inquiries {
	ctx, stop := context.WithCancel(context.Background())
	return &inquiries{ctx: ctx, stop: stop, answers: map[question]*answer{}}
}

// asking puts a question to a CLI.
type asking func(ctx context.Context) (findings, error)

// get returns the answer at hand or under way, or else asks. A caller that gives
// up leaves the question running for the others.
func (in *inquiries) get(ctx context.Context, q question, from source, refresh bool, ask asking) (findings, error) {
	in.mu.Lock()
	if err := in.ctx.Err(); err != nil {
		in.mu.Unlock()
		return findings{}, err
	}
	a := in.answers[q]
	if a == nil || a.source != from || a.finished() && (refresh || !a.stands(q.topic)) {
		a = in.begin(a, from, ask)
		in.answers[q] = a
	}
	in.mu.Unlock()
	select {
	case <-a.done:
		return a.findings, a.err
	case <-ctx.Done():
		return findings{}, context.Cause(ctx)
	}
}

func (in *inquiries) begin(previous *answer, from source, ask asking) *answer {
	ctx, cancel := context.WithCancelCause(in.ctx)
	a := &answer{source: from, cancel: cancel, done: make(chan struct{})}
	in.running.Go(func() {
		defer close(a.done)
		defer cancel(nil)
		if previous != nil {
			previous.cancel(errSuperseded)
			<-previous.done
		}
		a.findings, a.err = ask(ctx)
		if ctx.Err() != nil {
			a.err = context.Cause(ctx)
		}
		a.at = time.Now().UTC()
	})
	return a
}

// expire forgets an agent's answers, but for those that are under way.
func (in *inquiries) expire(agent task.AgentID) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for q, a := range in.answers {
		if q.agent == agent && a.finished() {
			delete(in.answers, q)
		}
	}
}

func (in *inquiries) Close() {
	in.mu.Lock()
	in.stop()
	in.mu.Unlock()
	gone := make(chan struct{})
	go func() {
		in.running.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(inquiryExit):
	}
}
