package asking

import (
	"context"
	"strconv"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// ToolPatience is the longest that a call waits for the user. CLIs give a tool a minute or more.
const ToolPatience = 40 * time.Second

// PatienceFor returns the wait that a call asks for, up to longest, or longest if it names none.
func PatienceFor(seconds *float64, longest time.Duration) time.Duration {
	if seconds == nil || *seconds >= longest.Seconds() {
		return longest
	}
	return time.Duration(max(*seconds, 0) * float64(time.Second))
}

type askInput struct {
	Question string   `json:"question" jsonschema:"What you need to know, with enough background to answer it without your conversation."`
	Choices  []string `json:"choices,omitempty" jsonschema:"Up to 10 short answers to pick from. The user may still type another."`
	Wait     *float64 `json:"wait_seconds,omitempty" jsonschema:"How long this call waits: 40 at most, and when absent."`
}

type askResult struct {
	// Status is "answered" or "pending".
	Status string `json:"status"`
	Answer string `json:"answer,omitempty"`
	Next   string `json:"next,omitempty"`
}

func (s *Service) AskTools() []bridge.Tool {
	return []bridge.Tool{bridge.NewTool(agents.AskTool,
		"Ask the user a question that only they can answer, and wait for the answer. If the status is pending, follow `next`. Repeating a question never asks it twice.", s.ask)}
}

func (s *Service) ask(ctx context.Context, caller bridge.Caller, in askInput) (askResult, error) {
	q, err := task.NewQuestion(in.Question, in.Choices)
	if err != nil {
		return askResult{}, err
	}
	d, err := s.awaitRequests(ctx, caller.Task)
	if err != nil {
		return askResult{}, err
	}
	if q, err = d.question(q); err != nil {
		return askResult{}, err
	}

	answer := d.answerTo(q)
	select {
	case <-answer.given:
	case <-time.After(PatienceFor(in.Wait, ToolPatience)):
	case <-ctx.Done():
	}
	// An answer that nobody is there to take is kept for the next call, or the next turn.
	if ctx.Err() != nil {
		return askResult{}, errTurnOver
	}
	select {
	case <-answer.given:
		_, err = d.change(func(t *task.Task) error {
			t.Fetched(q.Number)
			return nil
		})
		return askResult{Status: "answered", Answer: answer.text}, err
	default:
		return s.pending(q)
	}
}

func (s *Service) pending(q task.Question) (askResult, error) {
	waits, err := s.Waits()
	next := "The user has not answered yet. Call ask again with the same question to keep waiting; do not guess."
	if time.Since(q.Asked) > waits.For(true) {
		next = "The user is away. End your turn now and say what you are waiting for; the answer will come as your next message."
	}
	return askResult{Status: "pending", Next: next}, err
}

// question stores a question, or finds the one that it repeats.
func (d *OpenRequests) question(q task.Question) (stored task.Question, err error) {
	isNew := false
	_, err = d.change(func(t *task.Task) (err error) {
		if stored, isNew, err = t.Ask(q, time.Now().UTC()); err == nil && !isNew {
			return errUnchanged
		}
		return err
	})
	if err == nil && isNew {
		ledger.Log(d.id).Info("question asked", "number", stored.Number)
		text := stored.Text
		if len(stored.Choices) > 0 {
			text += "\nChoices: " + strings.Join(stored.Choices, " · ")
		}
		d.live.Show(task.Event{Kind: task.EventQuestion, Key: strconv.Itoa(stored.Number), Text: text})
	}
	return stored, err
}

// awaitedAnswer is the answer to one question, for every call that waits on it.
type awaitedAnswer struct {
	// given is closed once text is set.
	given chan struct{}
	text  string
}

// answerTo returns what calls wait on for a question, and wakes them if q holds the answer.
func (d *OpenRequests) answerTo(q task.Question) *awaitedAnswer {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.answers[q.Number]
	if r == nil {
		r = &awaitedAnswer{given: make(chan struct{})}
		d.answers[q.Number] = r
	}
	if q.Answer != "" && r.text == "" {
		r.text = q.Answer
		close(r.given)
	}
	return r
}
