package agents

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// brittle is an asker that panics at one step.
type brittle struct {
	asker
	at string
}

func (b brittle) step(name string) {
	if b.at == name {
		panic("a bug in " + name)
	}
}

func (b brittle) NewDecoder(Turn) Decoder {
	b.step("new")
	return b
}

func (b brittle) Start(*Output)                 { b.step("start") }
func (b brittle) End(*Output)                   { b.step("end") }
func (b brittle) Decide(task.Decision, *Output) { b.step("decide") }

func (b brittle) Line(stream task.Stream, line []byte, out *Output) {
	b.step("line")
	if b.at == "event" {
		out.Emit(task.Event{Kind: task.EventUsage})
	}
	b.asker.Line(stream, line, out)
}

func TestADecodersPanicFailsItsTurnAndNothingElse(t *testing.T) {
	decision, err := json.Marshal(task.Decision{Key: "k", Allow: true, By: task.ByUser})
	require.NoError(t, err)
	journal := func(yield func(task.Record, error) bool) {
		yield(task.Record{Stream: task.StreamStart, Data: []byte("{}")}, nil)
		yield(task.Record{Stream: task.Stdout, Data: []byte("ask k")}, nil)
		yield(task.Record{Stream: task.StreamDecision, Data: decision}, nil)
		yield(task.Record{Stream: task.Stdout, Data: []byte("done")}, nil)
		yield(task.Record{Stream: task.StreamExit, Data: []byte(`{"code":0}`)}, nil)
	}
	verdict, err := Replay(brittle{}, journal, func([]task.Event) {})
	require.NoError(t, err)
	require.Equal(t, task.Ready, verdict.State)

	for _, step := range []string{"new", "start", "line", "event", "decide", "end"} {
		verdict, err := Replay(brittle{at: step}, journal, func([]task.Event) {})
		require.NoError(t, err)
		assert.Equal(t, task.Protocol, verdict.Reason, step)
		assert.Contains(t, verdict.Detail, "Drover failed while reading it", step)
	}

	live := newJudge(brittle{at: "line"}, Turn{})
	live.start()
	assert.True(t, live.line(task.Stdout, []byte("done")).Abort, "the CLI is ended at once")
}
