package tasks_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func meetOutage(turn *enginetest.Turn) api.Task {
	verdict := turn.Failed(task.AgentError)
	verdict.Outage = true
	return turn.End(verdict)
}

func TestAnOutageIsWaitedOutThroughARestart(t *testing.T) {
	f := enginetest.New(t)
	f.SetSlots(1)
	first := f.Start("First", enginetest.OnAutopilot)
	second := f.Start("Second", enginetest.OnAutopilot)
	turn := f.Turn(first)
	assert.Equal(t, task.Queued, meetOutage(turn).State, "it never shows as failed")
	assert.Contains(t, f.Held(second, task.HoldOutage), "claude is tried again at")

	f.Restart()
	assert.True(t, f.Queue.Status().Pending)
	f.Pass(time.Minute)
	again := f.Turn(first)
	assert.Equal(t, turn.Conversation, again.Resume)
	assert.Contains(t, again.Prompt, "finish it.\n\nFirst")
	assert.Equal(t, task.Ready, again.Finish("Done.").State)
	assert.Equal(t, []task.StepKind{task.StepWait}, f.Steps(first))
	assert.Equal(t, 1, f.Work(second, nil).Attempts)
}

func TestAnOutageIsNotWaitedOutWithoutAutopilot(t *testing.T) {
	f := enginetest.New(t)
	assert.Equal(t, task.AgentError, meetOutage(f.Turn(f.Start("Job"))).Reason)
	assert.Equal(t, task.Auth, f.Turn(f.Start("Job")).Fail(task.Auth).Reason)
	assert.Empty(t, f.Queue.Status().QuotaPauses)
}

// failSignIn leaves one task parked after a failed sign-in, and one queued behind it.
func failSignIn(f *enginetest.Fixture, options ...enginetest.Option) (failed, behind task.Ref) {
	f.SetSlots(1)
	options = append(options, enginetest.OnAutopilot)
	failed = f.Start("First", options...)
	behind = f.Start("Second", options...)
	assert.Equal(f.T, task.Auth, f.Turn(failed).Fail(task.Auth).Reason)
	assert.Contains(f.T, f.Held(behind, task.HoldSignIn), "sign in to claude")
	f.Pass(24 * time.Hour)
	assert.False(f.T, f.Queue.Status().Pending)
	assert.Contains(f.T, f.Show(failed).Advice, "resume the queue")
	return failed, behind
}

func TestTheTasksBehindAFailedSignInGoOnAfterOneStep(t *testing.T) {
	for name, signIn := range map[string]func(*enginetest.Fixture){
		"resume": func(f *enginetest.Fixture) { require.NoError(f.T, f.Tasks.ResumeQueue(f.Ctx)) },
		"a new sign-in": func(f *enginetest.Fixture) {
			f.Write(f.UserHome, enginetest.Files{".claude/.credentials.json": "{}"})
			// A file's own time may lag behind the clock.
			require.NoError(f.T, os.Chtimes(filepath.Join(f.UserHome, ".claude", ".credentials.json"), time.Now(), time.Now()))
		},
		"a good turn": func(f *enginetest.Fixture) { f.Settled(nil, enginetest.OnAutopilot) },
		"a fallback":  func(f *enginetest.Fixture) { require.NoError(f.T, setFallback(f, task.Login{Agent: "agy"})) },
	} {
		t.Run(name, func(t *testing.T) {
			f := enginetest.New(t)
			failed, behind := failSignIn(f)
			signIn(f)
			f.Pass(0)
			f.AnyTurn().Finish("Done.")
			f.AnyTurn().Finish("Done.")
			assert.Equal(t, task.Ready, f.Show(failed).State)
			assert.Equal(t, task.Ready, f.Show(behind).State)
		})
	}
}

func TestANewKeyEndsThePauseOfItsAccount(t *testing.T) {
	f := enginetest.New(t)
	f.OK(f.Roster.AddAccount(f.Ctx, api.NewAccount{Agent: "claude", Name: "work", Key: "sk-test-0123456789"}))
	failSignIn(f, func(r *api.NewTask) { r.Account = "work" })
	f.OK(f.Roster.SetAccountKey(f.Ctx, "claude", "work", api.AccountKey{Key: "sk-test-9876543210"}))
	f.Pass(0)
	assert.Equal(t, "sk-test-9876543210", f.AnyTurn().Env.Get("ANTHROPIC_API_KEY"))
}
