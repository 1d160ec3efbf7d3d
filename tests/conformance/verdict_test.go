package conformance_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/registry"
	"drover/convoy/task"
	"drover/tests/conformance"
)

// eachAdapter runs a rule for every CLI in the registry, and for a custom agent.
func eachAdapter(t *testing.T, rule func(t *testing.T, adapter agents.Adapter)) {
	for _, adapter := range append(registry.All(), custom) {
		if info := adapter.Info(); !info.Scripted {
			t.Run(string(info.ID), func(t *testing.T) { rule(t, adapter) })
		}
	}
}

// casesOf returns an agent's cases, and those under $DROVER_RECORDINGS, which
// has the layout of testdata.
func casesOf(t *testing.T, adapter agents.Adapter) []conformance.Case {
	id := adapter.Info().ID
	if loadedCases[id] == nil {
		loadedCases[id] = loadCases(t, adapter)
	}
	return loadedCases[id]
}

var loadedCases = map[task.AgentID][]conformance.Case{}

func loadCases(t *testing.T, adapter agents.Adapter) []conformance.Case {
	id := string(adapter.Info().ID)
	cases, err := conformance.Load(filepath.Join("testdata", id))
	require.NoError(t, err)
	if outside := os.Getenv("DROVER_RECORDINGS"); outside != "" && !adapter.Info().AnyProgram {
		more, err := conformance.Load(filepath.Join(outside, id))
		require.NoError(t, err)
		require.NotEmpty(t, more, "DROVER_RECORDINGS has no cases of this agent")
		for _, c := range more {
			c.Name = "outside/" + c.Name
			cases = append(cases, c)
		}
	}
	return cases
}

func eachTurn(t *testing.T, rule func(t *testing.T, adapter agents.Adapter, c conformance.Case)) {
	eachAdapter(t, func(t *testing.T, adapter agents.Adapter) {
		for _, c := range casesOf(t, adapter) {
			if c.Kind != "receipt" {
				t.Run(c.Name, func(t *testing.T) { rule(t, adapter, c) })
			}
		}
	})
}

func judge(t require.TestingT, adapter agents.Adapter, c conformance.Case) task.Verdict {
	verdict, err := c.Judge(adapter)
	require.NoError(t, err)
	return verdict
}

func TestEveryRecordingGetsItsVerdict(t *testing.T) {
	eachTurn(t, func(t *testing.T, adapter agents.Adapter, c conformance.Case) {
		verdict := judge(t, adapter, c)
		require.Equal(t, c.Expect, verdict.State, verdict.Detail)
		if c.Reason != "" {
			assert.Equal(t, c.Reason, verdict.Reason, verdict.Detail)
		}
		if c.Usage != nil {
			assert.Equal(t, *c.Usage, verdict.Usage)
		}
		unmet := slices.ContainsFunc(verdict.Evidence, func(c task.Condition) bool { return !c.Met })
		assert.Equal(t, verdict.State != task.Ready, unmet, "the evidence agrees with the verdict")
		if unmet {
			assert.NotEmpty(t, verdict.Detail)
			assert.NotEmpty(t, verdict.Advice)
			assert.NotEmpty(t, verdict.Action)
		}
	})
}

func TestEveryAgentHasTheBasicCases(t *testing.T) {
	eachAdapter(t, func(t *testing.T, adapter agents.Adapter) {
		var names []string
		for _, c := range casesOf(t, adapter) {
			names = append(names, c.Name)
		}
		assert.Subset(t, names, []string{"edit", "continue", "rejected-key", "spent-quota"})
	})
}

func TestLineEndingsAndBlankLinesChangeNothing(t *testing.T) {
	eachTurn(t, func(t *testing.T, adapter agents.Adapter, c conformance.Case) {
		clean := judge(t, adapter, c)
		c.Stdout = bytes.ReplaceAll(c.Stdout, []byte("\n"), []byte("\r\n \r\n"))
		assert.Equal(t, clean, judge(t, adapter, c))
	})
}
