package digests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func kinds(d api.Digest) (all []api.NeedKind) {
	for _, need := range d.Needs {
		all = append(all, need.Kind)
	}
	return all
}

func (f *fixture) include(inclusion task.Inclusion, ref task.Ref, accept ...string) {
	f.T.Helper()
	f.OK(f.Digests.SetInclusion(f.Ctx, api.SetInclusion{Tasks: []task.ID{ref.ID}, Inclusion: inclusion, Accept: accept}))
}

func TestEachNeedCanBeMetInPlace(t *testing.T) {
	f := newFixture(t)
	f.Commit(f.Repo, files{"tax_test.go": "package tax\n\nfunc TestRounds(t *testing.T) {}\n"})
	held := f.finished("Held", files{"tax_test.go": enginetest.Deleted}, "Done.", enginetest.OnAutopilot)
	secret := f.finished("Secret", files{"c.txt": "ghp_" + "x7Kq2mVd9RtB4nZc8LwY3hJf6PsA1eGu5XoT\n"}, "Done.", enginetest.OnAutopilot)
	unchecked := f.Settled(files{"AGENTS.md": "Be brief.\n"})
	f.finished("Fails", files{"needs.txt": "needs\n"}, "Done.")
	f.Start("Draft", enginetest.AsDraft)

	d := f.digest()
	require.Equal(t, []api.NeedKind{api.NeedSecret, api.NeedHeld, api.NeedFailedCheck, api.NeedChecks}, kinds(d))
	assert.Equal(t, "A likely secret would leave with this work. Line 1 of c.txt, not yet committed, holds a GitHub token.", d.Needs[0].Sentence)
	assert.Equal(t, []string{"tax_test.go"}, d.Needs[1].Files)
	assert.Equal(t, f.check, d.Needs[2].Failed[0].Command)
	assert.Equal(t, []string{"Agent config: AGENTS.md", "not checked"}, labels(*d.Needs[3].Task))
	assert.Equal(t, []string{"Draft"}, titlesOf(d.Others))
	assert.Equal(t, "Nothing was merged. Left out 4 tasks.", f.mergeAll(api.LandAll{}).Sentence())

	wrong := api.SetInclusion{Tasks: []task.ID{unchecked.ID, held.ID}, Inclusion: task.Included, Accept: d.Needs[0].Accept}
	assert.Equal(t, task.CodeChanged, f.Refusal(f.Digests.SetInclusion(f.Ctx, wrong)).Code)
	assert.Empty(t, f.Show(unchecked).Inclusion)

	f.include(task.Included, held, d.Needs[1].Accept...)
	f.include(task.Included, unchecked)
	f.include(task.Excluded, secret)
	// It waits for the rehearsal of the task that was held.
	dry := f.mergeAll(api.LandAll{DryRun: true})
	assert.Equal(t, "Would merge 2 tasks. Would leave out 2 tasks.", dry.Sentence())
	assert.Equal(t, "You left it out.", leftOut(dry)["Secret"])
	assert.Equal(t, []string{"Held", "Change it"}, order(f.digest()))
}

func TestOnlyTheChosenTaskOfARaceIsListed(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.Store.PutConvoy(task.Convoy{ID: "race", Race: true}))
	var rivals []task.Ref
	for _, title := range []string{"One", "Two"} {
		ref := f.finished(title, files{"c.txt": title}, "Done.")
		f.OK(f.Ledger.Update(ref.ID, func(t *task.Task) error {
			t.Convoy = "race"
			return nil
		}))
		rivals = append(rivals, ref)
	}
	d := f.digest()
	require.Equal(t, []api.NeedKind{api.NeedRace}, kinds(d))
	assert.Equal(t, []string{"One", "Two"}, titlesOf(d.Needs[0].Rivals))
	both := api.SetInclusion{Tasks: []task.ID{rivals[0].ID, rivals[1].ID}, Inclusion: task.Included}
	assert.Equal(t, task.CodeRace, f.Refusal(f.Digests.SetInclusion(f.Ctx, both)).Code)

	f.include(task.Included, rivals[0])
	f.include(task.Included, rivals[1])
	d = f.digest()
	assert.Equal(t, []string{"Two"}, order(d))
	assert.Equal(t, []string{"One"}, titlesOf(d.Others))
}

func TestAFailureInCombinationThatWasHandedOverCanBeSentBack(t *testing.T) {
	f := newFixture(t)
	f.Commit(f.Repo, files{"lib.txt": "lib\n"})
	noRepairs := func(r *api.NewTask) { r.CheckRetries = new(0) }
	f.finished("Drops", files{"lib.txt": enginetest.Deleted}, "Done.", enginetest.OnAutopilot)
	uses := f.finished("Uses", files{"needs.txt": "needs\n"}, "Summary: Uses it.", enginetest.OnAutopilot, noRepairs)
	d := f.digest()
	require.Equal(t, []api.NeedKind{api.NeedFailedCheck}, kinds(d))
	assert.True(t, d.Needs[0].Together)

	f.OK(f.Land.Resolve(f.Ctx, uses, api.UpdateFromBase{}))
	repair := f.Turn(uses)
	assert.Contains(t, repair.Prompt, "Drops")
	assert.NoFileExists(t, repair.Worktree+"/lib.txt")
	f.Write(repair.Worktree, files{"needs.txt": enginetest.Deleted, "c.txt": "c\n"})
	repair.Finish("Summary: Fixed it.")
	d = f.digest()
	require.Equal(t, []string{"Drops", "Uses"}, order(d))
	assert.Equal(t, "Uses it.", d.Projects[0].Tasks[1].Summary)
	assert.Equal(t, []string{"changed to pass with other work"}, labels(d.Projects[0].Tasks[1]))

	pulls, err := f.Digests.OpenPullRequests(f.Ctx, api.LandAll{DryRun: true})
	require.NoError(t, err)
	assert.Contains(t, leftOut(pulls)["Uses"], "Merge “Drops”")
}
