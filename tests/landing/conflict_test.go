package landing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestConflictsAreForeseenAndResolvedByEditing(t *testing.T) {
	y := newYard(t)
	first, _ := y.ready("a.txt", "first\n")
	second, worktree := y.ready("a.txt", "second\n")
	clashes := y.outlook(first, func(o task.Outlook) bool { return o.Clashes != nil }).Clashes
	assert.Equal(t, []task.Clash{{Task: task.ID(second), Title: "Change a.txt", Files: []string{"a.txt"}}}, clashes)
	assert.Contains(t, y.Must("show", second), first)

	y.Must("merge", first)
	assert.Equal(t, task.Outlook{Target: "main", Behind: 1, Conflicts: []string{"a.txt"}},
		y.outlook(second, func(o task.Outlook) bool { return o.Conflicts != nil && o.Clashes == nil }))
	y.fails(3, "drover resolve "+second, "update", second)
	assert.Equal(t, "second\n", y.Read(worktree, "a.txt"))

	y.Must("resolve", "--detach", second)
	turn := y.cli.Turn()
	assert.Contains(t, turn.Prompt, `- "a.txt"`)
	assert.Contains(t, y.Read(worktree, "a.txt"), "second\n=======\nfirst\n")
	turn.Finish("All resolved, trust me.")
	assert.Equal(t, task.ActionResolve, y.settled(second, task.NeedsAttention, task.Conflict).Action)
	y.fails(3, "markers are still there", "merge", "--unproven", "--allow-markers", second)

	y.Must("resolve", "--detach", second)
	turn = y.cli.Turn()
	turn.Write("a.txt", "first\nsecond\n")
	turn.Finish("Resolved.")
	y.settled(second, task.Ready, "")
	y.fails(2, "no conflict to resolve", "resolve", second)
	y.Must("merge", second)
	assert.Equal(t, "first\nsecond\n", y.Read(y.repo, "a.txt"))
}

func TestACleanUpdateKeepsTheProofAndChecksAgain(t *testing.T) {
	y := newYard(t)
	id, worktree := y.ready("a.txt", "task\n", "--check", "git grep -qw -e fine -e b -- b.txt")
	y.commit(y.repo, "b.txt", "broken\n")
	y.fails(3, "check_failed", "update", id)
	assert.Equal(t, "broken\n", y.Read(worktree, "b.txt"))

	y.commit(y.repo, "b.txt", "fine\n")
	y.outlook(id, func(o task.Outlook) bool { return o.Behind == 1 })
	assert.Equal(t, task.Ready, y.Task("update", id).State)
	assert.Contains(t, y.Must("update", id), "Already up to date")
	assert.NotContains(t, y.Must("diff", id), "b.txt")
	looked, err := y.Client().Refresh(y.Ctx, task.ID(id))
	require.NoError(t, err)
	assert.False(t, looked.Edited)
	y.Must("merge", id)
}

func TestAMergeThatWasLeftHalfDoneIsResolvedByEditing(t *testing.T) {
	y := newYard(t)
	id, worktree := y.ready("a.txt", "task\n")
	y.commit(y.repo, "a.txt", "user\n")
	y.Git(worktree, "commit", "-am", "Mine")
	assert.NotZero(t, y.Finish(y.Command("git", "-C", worktree, "merge", "main")).Code)
	y.fails(3, "unresolved conflicts in a.txt", "merge", "--unproven", id)

	y.Must("resolve", "--detach", id)
	turn := y.cli.Turn()
	turn.Write("a.txt", "both\n")
	turn.Finish("Resolved.")
	y.settled(id, task.Ready, "")
	y.Must("merge", "--method", "merge", id)
	assert.Equal(t, "both\n", y.Read(y.repo, "a.txt"))
}
