package tasks_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestOnlyTheUserPutsWorkOnAutopilot(t *testing.T) {
	f := enginetest.New(t)
	isOn := func(choice *bool, options ...enginetest.Option) bool {
		options = append(options, enginetest.AsDraft, func(r *api.NewTask) { r.Autopilot = choice })
		return f.Show(f.Start("Do it", options...)).Autopilot.On()
	}
	assert.False(t, isOn(nil))
	assert.False(t, isOn(nil, enginetest.After(f.Start("First", enginetest.AsDraft, func(r *api.NewTask) { r.Autopilot = new(true) }))))
	assert.True(t, isOn(new(true)))

	f.Project(task.ProjectSettings{Autopilot: true})
	assert.True(t, isOn(nil))
	assert.False(t, isOn(new(false)))

	other := f.NewRepo("other")
	f.Commit(other, enginetest.Files{".drover.toml": "autopilot = true\n"})
	assert.ErrorContains(t, f.Refusal(f.Create("Do it", enginetest.InRepo(other))), `unknown key "autopilot"`)
}

func TestWorkThatNamesNoAgentGetsTheOnlyOne(t *testing.T) {
	f := enginetest.New(t)
	// An agent that this computer happens to have must not count.
	keepOnly := func(kept ...task.AgentID) {
		for _, info := range f.Roster.Infos() {
			if !info.Scripted && !slices.Contains(kept, info.ID) {
				require.NoError(t, f.Roster.SetAgentPath(f.Ctx, info.ID, api.AgentPath{Path: filepath.Join(f.Dir, "gone")}))
			}
		}
	}
	keepOnly("claude", "agy")
	assert.Regexp(t, `--agent \((claude, agy|agy, claude)\)`, f.Refusal(f.Create("Do it", enginetest.By(""))).Message)

	keepOnly("claude")
	assert.EqualValues(t, "claude", f.Show(f.Start("Do it", enginetest.By(""), enginetest.AsDraft)).Agent)
	added, err := f.Schedules.AddSchedule(f.Ctx, task.Plan{Cron: "0 0 29 2 *", Prompt: "Tidy", Repos: []string{f.Repo}})
	require.NoError(t, err)
	assert.EqualValues(t, "claude", added.Agents[0].Agent, "a second agent must not stop its runs")

	keepOnly()
	assert.ErrorContains(t, f.Refusal(f.Create("Do it", enginetest.By(""))), "no agent that can be used")
}
