package convoys_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestSeveralTasksAndTheWaitForAllFromTheCommandLine(t *testing.T) {
	y := newYard(t, "shop")
	engine := y.Serve()
	start := func(name string) string {
		id := y.Start("claude", y.repos[0], name).ID
		turn := y.cli.Turn()
		turn.Write(name, "1\n")
		turn.Finish("Done.")
		return string(y.Wait(id).ID)
	}
	a := start("a")
	b := start("b")

	y.Refuses("too many arguments", "continue", a, "add", "more", "tests")
	continued := y.Drover("continue", "--detach", "--json", a, "0000ffff", b, "One message")
	assert.Equal(t, 2, continued.Code)
	assert.Contains(t, continued.Stderr, "1 of 3 tasks failed")
	last := y.Task("run", "--detach", "--agent", "claude", "--after", a[:6]+", "+b, "--after", a, "Last")
	assert.Equal(t, []task.ID{task.ID(a), task.ID(b)}, last.After.Tasks())

	late := y.Drover("wait", "--all", "--timeout", "50ms", "--json")
	assert.Equal(t, 1, late.Code)
	assert.Contains(t, late.Stdout, `"working": 3`)
	assert.Contains(t, late.Stderr, "the time is up")

	var summary bytes.Buffer
	waiter := y.Command(y.Program, "wait", "--all", "--project", "shop")
	waiter.Stdout = &summary
	require.NoError(t, waiter.Start())
	for range 2 {
		turn := y.cli.Turn()
		assert.Contains(t, turn.Prompt, "One message")
		turn.Finish("Done.")
	}
	turn := y.cli.Turn()
	y.Await(last.ID, func(t api.Task) bool { return t.State == task.Running })
	y.Crash(engine)
	turn.Finish("Done.")
	require.NoError(t, waiter.Wait())
	assert.Equal(t, "3 ready.\n", summary.String())

	assert.Contains(t, y.Drover("checks", "fix", a, b).Stderr, "2 of 2 tasks failed")
	y.Must("queue", "pause")
	y.Must("continue", "--detach", a, "Again")
	assert.Equal(t, 3, y.Drover("wait", "--all").Code)
}

func TestAWebhookFromTheCommandLine(t *testing.T) {
	y := newYard(t, "shop")
	y.Keyring()
	bodies := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- r.URL.Path + " " + string(body)
	}))
	defer receiver.Close()

	set := y.Pipe(receiver.URL+"/hidden-path\r\n", "project", "set", y.repos[0], "--webhook", "-", "--test-webhook")
	require.Zero(t, set.Code, set.Stderr)
	assert.Regexp(t, `^/hidden-path .*"event":"test"`, <-bodies)
	assert.Regexp(t, `Webhook +at 127.0.0.1, last told`, set.Stdout)
	assert.Empty(t, y.FilesWith("hidden-path"))

	y.Refused(y.Pipe("", "project", "set", y.repos[0], "--webhook", "-"), "no address of a webhook")
	assert.Nil(t, harness.Decode[api.ProjectDetail](y.World, y.Drover("project", "set", y.repos[0], "--json", "--webhook", "")).Webhook)
}
