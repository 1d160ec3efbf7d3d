package harness

import (
	"bufio"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Drover runs the drover command.
func (w *World) Drover(args ...string) Result {
	w.T.Helper()
	return w.Pipe("", args...)
}

// Pipe runs the drover command with text on its stdin.
func (w *World) Pipe(stdin string, args ...string) Result {
	w.T.Helper()
	cmd := w.Command(w.shortCommandProgram(), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return w.Finish(cmd)
}

// shortCommandProgram returns the drover that [World.Pipe] runs. The race detector makes a start
// many times slower, so a command has it only if it may have to start the engine, which inherits it.
func (w *World) shortCommandProgram() string {
	if filepath.Dir(w.Program) == raceFolder() && isLocked(w.Data.LockFile()) {
		return Build(w.T, droverPackage)
	}
	return w.Program
}

// Must runs a drover command that has to succeed, and returns its stdout.
func (w *World) Must(args ...string) string {
	w.T.Helper()
	result := w.Drover(args...)
	require.Zero(w.T, result.Code, "drover %v: %s", args, result.Stderr)
	return result.Stdout
}

// Decode reads the one JSON value that a command printed.
func Decode[T any](w *World, result Result) T {
	w.T.Helper()
	var value T
	require.NoError(w.T, json.Unmarshal([]byte(result.Stdout), &value), "exit status %d: %s", result.Code, result.Stderr)
	return value
}

// Task runs a drover command with --json, and returns the task that it prints.
func (w *World) Task(command string, args ...string) api.Task {
	w.T.Helper()
	return Decode[api.Task](w, w.Drover(append([]string{command, "--json"}, args...)...))
}

// Start starts a task, and does not wait for it.
func (w *World) Start(agent task.AgentID, repo, prompt string, flags ...string) api.Task {
	w.T.Helper()
	args := append([]string{"run", "--detach", "--json", "--agent", string(agent), "--repo", repo, "-"}, flags...)
	return Decode[api.Task](w, w.Pipe(prompt, args...))
}

// Wait returns a task once it has settled.
func (w *World) Wait(id task.ID) api.Task {
	w.T.Helper()
	return w.Task("wait", string(id))
}

// Client connects to the engine, starting it if need be.
func (w *World) Client() *api.Client {
	w.T.Helper()
	client, err := api.Attach(w.Ctx, w.Data)
	if err != nil {
		w.Must("list")
		client, err = api.Attach(w.Ctx, w.Data)
	}
	require.NoError(w.T, err)
	w.T.Cleanup(client.Close)
	return client
}

// Await returns a task as soon as it meets a condition.
func (w *World) Await(id task.ID, met func(api.Task) bool) api.Task {
	w.T.Helper()
	client := w.Client()
	updates, err := client.Updates(w.Ctx)
	require.NoError(w.T, err)
	defer updates.Close()
	detail, err := client.Task(w.Ctx, id)
	require.NoError(w.T, err)
	current := detail.Task
	for !met(current) {
		update, err := updates.Next()
		require.NoError(w.T, err, "the task stayed %s: %s", current.State, current.Detail)
		if update.Task != nil && update.Task.ID == id {
			current = *update.Task
		}
	}
	return current
}

// Events returns a task's whole transcript.
func (w *World) Events(id task.ID) []task.Event {
	w.T.Helper()
	client := w.Client()
	var events []task.Event
	for page := (api.Page[task.Event]{More: true}); page.More; {
		var err error
		page, err = client.Transcript(w.Ctx, id, api.Range{At: page.End})
		require.NoError(w.T, err)
		events = append(events, page.Entries...)
	}
	return events
}

// Serve starts `drover serve`, and returns once it is listening.
func (w *World) Serve() *exec.Cmd {
	w.T.Helper()
	engine := w.Command(w.Program, "serve")
	// The world ends its engine politely, so that no agent is left behind.
	engine.Cancel = func() error { return nil }
	stderr, err := engine.StderrPipe()
	require.NoError(w.T, err)
	require.NoError(w.T, engine.Start())
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	require.Contains(w.T, line, " serves ")
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	return engine
}
