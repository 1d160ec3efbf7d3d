package e2e_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/bridge"
	"drover/convoy/task"
	"drover/tests/fakecli"
)

type askResult struct{ Status, Answer, Next string }

// ask calls the tool as a turn's agent would, and does not wait.
func (d desk) ask(turn *fakecli.Turn, question string, choices ...string) (result askResult, err error) {
	client, err := bridge.NewClient(turn.Getenv(agents.BridgeURLVariable), turn.Getenv(agents.BridgeTokenVariable))
	require.NoError(d.T, err)
	data, err := json.Marshal(map[string]any{"question": question, "choices": choices, "wait_seconds": 0})
	require.NoError(d.T, err)
	if data, err = client.Call(d.Ctx, "ask", data); err == nil {
		require.NoError(d.T, json.Unmarshal(data, &result))
	}
	return result, err
}

func (d desk) mustAsk(turn *fakecli.Turn, question string, choices ...string) askResult {
	d.T.Helper()
	result, err := d.ask(turn, question, choices...)
	require.NoError(d.T, err)
	return result
}

// background starts a command, and returns what reads its stderr up to a line that holds some text.
func (d desk) background(cmd *exec.Cmd) (until func(string) string) {
	pipe, err := cmd.StderrPipe()
	require.NoError(d.T, err)
	require.NoError(d.T, cmd.Start())
	stderr := bufio.NewReader(pipe)
	return func(text string) (read string) {
		for !strings.Contains(read, text) {
			line, err := stderr.ReadString('\n')
			require.NoError(d.T, err, "%q never came after: %s", text, read)
			read += line
		}
		return read
	}
}

func (d desk) texts(id string, kind task.EventKind) (texts []string) {
	for _, event := range d.Events(task.ID(id)) {
		if event.Kind == kind {
			texts = append(texts, event.Text)
		}
	}
	return texts
}

func TestAnAnswerReachesTheTurnThatAsked(t *testing.T) {
	d := newDesk(t, "claude")
	d.DetectRaces()
	id, turn := d.begin()
	_, err := d.ask(turn, " \n")
	require.ErrorContains(t, err, "empty")
	d.Refused(d.Drover("answer", id, "Redis"), "no open question")

	const question = "Which store?\x1b[2J"
	for range 2 {
		assert.Equal(t, "pending", d.mustAsk(turn, question, "Redis", "SQLite").Status)
	}
	waiting := d.detail(id)
	assert.Equal(t, task.Waiting, waiting.State)
	require.Len(t, waiting.Questions, 1)
	assert.Equal(t, []string{"Redis", "SQLite"}, waiting.Questions[0].Choices)

	script := d.Command(d.Program, "wait", id)
	script.Stdout = io.Discard
	told := d.background(script)("drover answer " + id)
	assert.Contains(t, told, "| Which store?<ESC>[2J\n  1. Redis\n  2. SQLite\n")

	var answer strings.Builder
	shell := d.Command(d.Program, "bridge", "ask", question)
	shell.Env, shell.Stdout = turn.Env, &answer
	require.NoError(t, shell.Start())
	d.Refused(d.Drover("answer", id, " "), "empty")
	d.Refused(d.Pipe(strings.Repeat("a", task.MaxAnswer+1), "answer", id, "-"), "64 KiB")
	assert.Equal(t, task.Running, d.Task("answer", id, "2").State)
	d.Refused(d.Drover("answer", id, "--question", "1", "Redis"), "answered already")
	require.NoError(t, shell.Wait())
	assert.Equal(t, "SQLite\n", answer.String())

	turn.Finish("Done.")
	assert.Equal(t, 1, d.settled(id, task.Ready, "").Attempts)
	require.NoError(t, script.Wait())
	assert.Len(t, d.texts(id, task.EventQuestion), 1)
	assert.Equal(t, []string{"SQLite"}, d.texts(id, task.EventAnswer))
}

func TestTheNextTurnFindsAnAnswerThatCameLate(t *testing.T) {
	d := newDesk(t, "claude")
	id, turn := d.begin()
	d.mustAsk(turn, "Which port?")
	d.mustAsk(turn, "Which host?")
	turn.Finish("I am waiting.")
	d.settled(id, task.NeedsAttention, task.Unanswered)
	assert.Contains(t, d.Must("show", id), "drover answer "+id+" --question 2")

	d.Must("answer", id, "--question", "1", "8080")
	d.Must("answer", id, "- the other one")
	second := d.cli.Turn()
	assert.Contains(t, second.Prompt, "My answer: - the other one")
	assert.Equal(t, askResult{Status: "answered", Answer: "8080"}, d.mustAsk(second, "Which port?"))
}

func TestWaitingDoesNotCountTowardsTheTimeLimit(t *testing.T) {
	d := newDesk(t, "claude")
	d.Client()
	const limit = 5 * time.Second
	id, turn := d.begin("--timeout", limit.String())
	d.mustAsk(turn, "Shall I?")

	// The time limit would pass here if it ran.
	time.Sleep(limit)
	assert.Equal(t, task.Waiting, d.detail(id).State)
	d.Must("answer", id, "Yes")
	d.settled(id, task.NeedsAttention, task.Timeout)
}
