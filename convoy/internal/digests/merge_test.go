package digests_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
	"drover/store"
)

func TestANightLandsWithNoCheckOrTurnAndOneUndoTakesItBack(t *testing.T) {
	f := newFixture(t)
	web := f.NewRepo("web")
	_, second := f.conflicting()
	f.rehearsed("page.txt", enginetest.InRepo(web))
	f.finished("Explain", nil, "It is a shop.", enginetest.OnAutopilot)

	night := f.digest()
	require.Equal(t, []string{"First", "Second", "page.txt"}, order(night))
	assert.Equal(t, "4 tasks in 2 projects · 1 repaired itself · $0.10", night.Totals())
	assert.Equal(t, []string{f.check}, night.Projects[0].Checks)
	assert.Equal(t, "It is a shop.", night.Answered[0].Summary)
	repaired := night.Projects[0].Tasks[1]
	assert.Equal(t, "Adds second.", repaired.Summary)
	assert.Equal(t, []string{"Order is free."}, repaired.Assumptions)
	assert.Equal(t, []api.DigestFlag{{Kind: api.FlagResolved, Label: "resolved a conflict in a.txt", Files: []string{"a.txt"}, Review: true}}, repaired.Flags)
	runs := f.checkRuns()

	f.Write(f.Repo, files{"a.txt": "mine\n"})
	dry := f.mergeAll(api.LandAll{DryRun: true})
	assert.Equal(t, "Would merge 1 task. Would leave out 2 tasks.", dry.Sentence())
	require.Len(t, dry.LeftOut, 1)
	assert.Contains(t, dry.LeftOut[0].Why, "In shop, merging would overwrite your uncommitted changes to a.txt.")
	assert.Empty(t, f.subjects(web))
	f.Write(f.Repo, files{"a.txt": "a\n", "b.txt": "mine\n"})

	assert.Equal(t, "Merged 3 tasks.", f.mergeAll(api.LandAll{Shown: night.Shown()}).Sentence())
	assert.Equal(t, []string{"First", "Second"}, f.subjects(f.Repo))
	assert.Equal(t, "There is nothing to merge.", f.mergeAll(api.LandAll{}).Sentence())

	f.Restart()
	undone, err := f.Digests.UndoMergeAll(f.Ctx)
	require.NoError(t, err)
	assert.Len(t, undone.Tasks, 3)
	assert.Empty(t, f.subjects(f.Repo))
	assert.Empty(t, f.subjects(web))
	again, err := f.Digests.Digest(f.Ctx, "")
	require.NoError(t, err)
	assert.Equal(t, night.Shown(), again.Shown())
	assert.Equal(t, night.Counts, again.Counts)
	assert.Nil(t, again.LastMerge)

	assert.Equal(t, "Merged 2 tasks.", f.mergeAll(api.LandAll{Project: repaired.Project}).Sentence())
	assert.Equal(t, "a\nfirst\nsecond\n", f.Read(f.Repo, "a.txt"))
	assert.Equal(t, "mine\n", f.Read(f.Repo, "b.txt"))
	assert.Empty(t, f.subjects(web))
	assert.Equal(t, runs, f.checkRuns())
	assert.Equal(t, 2, f.Show(second).Attempts)
}

func TestWhatChangedSinceItWasShownIsLeftOutAndTheRestIsProvenAgain(t *testing.T) {
	f := newFixture(t)
	lib := f.finished("Lib", files{"lib.txt": "lib\n"}, "Done.", enginetest.OnAutopilot)
	f.rehearsed("c.txt")
	f.finished("Follower", files{"needs.txt": "needs\n"}, "Done.", enginetest.After(lib))
	shown := f.digest()
	require.Equal(t, []string{"Lib", "c.txt", "Follower"}, order(shown))
	assert.Equal(t, []string{"not rehearsed"}, labels(shown.Projects[0].Tasks[2]))

	stale := f.mergeAll(api.LandAll{Shown: []api.ShownTask{{Task: lib.ID, Reviewed: "other files"}}})
	assert.Equal(t, map[string]string{"Lib": "It has changed since it was shown. Look at it again."}, leftOut(stale))

	f.Write(f.Show(lib).Worktree, files{"lib.txt": "edited\n"})
	landed := f.mergeAll(api.LandAll{Shown: shown.Shown()})
	assert.Equal(t, []string{"c.txt"}, f.subjects(f.Repo))
	assert.Contains(t, leftOut(landed)["Lib"], "edited")
	assert.Contains(t, leftOut(landed)["Follower"], "started from the work of “Lib”")
	assert.NoFileExists(t, filepath.Join(f.Repo, "lib.txt"))
}

func TestTheNextEngineFinishesAMergeAndAnUndoThatWereCutShort(t *testing.T) {
	f := newFixture(t)
	first := f.rehearsed("c.txt")
	second := f.rehearsed("d.txt")
	merges := store.Merges{At: time.Now().UTC()}
	for _, shown := range f.digest().Shown() {
		merges.Tasks = append(merges.Tasks, store.Merge{Task: shown.Task, Reviewed: shown.Reviewed})
	}
	runs := f.checkRuns()
	require.NoError(t, f.Store.PutMergeAll(store.MergeAll{Merging: &merges}))
	f.OK(f.Land.Merge(f.Ctx, first, api.Merge{}))
	f.Restart()
	assert.Len(t, f.awaitDigest(func(d api.Digest) bool { return d.LastMerge != nil }).LastMerge.Tasks, 2)
	assert.Equal(t, []string{"c.txt", "d.txt"}, f.subjects(f.Repo))

	// Neither a push of the older commit nor a newer commit lets any of it be undone.
	f.Git(f.Repo, "update-ref", "refs/remotes/origin/main", "main~1")
	assert.Contains(t, f.Refusal(f.Digests.UndoMergeAll(f.Ctx)).Message, "Nothing was undone. In shop: The merge has been pushed to origin/main.")
	f.Git(f.Repo, "update-ref", "-d", "refs/remotes/origin/main")
	f.Commit(f.Repo, files{"mine.txt": "mine\n"})
	assert.Contains(t, f.Refusal(f.Digests.UndoMergeAll(f.Ctx)).Message, "main has moved on")
	f.Git(f.Repo, "reset", "--hard", "main~1")
	f.Write(f.Repo, files{"c.txt": "mine\n"})
	assert.Equal(t, task.CodeUncommitted, f.Refusal(f.Digests.UndoMergeAll(f.Ctx)).Code)
	assert.Equal(t, task.Merged, f.Show(second).State)
	f.Git(f.Repo, "checkout", "c.txt")

	// The engine died after it had moved main back once, and before it had stored that.
	record, err := f.Store.MergeAll()
	require.NoError(t, err)
	record.Undoing = true
	require.NoError(t, f.Store.PutMergeAll(record))
	f.Restart(func() { f.Git(f.Repo, "reset", "--hard", "main~1") })
	assert.Equal(t, task.CodeWrongState, f.Refusal(f.Digests.UndoMergeAll(f.Ctx)).Code)
	assert.Empty(t, f.subjects(f.Repo))
	assert.Equal(t, []string{"c.txt", "d.txt"}, order(f.digest()))
	assert.Equal(t, runs, f.checkRuns())
}

func TestAPullRequestCarriesOnlyItsOwnTask(t *testing.T) {
	f := newFixture(t)
	remote := filepath.Join(f.Dir, "remote.git")
	f.Git(f.Dir, "clone", "--bare", "--template=", f.Repo, remote)
	f.Git(f.Repo, "remote", "add", "origin", "https://forge.example.test/acme/shop.git")
	f.Git(f.Repo, "config", "url."+remote+".insteadOf", "https://forge.example.test/acme/shop.git")
	f.Script("gh", "exit 1")
	f.Script("glab", "exit 1")
	first, second := f.conflicting()
	f.finished("Follower", files{"c.txt": "c\n"}, "Done.", enginetest.After(first))
	f.digest()
	// Its worktree takes both in, but what is left of its own change needs neither.
	third := f.finished("Third", files{"a.txt": "a\nthird\n", "d.txt": "d\n"}, "Done.", enginetest.OnAutopilot)
	f.Work(third, files{"a.txt": "a\nfirst\nsecond\n"})
	before := f.digest()

	opened, err := f.Digests.OpenPullRequests(f.Ctx, api.LandAll{Shown: before.Shown()})
	require.NoError(t, err)
	require.Len(t, opened.Landed, 2, "%+v", opened)
	assert.Contains(t, opened.Landed[0].URL, "https://forge.example.test/acme/shop/")
	for _, title := range []string{"Second", "Follower"} {
		assert.Contains(t, leftOut(opened)[title], "Merge “First” (task "+string(first.ID)+") first.")
	}
	assert.NotContains(t, f.Git(remote, "log", "--all", "--format=%s"), "Rehearsal")
	assert.Equal(t, "d.txt", f.Git(remote, "diff", "--name-only", "main", opened.Landed[1].Commit))
	assert.NotContains(t, f.Git(remote, "log", "--patch", "--diff-merges=separate", opened.Landed[1].Commit), "second")
	assert.Empty(t, f.subjects(f.Repo))
	assert.Equal(t, "a\nfirst\nsecond\n", f.Read(f.Show(second).Worktree, "a.txt"))
	assert.Equal(t, order(before), order(f.digest()))
}
