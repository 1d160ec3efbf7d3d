package night_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func nightOf(f *enginetest.Fixture, project task.ProjectID, wait bool) api.Night {
	night, err := f.Night.Night(f.Ctx, project, wait)
	require.NoError(f.T, err)
	return night
}

func TestTheNightLastsThroughFollowersAndTheRehearsal(t *testing.T) {
	f := enginetest.New(t)
	project := f.Project(task.ProjectSettings{Checks: []string{"true"}})
	assert.Equal(t, api.Night{Done: true}, nightOf(f, "", true))

	first := f.Start("First", enginetest.OnAutopilot)
	status, err := f.Status(f.Ctx)
	require.NoError(t, err)
	assert.False(t, status.Night.Done || status.NightOf(project).Done, "the status knows at once")
	second := f.Start("Second", enginetest.OnAutopilot, enginetest.After(first), func(r *api.NewTask) { r.AfterMerge = true })

	// This asks without a pause, so that it meets each instant between two steps.
	done := make(chan api.Night)
	go func() {
		for {
			if night, err := f.Night.Night(f.Ctx, project, false); night.Done || err != nil {
				done <- night
				return
			}
		}
	}()
	f.Work(first, enginetest.Files{"a": "1\n"})
	f.Work(second, enginetest.Files{"b": "1\n"})
	assert.Equal(t, api.Night{Project: project, Done: true, Ready: 2}, <-done)
	assert.False(t, f.Rehearsals.Busy())
}

func TestWhatWaitsForTheUserDoesNotKeepTheNightGoing(t *testing.T) {
	f := enginetest.New(t)
	failing := f.Start("Fails")
	f.Start("Follows", enginetest.After(failing))
	f.Start("Draft", enginetest.AsDraft)
	elsewhere := f.Start("Elsewhere", enginetest.InRepo(f.NewRepo("lib")))
	shop := f.Show(failing).Project
	assert.Equal(t, api.Night{Working: 3}, nightOf(f, "", false))

	f.Turn(failing).Fail(task.AgentError)
	assert.Equal(t, api.Night{Project: shop, Done: true, NeedsYou: 1, Held: 1}, nightOf(f, shop, true))
	assert.False(t, nightOf(f, "", false).Done)

	// A usage limit is waited out, unless the queue is paused.
	f.Turn(elsewhere).Fail(task.Quota)
	assert.Equal(t, api.Night{Working: 1, NeedsYou: 1, Held: 1}, nightOf(f, "", false))
	require.NoError(t, f.Queue.Pause())
	f.Start("Paused")
	assert.Equal(t, api.Night{Done: true, NeedsYou: 2, Held: 2}, nightOf(f, "", true))

	assert.Equal(t, task.CodeNotFound, f.Refusal(f.Night.Night(f.Ctx, "nowhere", true)).Code)
}

func TestATurnOnAutopilotThatAsksIsStillWaitedFor(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Asks", enginetest.OnAutopilot)
	turn := f.Turn(ref)
	f.OK(f.Ledger.Update(ref.ID, func(t *task.Task) error { return t.Become(task.Waiting) }))
	assert.Equal(t, api.Night{Working: 1}, nightOf(f, "", false))
	turn.Fail(task.PermissionDenied)
	assert.Equal(t, api.Night{Done: true, NeedsYou: 1}, nightOf(f, "", true))
}

func TestARaceAndWorkWithNoChecksNeedTheUserUntilOneIsTakenIn(t *testing.T) {
	f := enginetest.New(t)
	var rivals []task.Ref
	for _, name := range []string{"one", "two"} {
		ref := f.Start(name, enginetest.OnAutopilot)
		f.Work(ref, enginetest.Files{name: "1\n"})
		rivals = append(rivals, ref)
	}
	assert.Equal(t, api.Night{Done: true, NeedsYou: 2}, nightOf(f, "", true), "no checks")

	require.NoError(t, f.Store.PutConvoy(task.Convoy{ID: "race", Race: true, Members: []task.ID{rivals[0].ID, rivals[1].ID}}))
	for _, ref := range rivals {
		f.OK(f.Ledger.Update(ref.ID, func(t *task.Task) error {
			t.Convoy = "race"
			return nil
		}))
	}
	assert.Equal(t, api.Night{Done: true, NeedsYou: 2}, nightOf(f, "", true), "no winner")

	f.OK(f.Digests.SetInclusion(f.Ctx, api.SetInclusion{Tasks: []task.ID{rivals[0].ID}, Inclusion: task.Included}))
	assert.Equal(t, api.Night{Done: true, Ready: 2}, nightOf(f, "", true))
	f.OK(f.Digests.MergeAll(f.Ctx, api.LandAll{}))
	assert.Equal(t, api.Night{Done: true, Ready: 1}, nightOf(f, "", true), "the loser")
}
