package conformance_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/agents"
	"drover/convoy/task"
	"drover/tests/conformance"
)

// dialect says, apart from any decoder, which lines of a CLI's output matter.
type dialect struct {
	// deciding matches the lines that a good turn cannot do without, or repeat.
	deciding *regexp.Regexp
	// unknown is a well-formed event of a type that no release has.
	unknown string
}

// dialects has an entry for every agent, from a file of its own.
var dialects = map[task.AgentID]dialect{}

// goodTurn is a case that is ready, in lines.
type goodTurn struct {
	conformance.Case
	dialect
	adapter agents.Adapter
	lines   [][]byte
	// decisive holds the indexes of the deciding lines.
	decisive []int
	// verdict is that of the undamaged turn.
	verdict task.Verdict
}

func goodTurnsOf(t *testing.T, adapter agents.Adapter) (turns []goodTurn) {
	require.Contains(t, dialects, adapter.Info().ID)
	for _, c := range casesOf(t, adapter) {
		if c.Kind == "receipt" || c.Expect != task.Ready {
			continue
		}
		g := goodTurn{Case: c, dialect: dialects[adapter.Info().ID], adapter: adapter, lines: slices.Collect(bytes.Lines(c.Stdout))}
		for i, line := range g.lines {
			if g.deciding.Match(line) {
				g.decisive = append(g.decisive, i)
			}
		}
		require.NotEmpty(t, g.decisive, c.Name)
		g.verdict = judge(t, adapter, c)
		turns = append(turns, g)
	}
	return turns
}

// goodTurns keeps the result of goodTurnsOf for each agent, since finding the deciding lines is slow.
var goodTurns = map[task.AgentID][]goodTurn{}

func eachAgentsGoodTurns(t *testing.T, rule func(t *testing.T, turns []goodTurn)) {
	eachAdapter(t, func(t *testing.T, adapter agents.Adapter) {
		id := adapter.Info().ID
		if goodTurns[id] == nil {
			goodTurns[id] = goodTurnsOf(t, adapter)
		}
		rule(t, goodTurns[id])
	})
}

func eachGoodTurn(t *testing.T, rule func(t *testing.T, g goodTurn)) {
	eachAgentsGoodTurns(t, func(t *testing.T, turns []goodTurn) {
		for _, g := range turns {
			t.Run(g.Name, func(t *testing.T) { rule(t, g) })
		}
	})
}

// anyGoodTurn searches each agent's turns for one that breaks a property.
func anyGoodTurn(t *testing.T, property func(t *rapid.T, g goodTurn)) {
	eachAgentsGoodTurns(t, func(t *testing.T, turns []goodTurn) {
		rapid.Check(t, func(t *rapid.T) {
			g := turns[rapid.IntRange(0, len(turns)-1).Draw(t, "turn")]
			t.Log("the turn is", g.Name)
			property(t, g)
		})
	})
}

// with judges the turn with line i replaced by others.
func (g goodTurn) with(t require.TestingT, i int, others ...[]byte) task.Verdict {
	g.Stdout = bytes.Join(slices.Concat(g.lines[:i], others, g.lines[i+1:]), nil)
	return judge(t, g.adapter, g.Case)
}

// neededSize is the size of the output up to the end of its last deciding event.
func (g goodTurn) neededSize() int {
	last := g.decisive[len(g.decisive)-1]
	return len(bytes.Join(g.lines[:last], nil)) + len(bytes.TrimSpace(g.lines[last]))
}

func (g goodTurn) requireNotReadyIfCut(t require.TestingT, size int) {
	g.Stdout = g.Stdout[:size]
	require.NotEqual(t, task.Ready, judge(t, g.adapter, g.Case).State, "cut to %d bytes", size)
}

func TestNoTruncationBetweenLinesIsReady(t *testing.T) {
	eachGoodTurn(t, func(t *testing.T, g goodTurn) {
		size := 0
		for _, line := range g.lines[:g.decisive[len(g.decisive)-1]] {
			size += len(line)
			g.requireNotReadyIfCut(t, size)
		}
	})
}

func TestNoTurnIsReadyWithoutItsLastByte(t *testing.T) {
	eachGoodTurn(t, func(t *testing.T, g goodTurn) { g.requireNotReadyIfCut(t, g.neededSize()-1) })
}

func TestNoTruncationIsReady(t *testing.T) {
	anyGoodTurn(t, func(t *rapid.T, g goodTurn) {
		g.requireNotReadyIfCut(t, rapid.IntRange(0, g.neededSize()-1).Draw(t, "size"))
	})
}

func TestNoDroppedOrDoubledDecidingEventIsReady(t *testing.T) {
	eachGoodTurn(t, func(t *testing.T, g goodTurn) {
		for _, i := range g.decisive {
			assert.NotEqual(t, task.Ready, g.with(t, i).State, "without %.200s", g.lines[i])
			assert.NotEqual(t, task.Ready, g.with(t, i, g.lines[i], g.lines[i]).State, "with two of %.200s", g.lines[i])
		}
	})
}

// corruptions returns a line cut short, split in two, and holding each of two bytes that JSON never does.
func corruptions(line []byte, at int) [][]byte {
	return [][]byte{
		line[:at], slices.Concat(line[:at], []byte("\n"), line[at:]),
		slices.Concat(line[:at], []byte{0}, line[at+1:]), slices.Concat(line[:at], []byte{0xff}, line[at+1:]),
	}
}

func TestEveryDecidingEventMustBeSound(t *testing.T) {
	eachGoodTurn(t, func(t *testing.T, g goodTurn) {
		for _, i := range g.decisive {
			line := bytes.TrimSpace(g.lines[i])
			kinds := corruptions(line, len(line)/2)
			damaged := kinds[i%len(kinds)]
			assert.NotEqual(t, task.Ready, g.with(t, i, damaged, []byte("\n")).State, "with %.200q", damaged)
		}
	})
}

func TestNoCorruptedDecidingEventIsReady(t *testing.T) {
	anyGoodTurn(t, func(t *rapid.T, g goodTurn) {
		i := rapid.SampledFrom(g.decisive).Draw(t, "line")
		line := bytes.TrimSpace(g.lines[i])
		at := rapid.IntRange(1, len(line)-1).Draw(t, "byte")
		damaged := rapid.SampledFrom(corruptions(line, at)).Draw(t, "damaged")
		require.NotEqual(t, task.Ready, g.with(t, i, damaged, []byte("\n")).State)
	})
}

func TestAnotherConversationIsNotReady(t *testing.T) {
	eachGoodTurn(t, func(t *testing.T, g goodTurn) {
		const other = "0f0f0f0f-0000-4000-8000-000000000000"
		id := []byte(g.verdict.Conversation)
		naming := slices.DeleteFunc(slices.Clone(g.decisive), func(i int) bool { return !bytes.Contains(g.lines[i], id) })
		if len(naming) > 1 {
			for _, i := range naming {
				assert.NotEqual(t, task.Ready, g.with(t, i, bytes.ReplaceAll(g.lines[i], id, []byte(other))).State, "changed in %.200s", g.lines[i])
			}
		}
		g.Resumed = other
		verdict := judge(t, g.adapter, g.Case)
		assert.Equal(t, task.NeedsAttention, verdict.State)
		assert.Equal(t, task.ActionNewConversation, verdict.Action)
	})
}

func TestAFailingExitIsNotReady(t *testing.T) {
	eachGoodTurn(t, func(t *testing.T, g goodTurn) {
		for _, g.ExitCode = range []int{1, 143, -1} {
			assert.Equal(t, task.ExitStatus, judge(t, g.adapter, g.Case).Reason)
		}
	})
}

func TestUnknownEventsDecideNothing(t *testing.T) {
	eachGoodTurn(t, func(t *testing.T, g goodTurn) {
		unknown := []byte(g.unknown + "\n")
		g.Stdout = slices.Concat(unknown, bytes.Join(g.lines, unknown))
		require.Equal(t, g.verdict, judge(t, g.adapter, g.Case))
	})
}

// TestOddValuesNeverPanic swaps values for others of the wrong type, which keeps every line JSON.
func TestOddValuesNeverPanic(t *testing.T) {
	value := regexp.MustCompile(`":("[^"\\]*"|\d+|true|false|null|\[\]|\{\})`)
	anyGoodTurn(t, func(t *rapid.T, g goodTurn) {
		i := rapid.IntRange(0, len(g.lines)-1).Draw(t, "line")
		spans := value.FindAllSubmatchIndex(g.lines[i], -1)
		if len(spans) == 0 {
			t.Skip("no plain value")
		}
		span := rapid.SampledFrom(spans).Draw(t, "value")
		odd := rapid.SampledFrom([]string{`null`, `""`, `[]`, `[null]`, `{}`, `-1`, `1e400`, `true`}).Draw(t, "odd")
		verdict := g.with(t, i, slices.Concat(g.lines[i][:span[2]], []byte(odd), g.lines[i][span[3]:]))
		require.Contains(t, []task.State{task.Ready, task.NeedsAttention}, verdict.State)
		// A decoder's panic is caught, so only the verdict tells of it.
		require.NotContains(t, fmt.Sprint(verdict), "Drover failed while reading it")
	})
}
