package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
)

// request has a fake Claude Code ask to run a command.
func request(turn *fakecli.Turn, key, command string) {
	quoted, _ := json.Marshal(command)
	turn.Print(fmt.Sprintf(`{"type":"control_request","request_id":%[1]q,"request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":%[2]s},"tool_use_id":%[1]q}}`, key, quoted))
}

// verdictOn returns the next reply that the fake is sent, as "KEY allow" or "KEY deny".
func (d desk) verdictOn(turn *fakecli.Turn) string {
	var sent struct {
		Response struct {
			Key      string `json:"request_id"`
			Response struct{ Behavior string }
		}
	}
	require.NoError(d.T, json.Unmarshal(turn.ReadLine(), &sent))
	return sent.Response.Key + " " + sent.Response.Response.Behavior
}

// finishDenied ends the turn well, listing a denial as the real program does.
func finishDenied(turn *fakecli.Turn, key string) {
	turn.Print(fmt.Sprintf(`{"type":"result","subtype":"success","is_error":false,"session_id":%q,"result":"Done without it.","num_turns":1,`+
		`"permission_denials":[{"tool_name":"Bash","tool_use_id":%q,"tool_input":{"command":"make"}}]}`, turn.Conversation, key))
	turn.Exit(0)
}

func (d desk) awaitRequests(id string, count int) api.Task {
	return d.Await(task.ID(id), func(t api.Task) bool { return len(t.Requests) == count })
}

func TestTheUserDecidesEachRequest(t *testing.T) {
	d := newDesk(t, "claude")
	d.DetectRaces()
	d.Must("permissions", "--unattended-wait", "1h")
	id, turn := d.begin()
	sly := "echo " + strings.Repeat("x", 3000) + "\r\x1b[2K\u202e\nrm a.txt"
	for i, command := range []string{"make", "make", "ls", sly} {
		request(turn, fmt.Sprint("r", i+1), command)
	}
	waiting := d.awaitRequests(id, 4)
	assert.Equal(t, task.Waiting, waiting.State)
	assert.Equal(t, sly, waiting.Requests[3].Target)
	assert.Contains(t, d.Must("show", id), "| echo "+strings.Repeat("x", 3000)+"⟨CR⟩⟨U+001B⟩[2K⟨U+202E⟩⟨LF⟩\n  | rm a.txt\n")

	d.Refused(d.Drover("allow", id), "4 permission requests")
	assert.Equal(t, task.Waiting, d.Task("deny", id, "4").State)
	assert.Equal(t, "r4 deny", d.verdictOn(turn))
	d.Refused(d.Drover("allow", id, "4"), "decided already")
	d.Must("allow", id, "1", "--for-task")
	assert.Equal(t, []string{"r1 allow", "r2 allow"}, []string{d.verdictOn(turn), d.verdictOn(turn)})
	assert.Equal(t, task.Running, d.Task("answer", id, "Allow").State)
	assert.Equal(t, "r3 allow", d.verdictOn(turn))

	request(turn, "r5", "ls")
	d.awaitRequests(id, 1)
	d.Must("allow", id)
	assert.Equal(t, "r5 allow", d.verdictOn(turn))
	finishDenied(turn, "r4")
	d.settled(id, task.Ready, "")
	recording := d.Must("log", "--raw", id)
	verified := d.Pipe(recording, "verify", "--agent", "claude", "-")
	assert.Equal(t, 3, verified.Code, verified.Stderr)
	assert.Contains(t, verified.Stdout, "permission_denied")
	journal := d.Must("log", "--journal", id)
	verified = d.Pipe(strings.ReplaceAll(journal, "\n", "\r\n"), "verify", "--agent", "claude", "-")
	assert.Zero(t, verified.Code, "the journal shows that the user chose to refuse: %s", verified.Stdout)
	d.Refused(d.Pipe(journal, "verify", "--agent", "claude", "--exit-code", "1", "-"), "holds the whole turn")
	d.Refused(d.Pipe(journal+"nonsense\n", "verify", "--agent", "claude", "-"), "is damaged")

	turn = d.proceed(id)
	request(turn, "r6", "make")
	assert.Equal(t, "r6 allow", d.verdictOn(turn), "the grant lasts for the task")
	d.Must("permissions", "--revoke", id)
	request(turn, "r7", "make")
	d.awaitRequests(id, 1)
	stopped := d.Task("stop", id)
	assert.Equal(t, task.Stopped, stopped.State)
	assert.Equal(t, task.PetitionUnanswered, stopped.Requests[0].Status)
}

func TestARequestThatNobodyAnswersIsDenied(t *testing.T) {
	d := newDesk(t, "claude")
	d.Refused(d.Drover("permissions", "--wait", "-1s"), "0 to 24 hours")
	d.Must("permissions", "--unattended-wait", "10ms")
	id, turn := d.begin()
	request(turn, "r1", "make")
	assert.Equal(t, "r1 deny", d.verdictOn(turn))
	d.Refused(d.Drover("allow", id, "1"), "no answer came in time")
	request(turn, "r2", "make install")
	assert.Equal(t, "r2 deny", d.verdictOn(turn))
	finishDenied(turn, "r1")
	assert.Equal(t, task.ActionAllow, d.settled(id, task.NeedsAttention, task.PermissionDenied).Action)

	assert.Equal(t, 2, d.Task("allow", id, "1").Attempts)
	d.Refused(d.Drover("allow", id, "1"), "decided already")
	turn = d.cli.Turn()
	request(turn, "r3", "make")
	assert.Equal(t, "r3 allow", d.verdictOn(turn))
	request(turn, "r4", "make install")
	assert.Equal(t, "r4 deny", d.verdictOn(turn))
	turn.Finish("Done, and the CLI lists no denial.")
	d.settled(id, task.NeedsAttention, task.PermissionDenied)

	window, err := d.Client().Attend(d.Ctx)
	require.NoError(t, err)
	defer window.Close()
	turn = d.proceed(id)
	request(turn, "r5", "make")
	asked := d.awaitRequests(id, 1).Requests[0]
	assert.Equal(t, 10*time.Minute, asked.Deadline.Sub(asked.Asked), "the grant is over, and somebody is there")
}

func TestWhatWasAskedOutlivesAKilledEngine(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	d.Must("permissions", "--unattended-wait", "1h")
	id, turn := d.begin()
	request(turn, "r1", "rm a.txt")
	request(turn, "r2", "make")
	d.awaitRequests(id, 2)
	d.Must("deny", id, "1")
	d.mustAsk(turn, "Which port?")
	d.CrashAll(engine)

	interrupted := d.settled(id, task.NeedsAttention, task.Interrupted)
	turn.AwaitEnd()
	require.Len(t, interrupted.Requests, 1)
	assert.Equal(t, "make", interrupted.Requests[0].Target)
	log := d.Must("log", id)
	assert.Contains(t, log, "You denied: Bash rm a.txt")
	assert.Contains(t, log, "| Which port?")

	d.Must("answer", id, "8080")
	again := d.cli.Turn()
	assert.Equal(t, turn.Conversation, again.Flag("--resume"))
	assert.Equal(t, 1, strings.Count(again.Prompt, "My answer: 8080"))
	again.Finish("Done.")
	assert.Empty(t, d.settled(id, task.Ready, "").Asking)
}
