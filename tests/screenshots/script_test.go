//go:build desktop && linux

package screenshots

import (
	"fmt"
	"path/filepath"

	"github.com/google/uuid"

	"drover/tests/fakecli"
)

// claudeTurn adds tool calls and likely figures to a fake Claude Code's turn.
type claudeTurn struct{ *fakecli.Turn }

// begin starts a tool call with one argument, and returns its id.
func (t claudeTurn) begin(tool, argument, value string) string {
	id := uuid.NewString()
	t.Print(fmt.Sprintf(`{"type":"assistant","session_id":%q,"message":{"model":"sonnet","content":[{"type":"tool_use","id":%q,"name":%q,"input":{%q:%q}}]}}`,
		t.Conversation, id, tool, argument, value))
	return id
}

func (t claudeTurn) end(id, output string, failed bool) {
	t.Print(fmt.Sprintf(`{"type":"user","session_id":%q,"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":%q,"is_error":%t}]}}`,
		t.Conversation, id, output, failed))
}

func (t claudeTurn) touch(tool, file string) {
	t.end(t.begin(tool, "file_path", filepath.Join(t.Dir, file)), "Done.", false)
}

// finish ends the turn, with these denials as JSON.
func (t claudeTurn) finish(result string, tokens int, denials string) {
	t.Say(result)
	t.Print(fmt.Sprintf(`{"type":"result","subtype":"success","is_error":false,"session_id":%q,"result":%q,"num_turns":1,"permission_denials":[%s],"usage":{"input_tokens":%d,"output_tokens":%d},"total_cost_usd":%f}`,
		t.Conversation, result, denials, tokens, tokens/20, float64(tokens)/150_000))
	t.Exit(0)
}

// finishDenied ends the turn after a command that was not allowed.
func (t claudeTurn) finishDenied(command, result string, tokens int) {
	id := t.begin("Bash", "command", command)
	t.end(id, "This command requires approval", true)
	t.finish(result, tokens, fmt.Sprintf(`{"tool_name":"Bash","tool_use_id":%q,"tool_input":{"command":%q}}`, id, command))
}

// beginInAgy starts a tool call in a fake Antigravity's turn.
func beginInAgy(t *fakecli.Turn, step int, tool, argument, value string) {
	t.Print(fmt.Sprintf(`{"event":"step_update","step_update":{"conversation_id":%q,"step_index":%d,"state":"ACTIVE","step_type":"tool","tool_name":%q,"tool_info":{"parameters":{%q:%q}}}}`,
		t.Conversation, step, tool, argument, value))
}
