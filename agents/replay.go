package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"drover/convoy/task"
)

// Recording is a turn that was captured outside Drover.
type Recording struct {
	Stdout io.Reader
	// Stderr and Side may be nil. Side is the file that a [SideReader] would read.
	Stderr, Side io.Reader
	ExitCode     int
	// Resumed is the conversation that the turn was asked to continue.
	Resumed string
}

// Verify judges a recording as if it were a live attempt.
func Verify(adapter Adapter, recording Recording) (task.Verdict, error) {
	judge := newJudge(adapter, Turn{Resume: recording.Resumed})
	judge.start()
	exit := Exit{Code: recording.ExitCode}
	var meter meter
	feed := func(stream task.Stream, r io.Reader) error {
		return readLines(r, func(line []byte) bool {
			exit.Halt = cmp.Or(exit.Halt, meter.admit(stream, line))
			if exit.Halt == "" {
				judge.line(stream, line)
			}
			return exit.Halt == ""
		})
	}
	err := feed(task.Stdout, recording.Stdout)
	if err != nil {
		return task.Verdict{}, err
	}
	if recording.Stderr != nil {
		err = feed(task.Stderr, recording.Stderr)
		if err != nil {
			return task.Verdict{}, err
		}
	}
	if recording.Side != nil {
		err = feed(task.StreamSide, recording.Side)
		if err != nil {
			return task.Verdict{}, err
		}
	}
	_, verdict := judge.end(exit)
	return verdict, nil
}

// Start is the first record of a journal.
type Start struct {
	Turn       Turn     `json:"turn"`
	Executable string   `json:"executable"`
	Args       []string `json:"args"`
	// Marker finds the turn's processes again after a crash; see proc.Sweep.
	Marker string `json:"marker"`
}

// ReadStart decodes the first record of a journal.
func ReadStart(record task.Record) (Start, error) {
	var start Start
	if record.Stream != task.StreamStart || json.Unmarshal(record.Data, &start) != nil {
		return start, fmt.Errorf("the journal opens with a %s record that describes no launch", record.Stream)
	}
	return start, nil
}

// Replay reproduces the events and the verdict of a journalled attempt. A
// journal with no exit record was interrupted.
func Replay(adapter Adapter, journal iter.Seq2[task.Record, error], show func([]task.Event)) (task.Verdict, error) {
	var judge *judge
	var at time.Time
	exit := Exit{Code: -1, Halt: HaltInterrupt}
	for record, err := range journal {
		if err != nil {
			return task.Verdict{}, err
		}
		at = record.At
		switch {
		case judge == nil:
			start, err := ReadStart(record)
			if err != nil {
				return task.Verdict{}, err
			}
			judge = newJudge(adapter, start.Turn)
			show(stamped(judge.start().Events, at))
		case record.Stream == task.StreamExit:
			// A clean exit leaves its halt out, and must not inherit the one above.
			exit = Exit{}
			if err := json.Unmarshal(record.Data, &exit); err != nil {
				return task.Verdict{}, fmt.Errorf("the journal's exit record is damaged: %w", err)
			}
		case slices.Contains([]task.Stream{task.StreamDecision, task.StreamSteer, task.StreamAsk, task.StreamShown}, record.Stream):
			out, _ := judge.inject(record.Stream, record.Data)
			show(stamped(out.Events, at))
		case record.Stream != task.StreamSent:
			show(stamped(judge.line(record.Stream, record.Data).Events, at))
		}
	}
	if judge == nil {
		return Halted(HaltInterrupt), nil
	}
	events, verdict := judge.end(exit)
	show(stamped(events, at))
	return verdict, nil
}

func stamped(events []task.Event, at time.Time) []task.Event {
	for i := range events {
		events[i].At = at
	}
	return events
}
