package conformance_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/agents"
	"drover/agents/claude"
	"drover/agents/codex"
	"drover/agents/copilot"
	"drover/convoy/task"
)

func keysOf(out agents.Output, kind task.EventKind) (keys []string) {
	for _, event := range out.Events {
		if event.Kind == kind {
			keys = append(keys, event.Key)
		}
	}
	return keys
}

// However steers and answers interleave, Claude Code is let go exactly when it has nothing left to read.
func TestClaudeIsReleasedAfterItsLastSteer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		decoder := claude.Adapter{}.NewDecoder(agents.Turn{Worktree: "/worktree", ID: "prompt"})
		var out agents.Output
		line := func(format string, args ...any) { decoder.Line(task.Stdout, fmt.Appendf(nil, format, args...), &out) }
		line(`{"type":"system","subtype":"init","session_id":"s"}`)
		var unread, read []string
		working, released := true, false
		for i, step := range rapid.SliceOfN(rapid.SampledFrom([]string{"steer", "read", "drop", "answer"}), 0, 12).Draw(t, "steps") {
			switch id := fmt.Sprint(i); {
			case step == "steer":
				require.Equal(t, !released, decoder.(agents.Steerer).Steer(task.Steer{ID: id, Text: "Same words"}, &out))
				if !released {
					unread = append(unread, id)
				}
			case step == "answer" && working:
				line(`{"type":"result","subtype":"success","is_error":false,"session_id":"s","permission_denials":[],"result":%q}`, id)
				working = false
			case step == "read" && len(unread) > 0:
				line(`{"type":"user","isReplay":true,"uuid":%q,"message":{"content":"Same words"}}`, unread[0])
				read, unread, working = append(read, unread[0]), unread[1:], true
			case step == "drop" && len(unread) > 0:
				line(`{"type":"command_lifecycle","state":"cancelled","command_uuid":%q}`, unread[0])
				unread = unread[1:]
			}
			released = !working && len(unread) == 0
			require.Equal(t, released, out.CloseInput)
		}
		assert.Equal(t, read, keysOf(out, task.EventDelivered))
		decoder.End(&out)
		assert.Equal(t, !working, keysOf(out, task.EventFinal) != nil, "a message that was read needs its answer")
	})
}

func TestASteerThatCodexRefusesSpoilsNothing(t *testing.T) {
	decoder := codex.Adapter{}.NewDecoder(agents.Turn{Worktree: "/worktree"})
	var out agents.Output
	line := func(text string) { decoder.Line(task.Stdout, []byte(text), &out) }
	steer := func(id string) bool {
		return decoder.(agents.Steerer).Steer(task.Steer{ID: id, Text: "Same words"}, &out)
	}
	require.True(t, steer("early"))
	assert.Empty(t, out.Input, "it waits for the turn")
	line(`{"id":"thread/start","result":{"thread":{"id":"t"}}}`)
	line(`{"method":"turn/started","params":{"threadId":"t","turn":{"id":"u"}}}`)
	assert.Contains(t, string(bytes.Join(out.Input, nil)), `"expectedTurnId":"u","clientUserMessageId":"early"`)
	line(`{"method":"item/completed","params":{"threadId":"t","item":{"type":"userMessage","clientId":"early"}}}`)
	line(`{"method":"item/completed","params":{"threadId":"t","item":{"type":"agentMessage","text":"Done."}}}`)
	require.True(t, steer("late"))
	line(`{"id":"turn/steer late","error":{"code":-32600,"message":"no active turn to steer"}}`)
	line(`{"method":"turn/completed","params":{"threadId":"t","turn":{"id":"u","status":"completed"}}}`)

	assert.False(t, steer("later"))
	assert.Equal(t, []string{"early"}, keysOf(out, task.EventDelivered))
	assert.Empty(t, keysOf(out, task.EventFailure))
	assert.Len(t, keysOf(out, task.EventFinal), 1)
}

func TestCopilotsHookAllowsOnlyWhatTheUserDid(t *testing.T) {
	saved := fstest.MapFS{"permissions-config.json": {Data: []byte(`{"locations":{"/worktree":{"tool_approvals":[{"kind":"commands","commandIdentifiers":["go test"]}]}}}`)}}
	asks := map[string]bool{
		"git status": false, "go test ./... 2>&1": false, `grep -r 'a; rm $(b)' .`: false, "cat a.txt 2>/dev/null": false,
		"go testify": true, "git branch -D main": true, "cat ../b.txt": true, "echo a > b": true, `echo "$(rm a)"`: true, "find . -delete": true,
	}
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(asks))), 1, 4).Draw(t, "commands")
		command := strings.Join(parts, rapid.SampledFrom([]string{";", " && ", " | ", "\n"}).Draw(t, "between"))
		input, err := json.Marshal(map[string]string{"command": command, "Command": "ls"})
		require.NoError(t, err)
		allow := rapid.Bool().Draw(t, "allow")
		var asked []string
		answer := copilot.HookEvent{Tool: "bash", Input: input}.Answer(agents.Turn{Worktree: "/worktree"}, func(string) fs.FS { return saved },
			func(r task.Request) (task.Decision, error) {
				asked = append(asked, r.Target)
				return task.Decision{Allow: allow}, nil
			})
		if !slices.ContainsFunc(parts, func(part string) bool { return asks[part] }) {
			assert.Empty(t, asked)
			assert.Zero(t, answer)
			return
		}
		assert.Equal(t, []string{command}, asked)
		assert.Equal(t, allow, answer.Behavior == "allow")
	})
}

func TestCodexsTerminalDoesNotKeepFullAccess(t *testing.T) {
	turn := agents.Turn{Options: task.Options{Mode: task.ModeDefault}, Resume: "thread"}
	assert.NotContains(t, codex.Adapter{}.Interactive(turn).Args, "--sandbox")
	turn.Earlier = []task.Mode{task.ModeFull}
	assert.Subset(t, codex.Adapter{}.Interactive(turn).Args, []string{"read-only", "on-request"})
}
