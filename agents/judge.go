package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"log/slog"
	"runtime/debug"
	"slices"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"drover/convoy/task"
)

// judge passes a turn's lines through its decoder to the validator. A live
// attempt, a journal and a recording all take this one path.
type judge struct {
	newDecoder func() Decoder
	// decoder is set by start.
	decoder   Decoder
	validator validator
}

func newJudge(adapter Adapter, turn Turn) *judge {
	return &judge{newDecoder: func() Decoder { return adapter.NewDecoder(turn) }, validator: newValidator(adapter.Info(), turn)}
}

// survive is deferred around every use of the decoder. After a panic the turn
// fails, and the decoder, whose state is in doubt, is not called again.
func (j *judge) survive(out *Output) {
	fault := recover()
	if fault == nil {
		return
	}
	slog.Error("a decoder panicked", "agent", j.validator.info.ID, "panic", fault, "stack", string(debug.Stack()))
	j.decoder = failedDecoder{}
	*out = Output{Abort: true}
	out.Fault("Drover failed while reading it (%v)", fault)
	*out = j.observe(*out)
}

// failedDecoder takes the place of a decoder that has panicked.
type failedDecoder struct{}

func (failedDecoder) Start(*Output)                     {}
func (failedDecoder) Line(task.Stream, []byte, *Output) {}
func (failedDecoder) End(*Output)                       {}

func (j *judge) start() (out Output) {
	defer j.survive(&out)
	j.decoder = j.newDecoder()
	j.decoder.Start(&out)
	return j.observe(out)
}

func (j *judge) line(stream task.Stream, line []byte) (out Output) {
	defer j.survive(&out)
	line = bytes.TrimSpace(line)
	if len(line) == 0 {
		return out
	}
	switch stream {
	case task.Stdout:
		if !utf8.Valid(line) {
			out.Fault("a line is not UTF-8")
			return j.observe(out)
		}
	case task.Stderr:
		line = []byte(ansi.Strip(string(line)))
		j.validator.lastStderr = task.OneLine(string(line), maxMessage)
	}
	j.decoder.Line(stream, line, &out)
	return j.observe(out)
}

// inject takes a record that came by [Live], and reports whether it took effect.
func (j *judge) inject(stream task.Stream, data []byte) (out Output, taken bool) {
	defer j.survive(&out)
	var decision task.Decision
	var message task.Steer
	var event task.Event
	switch requests := &j.validator.requests; {
	case stream == task.StreamShown && json.Unmarshal(data, &event) == nil:
		return Output{Events: []task.Event{event}}, true
	case stream == task.StreamAsk && json.Unmarshal(data, &event) == nil && event.Request != nil:
		out.Ask(event.Key, *event.Request)
		requests.own[event.Key] = true
		taken = true
	case stream == task.StreamDecision && json.Unmarshal(data, &decision) == nil:
		out.Events, taken = requests.decide(decision)
		if decider, ok := j.decoder.(Decider); ok && taken && !requests.own[decision.Key] {
			j.adviseRedirect(decision, *out.Events[0].Request, &out)
			decider.Decide(decision, &out)
		}
	}
	if steerer, ok := j.decoder.(Steerer); ok && stream == task.StreamSteer && json.Unmarshal(data, &message) == nil {
		taken = steerer.Steer(message, &out)
		if taken {
			out.Events = slices.Insert(out.Events, 0, task.Event{Kind: task.EventSteer, Key: message.ID, Text: message.Text})
		}
	}
	return j.observe(out), taken
}

// adviseRedirect sends the advice as a message, if the denial cannot carry it.
// It makes no [task.EventSteer], since the words are not the user's.
func (j *judge) adviseRedirect(decision task.Decision, r task.Request, out *Output) {
	steerer, steers := j.decoder.(Steerer)
	if steers && decision.Redirected() && !r.TakesReason {
		steerer.Steer(task.Steer{ID: "redirect-" + decision.Key, Text: task.RedirectAdvice}, out)
	}
}

// sideFiles returns what a [SideReader] wants read.
func (j *judge) sideFiles() (files []SideFile, out Output) {
	defer j.survive(&out)
	if reader, ok := j.decoder.(SideReader); ok {
		files = reader.SideFiles()
	}
	return files, out
}

func (j *judge) end(exit Exit) ([]task.Event, task.Verdict) {
	out := j.lastOutput(exit)
	return out.Events, j.validator.verdict(exit)
}

func (j *judge) lastOutput(exit Exit) (out Output) {
	defer j.survive(&out)
	j.decoder.End(&out)
	out.Events = append(out.Events, j.validator.requests.unanswered()...)
	if exit.Halt != "" {
		// A stream that Drover cut short is no fault of the CLI's.
		out.Events = slices.DeleteFunc(out.Events, func(e task.Event) bool {
			return e.Kind == task.EventFailure && e.Failure.Reason == task.Protocol
		})
	}
	return j.observe(out)
}

// observe shows the events to the validator, and keeps those worth showing to the user.
func (j *judge) observe(out Output) Output {
	shown := out.Events[:0]
	for _, event := range out.Events {
		if j.validator.observe(event) {
			shown = append(shown, event)
		}
	}
	out.Events = shown
	j.validator.caveat = cmp.Or(j.validator.caveat, out.Caveat)
	// Nothing good can come of a turn in the wrong conversation.
	out.Abort = out.Abort || j.validator.wrongConversation()
	return out
}
