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

// mostTellings is how often an agent hears that the user is away, for one question, before its turn is ended.
const mostTellings = 3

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
	// Status is "answered", "pending" or "away".
	Status string `json:"status"`
	Answer string `json:"answer,omitempty"`
	Next   string `json:"next,omitempty"`
}

func (s *Service) AskTools() []bridge.Tool {
	return []bridge.Tool{bridge.NewTool(agents.AskTool,
		"Ask the user a question that only they can answer, and wait for the answer. If the status is pending or away, follow `next`. Repeating a question never asks it twice.", s.ask)}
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

	d.catchUp(ctx)
	reply := d.replyTo(q.Number)
	select {
	case <-reply.ready:
	case <-time.After(PatienceFor(in.Wait, ToolPatience)):
	case <-ctx.Done():
	}
	// An answer that nobody is there to take is kept for the next call, or the next turn.
	if ctx.Err() != nil {
		return askResult{}, errTurnOver
	}
	answer := reply.answer.Load()
	if answer == nil {
		return askResult{Status: "pending", Next: "There is no answer for you yet. Call ask again with the same question to keep waiting; do not guess."}, nil
	}
	if *answer == "" {
		return d.away(reply), nil
	}
	_, err = d.change(func(t *task.Task) error {
		t.Fetched(q.Number)
		return nil
	})
	return askResult{Status: "answered", Answer: *answer}, err
}

// away tells the agent to end its turn, and ends the turn of one that will not.
func (d *OpenRequests) away(r *reply) askResult {
	if r.toldAway.Add(1) > mostTellings {
		ledger.Log(d.id).Info("ending a turn that keeps asking while the user is away")
		d.live.Halt(agents.HaltAway)
	}
	return askResult{Status: "away", Next: "The user is away. End your turn now and say what you are waiting for; the answer will come as your next message."}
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
