package agents

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

// asker speaks "ask KEY", "deny KEY" and "done", and is sent the key of each decision.
type asker struct{ Adapter }

func (asker) Info() Info              { return Info{Name: "Asker"} }
func (asker) NewDecoder(Turn) Decoder { return asker{} }
func (asker) Start(*Output)           {}
func (asker) End(*Output)             {}

func (asker) Decide(d task.Decision, out *Output) { out.Input = append(out.Input, []byte(d.Key)) }

func (asker) Line(_ task.Stream, line []byte, out *Output) {
	switch verb, key, _ := strings.Cut(string(line), " "); verb {
	case "ask":
		out.Ask(key, task.Request{Permission: "Bash"})
	case "deny":
		out.Deny(key, task.Denial{Permission: "Bash"})
	default:
		out.Emit(task.Event{Kind: task.EventConversation, Text: "c1"})
		out.Emit(task.Event{Kind: task.EventFinal, Text: "Done."})
	}
}

func TestOnlyTheUsersOwnDenialsDoNotCountAndAReplayAgrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var journal []task.Record
		note := func(stream task.Stream, value any) []byte {
			data, err := json.Marshal(value)
			require.NoError(t, err)
			journal = append(journal, task.Record{Stream: stream, Data: data})
			return data
		}
		note(task.StreamStart, Start{})
		live := newJudge(asker{}, Turn{})
		live.start()
		line := func(text string) {
			journal = append(journal, task.Record{Stream: task.Stdout, Data: []byte(text)})
			live.line(task.Stdout, []byte(text))
		}
		open, declined, counts := map[string]bool{}, map[string]bool{}, false
		for range rapid.IntRange(0, 8).Draw(t, "steps") {
			key := rapid.SampledFrom([]string{"a", "b", "own"}).Draw(t, "key")
			switch step := rapid.SampledFrom([]string{"ask", "deny", "decide", "decide"}).Draw(t, "step"); {
			case step == "ask" && key == "own":
				live.inject(task.StreamAsk, note(task.StreamAsk, task.Event{Key: key, Request: &task.Request{}}))
				open[key], declined[key] = true, false
			case step == "ask":
				line("ask " + key)
				open[key], declined[key] = true, false
			case step == "deny":
				line("deny " + key)
				counts = counts || !declined[key]
				delete(open, key)
			default:
				d := rapid.SampledFrom([]task.Decision{{Allow: true, By: task.ByUser}, {Allow: true, By: task.ByGrant}, {By: task.ByUser}, {By: task.ByProject}, {By: task.ByNobody}}).Draw(t, "decision")
				d.Key = key
				out, taken := live.inject(task.StreamDecision, note(task.StreamDecision, d))
				require.Equal(t, open[key], taken)
				require.Equal(t, taken && key != "own", len(out.Input) == 1, "the CLI hears once of its own requests, and of no others")
				if delete(open, key); taken && !d.Allow {
					declined[key], counts = d.By != task.ByNobody, counts || d.By == task.ByNobody
				}
			}
		}
		live.inject(task.StreamShown, note(task.StreamShown, task.Event{Kind: task.EventFinal, Text: "Decides nothing."}))
		line("done")
		note(task.StreamExit, Exit{})
		_, verdict := live.end(Exit{})
		require.Equal(t, !counts && len(open) == 0, verdict.State == task.Ready, verdict.Detail)

		replayed, err := Replay(asker{}, func(yield func(task.Record, error) bool) {
			for _, record := range journal {
				if !yield(record, nil) {
					return
				}
			}
		}, func([]task.Event) {})
		require.NoError(t, err)
		require.Equal(t, verdict, replayed)
	})
}

func TestATimeLimitRunsOnlyWhenTheLastHoldIsReleased(t *testing.T) {
	limit := newTimeLimit(time.Hour)
	first, second := limit.hold(), limit.hold()
	first()
	first()
	assert.False(t, limit.timer.Stop())
	second()
	assert.True(t, limit.timer.Stop())
}
