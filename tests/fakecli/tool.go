package fakecli

import (
	"encoding/json"
	"fmt"

	"drover/tests/fakecli/wire"

	"github.com/stretchr/testify/require"
)

// Bash runs a command in the agent's folder, and reports it as Claude Code's tool of that name does.
func (t *Turn) Bash(command string) {
	w := t.cli.world
	w.T.Helper()
	t.reportBash(command, func() wire.Ran {
		cmd := w.Command("sh", "-c", command)
		cmd.Dir = t.Dir
		result := w.Finish(cmd)
		return wire.Ran{Output: result.Stdout + result.Stderr, Failed: result.Code != 0}
	})
}

func (t *Turn) reportBash(command string, run func() wire.Ran) {
	w := t.cli.world
	w.T.Helper()
	t.steps++
	quoted, err := json.Marshal(command)
	require.NoError(w.T, err)
	t.Print(fmt.Sprintf(`{"type":"assistant","session_id":%q,"message":{"model":"fake","content":[{"type":"tool_use","id":"call-%d","name":"Bash","input":{"command":%s}}]}}`,
		t.Conversation, t.steps, quoted))
	result := run()
	quoted, err = json.Marshal(result.Output)
	require.NoError(w.T, err)
	t.Print(fmt.Sprintf(`{"type":"user","session_id":%q,"message":{"content":[{"type":"tool_result","tool_use_id":"call-%d","is_error":%t,"content":%s}]}}`,
		t.Conversation, t.steps, result.Failed, quoted))
}
