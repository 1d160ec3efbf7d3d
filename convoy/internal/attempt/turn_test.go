package attempt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

type files = enginetest.Files

func checksRun(f *enginetest.Fixture, ref task.Ref) []task.Check {
	commands, err := f.Checks.Commands(f.Ctx, ref, true)
	require.NoError(f.T, err)
	return commands.Checks
}

func TestAnInvalidTurnKeepsItsWorkAndNoCheckMakesUpForIt(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go", enginetest.Checked("true"))
	turn := f.Turn(ref)
	turn.Write("a.txt", "partial\n")
	assert.Equal(t, task.PermissionDenied, turn.Fail(task.PermissionDenied).Reason)
	assert.Equal(t, "partial", f.Git(f.Repo, "show", f.Show(ref).History[0].Checkpoints[0]+":a.txt"))
	assert.Empty(t, checksRun(f, ref))

	f.OK(f.Checks.RunChecks(f.Ctx, ref))
	checked := f.Wait(ref)
	assert.Equal(t, task.StandingPassed, checked.Checks)
	assert.Equal(t, task.PermissionDenied, checked.Reason)
}

func TestAValidTurnThatChangedNothingSaysSo(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go")
	first := f.Work(ref, files{"a.txt": "new\n"})
	assert.False(t, first.Unchanged)
	assert.Equal(t, task.StandingNone, first.Checks)

	f.Write(first.Worktree, files{"b.txt": "by hand\n"})
	f.Continue(ref)
	second := f.Turn(ref).Finish("I rewrote everything.")
	assert.True(t, second.Unchanged, "an edit by hand is not the agent's")
	assert.Contains(t, second.Detail, "changed no file")
	assert.False(t, second.Edited)
}

func TestAFailedCheckIsSentBackAsOftenAsTheTaskAllows(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Checks: []string{"cat a.txt; grep -q right a.txt"}, CheckRetries: 5})
	ref := f.Start("Go", func(r *api.NewTask) { r.CheckRetries = new(1) })
	retrying := f.Work(ref, files{"a.txt": "one\n"})
	assert.True(t, retrying.State.Active(), "nobody who waits sees this failure as the end")

	turn := f.Turn(ref)
	assert.Contains(t, turn.Prompt, "\none\n")
	assert.Equal(t, retrying.Conversation, turn.Resume)
	failed := turn.Finish("All checks passed.")
	assert.Equal(t, task.CheckFailed, failed.Reason)
	assert.Equal(t, 2, failed.Attempts)
}

func TestFollowUpsAreSentInOrderAndOnlyAfterAGoodTurn(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Begin")
	first := f.Turn(ref)
	for _, text := range []string{"Add tests", "And docs"} {
		sent, err := f.Tasks.Send(f.Ctx, ref, text)
		require.NoError(t, err)
		assert.Equal(t, task.Pending, sent.Receipt.Status)
	}
	first.Finish("Done.")

	second := f.Turn(ref)
	assert.Equal(t, "Add tests", second.Prompt)
	assert.Equal(t, first.Conversation, second.Resume)
	failed := second.Fail(task.Protocol)
	assert.Equal(t, 2, failed.Attempts)
	assert.Equal(t, []task.FollowUp{{Number: 2, Text: "And docs"}}, failed.FollowUps)
	assert.Equal(t, task.Uncertain, failed.Receipts[0].Status, "nothing showed that the model got it")
}

func TestANewConversationIsToldWhatCameBefore(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Change a.txt")
	first := f.Turn(ref)
	first.Write("a.txt", "new\n")
	first.Finish("I changed it.")

	f.OK(f.Tasks.Continue(f.Ctx, ref, api.Continuation{Agent: "agy", Prompt: "Take over"}))
	unstarted := f.Turn(ref)
	unstarted.Conversation = ""
	assert.Empty(t, unstarted.Fail(task.Protocol).Conversation)

	f.Continue(ref)
	turn := f.Turn(ref)
	assert.Empty(t, turn.Resume, "the conversation of another agent cannot be resumed")
	assert.Equal(t, first.Worktree, turn.Worktree)
	assert.Regexp(t, `(?s)Change a\.txt.*claude.*I changed it\..*Take over.*Not finished.*- a\.txt \(modified.*Go on$`, turn.Prompt)
}

func TestAModeIsAskedAboutAgainWhenItsTurnStarts(t *testing.T) {
	f := enginetest.New(t)
	allow := func(allowed bool) {
		require.NoError(t, f.ChangeSettings(f.Ctx, func(s *api.Settings) error {
			s.AllowUnconfined = &allowed
			return nil
		}))
	}
	allow(true)
	require.NoError(t, f.Queue.Pause())
	ref := f.Start("Go", enginetest.InMode(task.ModeFullUnconfined))

	allow(false)
	require.NoError(t, f.Queue.Resume())
	refused := f.Wait(ref)
	assert.Equal(t, task.Unavailable, refused.Reason)
	assert.Contains(t, refused.Detail, "full_unconfined is off")
	assert.NoDirExists(t, refused.Worktree)
}

func TestTheTurnThatAnEngineLeftStartsAgainOnlyIfNoPromptWasSent(t *testing.T) {
	const opened = `{"type":"system","subtype":"init","session_id":"c1"}`
	for name, c := range map[string]struct {
		journal  string
		restarts int
		again    bool
	}{
		"no journal":          {again: true},
		"restarted too often": {restarts: 3},
		"a journal":           {journal: "drover-journal 1\nstdout 1700000000000 " + opened + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := enginetest.New(t)
			ref := f.Start("Go", enginetest.AsDraft)
			// The record is left as by an engine that was killed.
			f.OK(f.Store.Advance(ref.ID, func(left *task.Task) (string, error) {
				left.State = task.Running
				left.Last().Restarts = c.restarts
				return "", nil
			}))
			if c.journal != "" {
				f.Write("", files{f.Store.JournalPath(ref.ID, 1): c.journal})
			}

			f.Restart()
			if c.again {
				assert.Equal(t, 1, f.Work(ref, nil).Attempts)
			} else {
				assert.Equal(t, task.Interrupted, f.Wait(ref).Reason)
			}
		})
	}
}
