package claude

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/task"
)

func decode(lines ...string) agents.Output {
	var out agents.Output
	d := Adapter{}.NewDecoder(agents.Turn{}).(*decoder)
	for _, line := range lines {
		d.system([]byte(line), &out)
	}
	return out
}

func TestASlowCommandAndAGoodHookAddNothingToTheConversation(t *testing.T) {
	out := decode(
		`{"type":"system","subtype":"hook_started","hook_name":"SessionStart:startup"}`,
		`{"type":"system","subtype":"hook_response","hook_name":"SessionStart:startup","outcome":"success","stderr":"ready"}`,
		`{"type":"system","subtype":"task_started","task_id":"b1"}`,
		`{"type":"system","subtype":"task_updated","task_id":"b1","patch":{"status":"completed"}}`,
		`{"type":"system","subtype":"task_notification","task_id":"b1"}`,
	)
	assert.Empty(t, out.Events)
}

func TestAFailedHookIsNamed(t *testing.T) {
	out := decode(`{"type":"system","subtype":"hook_response","hook_name":"SessionStart:startup","outcome":"error","stderr":"no such file\n"}`)
	assert.Equal(t, []task.Event{{Kind: task.EventNotice, Text: "The hook SessionStart:startup failed. no such file"}}, out.Events)
}

func TestOnlyASandboxedTerminalSkipsTheAdviceToUseASandbox(t *testing.T) {
	for _, mode := range task.Modes() {
		args := Adapter{}.Interactive(agents.Turn{Options: task.Options{Mode: mode}}).Args
		skips := slices.Contains(args, `{"sandbox":{"enabled":false},"skipDangerousModePermissionPrompt":true}`)
		assert.Equal(t, mode == task.ModeFull, skips, mode)
	}
}

func TestTheProxysSettingsKeepThoseOfTheMode(t *testing.T) {
	args := keepSandboxProxy(proc.Env{"HTTPS_PROXY=http://127.0.0.1:1"})
	require.Len(t, args, 2)
	assert.Contains(t, args[1], `"sandbox":{"enabled":false}`)
	assert.Contains(t, args[1], `"HTTPS_PROXY":"http://127.0.0.1:1"`)
}
