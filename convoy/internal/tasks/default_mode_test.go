package tasks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestATaskTakesItsOwnModeThenItsProjectsThenTheUsers(t *testing.T) {
	f := enginetest.New(t)
	modeOf := func(options ...enginetest.Option) task.Mode {
		return f.Show(f.Start("Fix it", append(options, enginetest.AsDraft)...)).Mode
	}
	f.SetDefaultMode(" EDIT ")
	assert.Equal(t, task.ModeEdit, modeOf())
	project := f.Project(task.ProjectSettings{Mode: "Hybrid"})
	assert.Equal(t, task.ModeHybrid, modeOf())
	assert.Equal(t, task.ModeDefault, modeOf(enginetest.InMode(task.ModeDefault)))

	other := f.NewRepo("api")
	linked := enginetest.InRepo(f.Repo, other)
	assert.Contains(t, f.Refusal(f.Create("Fix it", linked)).Message, "different default modes, hybrid and edit")
	assert.Equal(t, task.ModeEdit, modeOf(linked, enginetest.InMode(task.ModeEdit)))

	convoy, err := f.Convoys.Preflight(f.Ctx, api.NewConvoy{Prompt: "Fix it", Agents: []task.Options{{Agent: "claude"}}, Repos: []api.ConvoyRepo{{Path: f.Repo}, {Path: other}}})
	require.NoError(t, err)
	modes := map[string]task.Mode{}
	for _, planned := range convoy.Tasks {
		modes[planned.Repo] = planned.Mode
	}
	assert.Equal(t, map[string]task.Mode{f.Repo: task.ModeHybrid, other: task.ModeEdit}, modes)

	for typed, cause := range map[task.Mode]string{task.ModeFullUnconfined: "cannot be a default", "yolo": "There is no mode"} {
		assert.Contains(t, f.Refusal(f.Projects.SetProjectSettings(f.Ctx, project, task.ProjectSettings{Mode: typed})).Message, cause)
	}
}

func TestARepositoryCannotSetADefaultMode(t *testing.T) {
	f := enginetest.New(t)
	f.Commit(f.Repo, enginetest.Files{".drover.toml": "mode = 'edit'\n"})
	assert.Contains(t, f.Refusal(f.Create("Fix it")).Message, `the unknown key "mode"`)
}

func TestAnotherAgentGetsItsOwnDefaultButKeepsAChosenMode(t *testing.T) {
	f := enginetest.New(t)
	f.SetDefaultMode("")
	claude, err := f.Roster.DefaultMode(t.Context(), task.Login{Agent: "claude"})
	require.NoError(t, err)
	require.NotEqual(t, task.ModeDefault, claude)

	for asked, want := range map[task.Mode]task.Mode{"": claude, task.ModeDefault: task.ModeDefault} {
		ref := f.Settled(nil, enginetest.By("agy"), enginetest.InMode(asked))
		require.Equal(t, task.ModeDefault, f.Show(ref).Mode)
		next, err := f.Tasks.Continue(f.Ctx, ref, api.Continuation{Agent: "claude"})
		require.NoError(t, err)
		assert.Equal(t, want, next.Mode)
		assert.Equal(t, asked == "", next.ModeIsDefault)
	}

	draft := f.Start("Fix it", enginetest.AsDraft)
	edited, err := f.Tasks.EditTask(f.Ctx, draft, api.TaskEdit{Options: &task.Options{Agent: "agy"}})
	require.NoError(t, err)
	assert.Equal(t, task.ModeDefault, edited.Mode)
}

func TestATaskKeepsItsModeWhenTheDefaultChanges(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(nil)
	f.SetDefaultMode(task.ModeEdit)
	f.Continue(ref)
	assert.Equal(t, task.ModeDefault, f.Work(ref, nil).Mode)

	f.OK(f.Tasks.Continue(f.Ctx, ref, api.Continuation{Prompt: "Go on", ResetMode: true}))
	assert.Equal(t, task.ModeEdit, f.Work(ref, nil).Mode)
}
