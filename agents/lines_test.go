package agents

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/agents/proc"
	"drover/convoy/task"
)

func TestLinesComeBackWholeHoweverTheyArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want, got []string
		for _, size := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 70, 64<<10 - 1, 64 << 10, 64<<10 + 1, 200 << 10}), 1, 5).Draw(t, "sizes") {
			want = append(want, strings.Repeat("x", size))
		}
		text := strings.Join(want, "\n") + rapid.SampledFrom([]string{"", "\n"}).Draw(t, "ending")
		require.NoError(t, readLines(iotest.HalfReader(strings.NewReader(text)), func(line []byte) bool {
			got = append(got, string(line))
			return true
		}))
		require.Equal(t, want, got)
	})
}

func TestAnEventMayBeExactlyAsLargeAsTheLimit(t *testing.T) {
	for size, want := range map[int]Halt{task.MaxEvent: "", task.MaxEvent + 1: HaltEventLimit} {
		var halts []Halt
		require.NoError(t, readLines(strings.NewReader(strings.Repeat("x", size)+"\n"), func(line []byte) bool {
			halts = append(halts, new(meter).admit(task.Stdout, line))
			return true
		}))
		assert.Equal(t, []Halt{want}, halts)
	}
}

func TestKeysAreMaskedButPlaceholdersAreNot(t *testing.T) {
	info := Info{Providers: []task.Provider{{KeyVariable: "REAL"}, {KeyVariable: "SHORT"}, {KeyVariable: "UNSET"}}}
	env, text := proc.Env{"REAL=sk-0123456789abcdef", "SHORT=ollama"}, []byte("sk-0123456789abcdef ollama")
	assert.Equal(t, "[key hidden] ollama", string(info.Secrets(env, false).Mask(text)))
	assert.Equal(t, "[key hidden] [key hidden]", string(info.Secrets(env, true).Mask(text)))
}

func TestBothStreamsCountTowardsTheLimitOnAllOutput(t *testing.T) {
	var m meter
	mebibyteLessItsLF := make([]byte, 1<<20-1)
	for i := range task.MaxOutput >> 20 {
		stream := []task.Stream{task.Stdout, task.Stderr}[i%2]
		require.Empty(t, m.admit(stream, mebibyteLessItsLF))
	}
	halt := m.admit(task.Stderr, nil)
	require.Equal(t, HaltOutputLimit, halt)

	verdict, _ := new(validator).explainHalt(Exit{Halt: halt})
	assert.Equal(t, task.OutputLimit, verdict.Reason)
	assert.Contains(t, verdict.Detail, "256 MiB")
}
