package agy_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/agy"
	"drover/agents/agy/hook"
	service "drover/convoy/internal/agy"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

const usersHooks = "{\"theirs\": {\"Stop\": [{\"type\": \"command\", \"command\": \"true\"}]}}\r\n"

// newJob returns a turn of agy's in a folder that has the user's hooks. The CLI says that it loads the named hook.
func newJob(f *enginetest.Fixture, mode task.Mode, loads string) agents.Job {
	const reply = `{"status":"SUCCESS","num_turns":0,"command":{"name":"hooks","data":{"hooks":[{"name":%q,"enabled":true}]}}}`
	f.OK(f.Roster.SettledAgent(f.Ctx, "agy"))
	program := f.Script("asked/agy", `case "$*" in models*) printf 'fake\tFake\n';; *) echo '`+fmt.Sprintf(reply, loads)+`';; esac`)
	adapter, err := f.Roster.Adapter("agy")
	require.NoError(f.T, err)
	f.Write(f.Repo, enginetest.Files{hook.File: usersHooks})
	turn := agents.Turn{Options: task.Options{Agent: "agy", Mode: mode}, Worktree: f.Repo, Env: f.Env}
	return agents.Job{Adapter: adapter, Executable: program, Turn: turn}
}

// run takes a job through the service, with during in place of the CLI's turn.
func run(f *enginetest.Fixture, job agents.Job, during func()) task.Verdict {
	turn := service.Turn{Key: task.Key{Task: "aaaa0001"}, Journal: filepath.Join(f.T.TempDir(), "1.journal")}
	verdict := f.Agy.RunTurn(f.Ctx, turn, job, func(agents.Job) task.Verdict {
		during()
		return task.Verdict{State: task.Ready}
	})
	assert.Equal(f.T, usersHooks, f.Read(f.Repo, hook.File), "the user's file is back")
	assert.NoDirExists(f.T, filepath.Join(f.Home.Private(), "agy", "runs", "aaaa0001"))
	return verdict
}

func TestOnlyARestrictedModeHasTheHookAndOnlyForItsTurn(t *testing.T) {
	f := enginetest.New(t)
	for mode, hooked := range map[task.Mode]bool{task.ModeHybrid: true, task.ModeEdit: false} {
		verdict := run(f, newJob(f, mode, hook.Name), func() {
			assert.Equal(t, hooked, strings.Contains(f.Read(f.Repo, hook.File), hook.Name), mode)
		})
		assert.Equal(t, task.Ready, verdict.State, verdict.Detail)
	}
	standIn, _ := f.Agy.HookStandIn(f.Repo)
	assert.Equal(t, usersHooks, f.Read(standIn.Original), "Git is shown this in place of the hook")
}

func TestATurnWhoseHookWasChangedIsNotReady(t *testing.T) {
	f := enginetest.New(t)
	verdict := run(f, newJob(f, task.ModeHybrid, hook.Name), func() {
		f.Write(f.Repo, enginetest.Files{hook.File: enginetest.Deleted})
		f.Write(f.Repo, enginetest.Files{hook.File: "{}"})
	})
	assert.Equal(t, task.SetupFailed, verdict.Reason)
	assert.Contains(t, verdict.Detail, "was changed while it held")
}

func TestNoTurnStartsWhereAnotherHookWouldRun(t *testing.T) {
	f := enginetest.New(t)
	never := func() { t.Error("the turn started") }
	assert.Contains(t, run(f, newJob(f, task.ModeHybrid, "from-a-plugin"), never).Detail, `loads the hook "from-a-plugin"`)

	f.Write(f.UserHome, enginetest.Files{".gemini/config/hooks.json": usersHooks})
	assert.Contains(t, run(f, newJob(f, task.ModeHybrid, hook.Name), never).Detail, "could run the hooks in")
}

func TestAnInterruptedPromptIsSentAgainOnlyIfItWasNeverTyped(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("First", enginetest.AsDraft)
	interrupt := func(next string) task.Task {
		stored, err := f.Ledger.NextTurn(ref.ID, func(t *task.Task) (string, error) {
			t.Last().Live = true
			t.Last().Verdict = new(agents.Halted(agents.HaltInterrupt))
			t.Attempts = append(t.Attempts, task.Attempt{Number: len(t.Attempts) + 1})
			return next, nil
		})
		require.NoError(f.T, err)
		return stored
	}
	interrupt("Second")
	third := interrupt("Third")

	prompt, err := f.Agy.WithUntyped(third, "Third")
	require.NoError(t, err)
	assert.Equal(t, "First\n\nSecond\n\nThird", prompt)

	typed := fmt.Sprintf("drover-journal 1\nstdout 1700000000000 {\"event\":%q}\n", agy.Typed)
	f.Write("", enginetest.Files{f.Store.JournalPath(ref.ID, 1): typed})
	prompt, err = f.Agy.WithUntyped(third, "Third")
	require.NoError(t, err)
	assert.Equal(t, "Second\n\nThird", prompt)
}
