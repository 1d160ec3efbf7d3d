package landing_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestAMergeLandsAndIsUndoneWhole(t *testing.T) {
	y := newYard(t)
	y.commit(y.repo, ".gitignore", ".env*\n")
	y.commit(y.repo, ".worktreeinclude", ".env.copied\n")
	y.Write(filepath.Join(y.repo, ".env.copied"), "COPIED=1\n")
	id, worktree := y.ready("a.txt", "task\n")
	y.Write(filepath.Join(worktree, ".env"), "SECRET=1\n")
	y.Write(filepath.Join(y.repo, "b.txt"), "mine\r\n")
	before := y.subjects()
	y.fails(2, "squash, merge or rebase", "merge", "--method", "octopus", id)

	assert.Equal(t, task.Merged, y.Task("merge", "--method", "Merge", "-m", "fix: a\r\n\r\nWhy.", id).State)
	assert.Contains(t, y.Git(y.repo, "log", "-1", "--format=%B"), "fix: a\n\nWhy.")
	assert.Equal(t, "task\n", y.Read(y.repo, "a.txt"))
	assert.NoDirExists(t, worktree)

	back := y.Task("unmerge", id)
	assert.Equal(t, task.Ready, back.State)
	assert.Equal(t, before, y.subjects())
	assert.Equal(t, "M b.txt", y.Git(y.repo, "status", "--porcelain"))
	assert.Equal(t, "mine\r\n", y.Read(y.repo, "b.txt"))
	assert.Equal(t, "task\nSECRET=1\n", y.Read(worktree, "a.txt")+y.Read(worktree, ".env"))
	assert.FileExists(t, filepath.Join(worktree, ".env.copied"))
	assert.Equal(t, back.Branch, y.Git(worktree, "branch", "--show-current"))
	y.fails(2, "not merged", "unmerge", id)

	y.Must("merge", id)
	later, _ := y.ready("c.txt", "later\n")
	y.fails(2, later+" builds on this merge", "unmerge", id)
	y.Must("merge", later)
	y.fails(2, "moved on", "unmerge", id)
	assert.NoDirExists(t, worktree)
	y.Must("unmerge", later)
	y.Must("discard", later)
	y.Must("unmerge", id)
	assert.Equal(t, before, y.subjects())
}

func TestChangedWorkIsNeverMergedByAccident(t *testing.T) {
	y := newYard(t)
	id, worktree := y.ready("a.txt", "validated\n")
	seen := harness.Decode[api.MergePreview](y.World, y.Drover("merge", "--dry-run", "--json", id))
	assert.Empty(t, seen.Doubts)
	y.Write(filepath.Join(worktree, "new.txt"), "slipped in\n")

	y.fails(2, "changed since its validated turn: new.txt", "merge", id)
	y.fails(3, "new.txt", "merge", "--dry-run", id)
	y.fails(3, "new.txt", "merge-queue", "add", id)
	y.fails(2, "since you reviewed it", "merge", "--unproven", "--reviewed", seen.Tree, id)
	y.Must("merge", "--unproven", id)
	assert.Equal(t, "slipped in\n", y.Read(y.repo, "new.txt"))
}

func TestATurnAfterTheLastReviewNeedsAnotherLook(t *testing.T) {
	y := newYard(t)
	id, _ := y.ready("a.txt", "first\n")
	client := y.Client()
	review := func() {
		shown, err := client.Review(y.Ctx, task.ID(id), api.ReviewQuery{})
		require.NoError(t, err)
		require.NoError(t, client.FinishReview(y.Ctx, task.ID(id), shown.View))
	}
	review()
	y.Must("continue", "--detach", id, "More")
	turn := y.cli.Turn()
	turn.Write("b.txt", "second\n")
	turn.Finish("Done.")
	y.settled(id, task.Ready, "")
	y.fails(2, "since you last reviewed it: b.txt", "merge", id)
	review()
	for _, args := range [][]string{{"show", id}, {"list"}, {"merge", "--dry-run", id}, {"merge", id}} {
		assert.Contains(t, y.Must(args...), "not checked", "work with no checks says so: %v", args)
	}
}

func TestASquashMadeElsewhereIsShownAndNotMadeAgain(t *testing.T) {
	y := newYard(t)
	id, worktree := y.ready("a.txt", "task\n")
	squash := y.commit(y.repo, "a.txt", "task\n")
	tip := y.commit(y.repo, "b.txt", "later\n")
	assert.Equal(t, squash, y.outlook(id, func(o task.Outlook) bool { return o.Landed != "" }).Landed)
	assert.DirExists(t, worktree)

	assert.Equal(t, squash, y.Task("merge", id).Merged)
	assert.Contains(t, y.Must("diff", id), "+task")
	assert.Equal(t, task.Ready, y.Task("unmerge", id).State)
	assert.Equal(t, tip, y.Git(y.repo, "rev-parse", "main"))
}
