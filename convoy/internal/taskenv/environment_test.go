package taskenv_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/internal/taskenv"
	"drover/convoy/task"
)

// fromShell returns a context for a request from a shell that also has these variables.
func fromShell(f *enginetest.Fixture, pairs ...string) context.Context {
	return f.TaskEnv.ForShell(f.Ctx, f.Env.With(pairs...))
}

func startFrom(shell context.Context, f *enginetest.Fixture, request api.NewTask) task.Ref {
	created, err := f.Tasks.CreateTask(shell, request)
	require.NoError(f.T, err)
	return created.ID.Whole()
}

func TestTheShellThatAsksComesBeforeTheTaskAndTheTaskBeforeTheSession(t *testing.T) {
	f := enginetest.New(t)
	draft := f.Request("Later")
	draft.Draft = true
	ref := startFrom(fromShell(f, "STAGE=task"), f, draft)
	asking := f.TaskEnv.ForTask(fromShell(f, "STAGE=caller", "HTTPS_PROXY=http://127.0.0.1:1"), ref.ID)
	working := f.TaskEnv.AsTask(asking, ref.ID)

	assert.Equal(t, "caller", f.TaskEnv.ProgramEnv(asking).Get("STAGE"))
	assert.Equal(t, "task", f.TaskEnv.ProgramEnv(working).Get("STAGE"))
	assert.Empty(t, f.TaskEnv.ProgramEnv(f.Ctx).Get("STAGE"))
	assert.Empty(t, f.TaskEnv.DesktopEnv(working).Get("STAGE"), "an editor stays open for other work")

	described, err := f.TaskEnv.TaskEnvironment(asking, ref)
	require.NoError(t, err)
	assert.Equal(t, api.FromShell, described.Source)
	assert.Equal(t, []string{"HTTPS_PROXY"}, described.Differing, "only what decides whom it reaches")
}

func TestAnAgentGetsItsShellsVariablesButNoneThatPointGitElsewhere(t *testing.T) {
	f := enginetest.New(t)
	ref := startFrom(fromShell(f, "HTTPS_PROXY=http://127.0.0.1:1", "GIT_DIR="+filepath.Join(f.Dir, "elsewhere")), f, f.Request("Go"))

	env := f.Turn(ref).Env
	assert.Equal(t, "http://127.0.0.1:1", env.Get("HTTPS_PROXY"))
	assert.Empty(t, env.Get("GIT_DIR"))
	assert.Equal(t, string(ref.ID), env.Get(taskenv.TaskVariable))
}

func TestASubtaskSharesItsParentsEnvironmentAndAScheduleTakesNoShells(t *testing.T) {
	f := enginetest.New(t)
	draft := f.Request("Later")
	draft.Draft = true
	parent, err := f.Store.FindTask(startFrom(fromShell(f, "STAGE=parent"), f, draft).ID)
	require.NoError(t, err)
	require.True(t, parent.Environment.FromShell())

	for origin, want := range map[task.Origin]task.EnvironmentID{
		{Parent: parent.ID}:   parent.Environment,
		{Schedule: "nightly"}: task.ProjectEnvironment,
	} {
		id, err := f.TaskEnv.NewEnvironment(fromShell(f, "STAGE=other"), origin)
		require.NoError(t, err)
		assert.Equal(t, want, id)
	}
}

func TestATaskWithNoEnvironmentTakesThatOfTheFirstShellThatActsOnIt(t *testing.T) {
	f := enginetest.New(t)
	old, err := f.Store.FindTask(f.Start("Later", enginetest.AsDraft).ID)
	require.NoError(t, err)
	old, err = f.TaskEnv.SetEnvironment(old, "")
	require.NoError(t, err)

	old, err = f.TaskEnv.ReadyEnvironment(f.Ctx, old, task.OpContinue)
	require.NoError(t, err)
	assert.Empty(t, old.Environment, "the window is no shell")
	for _, stage := range []string{"first", "second"} {
		old, err = f.TaskEnv.ReadyEnvironment(fromShell(f, "STAGE="+stage), old, task.OpContinue)
		require.NoError(t, err)
	}
	assert.Equal(t, "first", f.TaskEnv.ProgramEnv(f.TaskEnv.AsTask(f.Ctx, old.ID)).Get("STAGE"))
}

func TestAFailedSignInSaysWhereTheKeysCameFrom(t *testing.T) {
	advice := func(environment task.EnvironmentID, account string, reason task.Reason) string {
		failed := task.Task{ID: "aaaa0001", Environment: environment, Attempts: []task.Attempt{{Options: task.Options{Account: account}}}}
		return taskenv.EnvironmentAdvice(failed, task.Verdict{State: task.NeedsAttention, Reason: reason}).Advice
	}
	assert.Contains(t, advice("0123abcd", "", task.Auth), "drover env use aaaa0001")
	assert.Contains(t, advice(task.ProjectEnvironment, "", task.Auth), "drover env import")
	assert.Empty(t, advice("0123abcd", "work", task.Auth), "an account has its own key")
	assert.Empty(t, advice("0123abcd", "", task.Protocol))
}
