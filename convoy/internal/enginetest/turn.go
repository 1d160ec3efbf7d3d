package enginetest

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/internal/attempt"
	"drover/convoy/task"
)

// Turn is a turn that has been prepared, and whose agent the test plays.
type Turn struct {
	agents.Turn
	// Task is the record as the turn began.
	Task         task.Task
	Executable   string
	Conversation string

	fixture *Fixture
	info    agents.Info
	// ctx ends when the turn is stopped.
	ctx     context.Context
	verdict chan task.Verdict
	pass    *bridge.Pass
	revoke  func()
}

// execute hands a turn to the test, in place of the runner.
func (f *Fixture) execute(ctx context.Context, of attempt.Subject, job agents.Job) task.Verdict {
	turn := &Turn{
		Turn: job.Turn, Task: of.Task, Executable: job.Executable, Conversation: cmp.Or(job.Turn.Resume, job.Turn.ID),
		fixture: f, info: job.Adapter.Info(), ctx: ctx, verdict: make(chan task.Verdict, 1), revoke: func() {},
	}
	f.begun <- turn
	select {
	case verdict := <-turn.verdict:
		return verdict
	case <-ctx.Done():
		verdict := agents.Halted(agents.HaltOf(ctx))
		verdict.Conversation = turn.Conversation
		return verdict
	}
}

// Turn waits for the next turn of a task, or of its second opinion.
func (f *Fixture) Turn(ref task.Ref) *Turn {
	f.T.Helper()
	wanted := func(turn *Turn) bool { return !turn.Stopped() && (ref.ID == "" || turn.Task.ID == ref.ID) }
	for {
		if at := slices.IndexFunc(f.untaken, wanted); at >= 0 {
			turn := f.untaken[at]
			f.untaken = slices.Delete(f.untaken, at, at+1)
			return turn
		}
		select {
		case turn := <-f.begun:
			f.untaken = append(f.untaken, turn)
		case <-f.Ctx.Done():
			require.FailNow(f.T, "no turn began", "%+v", f.All())
		}
	}
}

// AnyTurn waits for the next turn of any task.
func (f *Fixture) AnyTurn() *Turn {
	f.T.Helper()
	return f.Turn(task.Ref{})
}

// Ref names the turn's task.
func (t *Turn) Ref() task.Ref { return t.Task.ID.Whole() }

// Stopped reports whether Drover has ended the turn.
func (t *Turn) Stopped() bool { return t.ctx.Err() != nil }

// Write writes a file in the turn's working folder.
func (t *Turn) Write(name, content string) { t.fixture.Write(t.Worktree, Files{name: content}) }

// Valid returns the verdict of a valid turn, which used 150 tokens and cost $0.02.
func (t *Turn) Valid(result string) task.Verdict {
	usage := task.Usage{Input: new(int64(120)), Output: new(int64(30)), CostUSD: new(0.02)}
	return task.Verdict{State: task.Ready, Conversation: t.Conversation, Result: result, Usage: usage}
}

// Failed returns the verdict of a turn that opened its conversation, and then failed.
func (t *Turn) Failed(reason task.Reason) task.Verdict {
	return task.Verdict{State: task.NeedsAttention, Reason: reason, Detail: "It failed.", Action: task.ActionContinue, Conversation: t.Conversation}
}

// Exit ends the turn with the validator's verdict, and does not wait.
func (t *Turn) Exit(verdict task.Verdict) {
	t.revoke()
	t.verdict <- verdict
}

// End is Exit that returns the task once this attempt has been judged. It may have a further one by then.
func (t *Turn) End(verdict task.Verdict) api.Task {
	t.fixture.T.Helper()
	t.Exit(verdict)
	return t.fixture.Await(t.Ref(), func(now api.Task) bool { return !now.State.Active() || now.Attempts > len(t.Task.Attempts) })
}

// Finish is End for a valid turn.
func (t *Turn) Finish(result string) api.Task {
	t.fixture.T.Helper()
	return t.End(t.Valid(result))
}

// Fail is End for a turn that failed.
func (t *Turn) Fail(reason task.Reason) api.Task {
	t.fixture.T.Helper()
	return t.End(t.Failed(reason))
}

// Pass returns the turn's pass for the bridge.
func (t *Turn) Pass() *bridge.Pass {
	if t.pass == nil {
		t.pass, t.revoke = t.fixture.Tools.OpenBridge(t.ctx, t.Task, t.info)
		t.fixture.T.Cleanup(t.revoke)
	}
	return t.pass
}

// Call calls a tool of the bridge with a JSON object.
func (t *Turn) Call(tool, arguments string) (json.RawMessage, error) {
	pass := t.Pass()
	client, err := bridge.NewClient(pass.URL, pass.Token)
	if err != nil {
		return nil, err
	}
	return client.Call(t.fixture.Ctx, tool, []byte(arguments))
}

// Result calls a tool that has to succeed, and returns its result.
func Result[T any](t *Turn, tool, arguments string) (result T) {
	t.fixture.T.Helper()
	data, err := t.Call(tool, arguments)
	require.NoError(t.fixture.T, err)
	require.NoError(t.fixture.T, json.Unmarshal(data, &result))
	return result
}
