package conformance_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/codex"
	"drover/agents/copilot"
	"drover/agents/gemini"
	"drover/convoy/task"
	"drover/tests/conformance"
)

func caseNamed(t *testing.T, adapter agents.Adapter, name string) conformance.Case {
	cases := casesOf(t, adapter)
	at := slices.IndexFunc(cases, func(c conformance.Case) bool { return c.Name == name })
	require.GreaterOrEqual(t, at, 0, "there is no case %s", name)
	return cases[at]
}

// replayed judges a case as the journal of a live turn.
func replayed(t *testing.T, adapter agents.Adapter, c conformance.Case) task.Verdict {
	conversation := judge(t, adapter, c).Conversation
	start, err := json.Marshal(agents.Start{Turn: agents.Turn{Worktree: "/worktree", ID: conversation, Resume: c.Resumed}})
	require.NoError(t, err)
	records := []task.Record{{Stream: task.StreamStart, Data: start}}
	for line := range bytes.Lines(c.Stdout) {
		records = append(records, task.Record{Stream: task.Stdout, Data: line})
	}
	for _, line := range c.Side {
		records = append(records, task.Record{Stream: task.StreamSide, Data: []byte(line)})
	}
	records = append(records, task.Record{Stream: task.StreamExit, Data: []byte(`{"code":0}`)})
	journal := func(yield func(task.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}
	verdict, err := agents.Replay(adapter, journal, func([]task.Event) {})
	require.NoError(t, err)
	return verdict
}

func TestWithoutItsEvidenceATurnIsNotReadyAndARecordingHasACaveat(t *testing.T) {
	for _, adapter := range []agents.Adapter{codex.Adapter{}, copilot.Adapter{}, gemini.Adapter{}} {
		t.Run(string(adapter.Info().ID), func(t *testing.T) {
			c := caseNamed(t, adapter, "whole-after-bad")
			whole := replayed(t, adapter, c)
			require.Equal(t, task.Ready, whole.State, whole.Detail)
			assert.Empty(t, whole.Caveat)
			assert.Empty(t, judge(t, adapter, c).Caveat)

			c.Side = nil
			c.Stdout = bytes.ReplaceAll(c.Stdout, []byte("_drover/reply"), []byte("_novelty"))
			assert.Equal(t, task.Protocol, replayed(t, adapter, c).Reason)
			recorded := judge(t, adapter, c)
			assert.Equal(t, task.Ready, recorded.State)
			assert.Equal(t, agents.RecordingCaveat, recorded.Caveat)
		})
	}
}

// `drover verify --side` may be given the file of a whole conversation.
func TestAnotherTurnsEvidenceDecidesNothing(t *testing.T) {
	for adapter, name := range map[agents.Adapter]string{codex.Adapter{}: "withheld", copilot.Adapter{}: "token-limit"} {
		t.Run(string(adapter.Info().ID), func(t *testing.T) {
			good, bad := caseNamed(t, adapter, "whole-after-bad"), caseNamed(t, adapter, name)
			goodSide, badSide := good.Side, bad.Side

			good.Side = slices.Concat(badSide, goodSide, badSide)
			assert.Equal(t, task.Ready, judge(t, adapter, good).State)
			bad.Side = slices.Concat(goodSide, badSide, goodSide)
			assert.Equal(t, bad.Reason, judge(t, adapter, bad).Reason)
			good.Side = badSide
			assert.Equal(t, task.Protocol, judge(t, adapter, good).Reason)
		})
	}
}

func TestEvidenceThatIsCutShortIsNotReady(t *testing.T) {
	for _, adapter := range []agents.Adapter{codex.Adapter{}, copilot.Adapter{}} {
		c := caseNamed(t, adapter, "whole-after-bad")
		c.Side = slices.Clone(c.Side)
		last := &c.Side[len(c.Side)-1]
		*last = (*last)[:len(*last)-1]
		assert.Equal(t, task.Protocol, replayed(t, adapter, c).Reason, adapter.Info().ID)
	}
}
