package conformance_test

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/practice"
	"drover/convoy/task"
)

// skipsPermissions matches each CLI's way of saying that nothing needs leave.
var skipsPermissions = regexp.MustCompile(`(?i)yolo|dangerously|bypassPermissions|danger-full-access|--allow-all|ALLOW_ALL=|--auto\s|--approve\s|"never"`)

// neverAsk are the agents with no such flag: Pi asks nothing itself, and ACP leaves the answers to Drover.
var neverAsk = []task.AgentID{"pi", custom.ID}

// orders returns all that a CLI is told in a mode, as it plays a recorded turn.
func orders(t *testing.T, adapter agents.Adapter, turn agents.Turn) string {
	launch := adapter.Launch(turn)
	told := slices.Concat(launch.Args, launch.Env)
	for _, file := range launch.Files {
		told = append(told, string(file.Content))
	}
	var out agents.Output
	for _, c := range casesOf(t, adapter) {
		decoder := adapter.NewDecoder(turn)
		decoder.Start(&out)
		for line := range bytes.Lines(c.Stdout) {
			decoder.Line(task.Stdout, bytes.TrimSpace(line), &out)
		}
	}
	// Most lines are the same in every case, and searching them all is slow.
	slices.SortFunc(out.Input, bytes.Compare)
	sent := slices.CompactFunc(out.Input, bytes.Equal)
	return strings.Join(append(told, string(bytes.Join(sent, nil))), " ")
}

func TestOnlyTheFullModesSkipPermissions(t *testing.T) {
	eachAdapter(t, func(t *testing.T, adapter agents.Adapter) {
		info := adapter.Info()
		for _, mode := range info.Modes {
			turn := agents.Turn{Options: task.Options{Mode: mode}, Prompt: "Hello.", Worktree: "/worktree", Folder: "/turn", ID: "id", Asks: true}
			flag := skipsPermissions.FindString(orders(t, adapter, turn))
			assert.Equal(t, mode.SkipsPrompts() && !slices.Contains(neverAsk, info.ID), flag != "", "%s: %q", mode, flag)

			if terminal, opens := adapter.(agents.Interactive); opens && !mode.SkipsPrompts() {
				launch := terminal.Interactive(turn)
				assert.NotRegexp(t, skipsPermissions, strings.Join(slices.Concat(launch.Args, launch.Env), " ")+" ", "%s in a terminal", mode)
			}
		}
	})
}

func TestAnAgentKeepsTheTokenOutOfArgvAndSteersIfItSaysSo(t *testing.T) {
	const token = "unmistakable-token"
	eachAdapter(t, func(t *testing.T, adapter agents.Adapter) {
		info := adapter.Info()
		for _, mode := range info.Modes {
			turn := agents.Turn{Options: task.Options{Mode: mode}, Worktree: "/worktree", Folder: "/turn", ID: "id", Asks: true,
				Bridge: &agents.Bridge{URL: "http://127.0.0.1:1", Token: token, Tools: []string{"ask"}}}
			assert.NotContains(t, strings.Join(adapter.Launch(turn).Args, " "), token, mode)
			if turn.Live = info.Sessions; info.Steers {
				assert.Implements(t, (*agents.Steerer)(nil), adapter.NewDecoder(turn), mode)
			}
		}
	})
}

func TestThePracticeAgentKeepsToItsMode(t *testing.T) {
	for _, mode := range task.Modes() {
		var out agents.Output
		practice.Adapter{}.NewDecoder(agents.Turn{Options: task.Options{Mode: mode}, Prompt: "Note this.", ID: "id"}).Start(&out)
		var printed bytes.Buffer
		worktree := t.TempDir()
		require.NoError(t, practice.Run(bytes.NewReader(out.Input[0]), &printed, worktree, 0))
		verdict, err := agents.Verify(practice.Adapter{}, agents.Recording{Stdout: &printed})
		require.NoError(t, err)
		assert.Equal(t, task.Ready, verdict.State, mode)
		written, err := os.ReadDir(worktree)
		require.NoError(t, err)
		assert.Equal(t, mode.Restricted(), len(written) == 0, mode)
	}
}
