package linked_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestNoTargetMovesUnlessAllCan(t *testing.T) {
	p := newPair(t)
	id, ready := p.ready()
	untouched := [2]string{"1", "1"}

	p.Write(filepath.Join(p.web, "a.txt"), "mine\n")
	p.refused(2, "In web: This would overwrite your uncommitted changes to a.txt", "merge", id)
	assert.Equal(t, "mine\n", p.Read(p.web, "a.txt"))
	p.Git(p.web, "restore", "a.txt")

	remove := p.hook(p.web, "pre-commit", "echo not today; exit 1")
	p.refused(2, "In web: A commit hook refused", "merge", id)
	remove()

	// The user edits the second checkout while its hook runs.
	remove = p.hook(p.web, "pre-commit", "echo late > '"+filepath.Join(p.web, "a.txt")+"'")
	p.refused(2, "In web: This would overwrite", "merge", id)
	remove()
	p.Git(p.web, "restore", "a.txt")

	late := filepath.Join(ready.Linked[1].Worktree, "late.txt")
	p.Write(late, "unjudged\n")
	p.refused(2, "In web: The worktree has changed since its validated turn: late.txt", "merge", id)
	require.NoError(t, os.Remove(late))
	require.Equal(t, untouched, p.commits())

	p.commit(p.api, "b.txt", "moved on\n")
	p.commit(p.web, "a.txt", "theirs\n")
	foreseen := p.Await(ready.ID, func(t api.Task) bool { return t.Outlook != nil && t.Outlook.Conflicts != nil })
	assert.Equal(t, []string{"web/a.txt"}, foreseen.Outlook.Conflicts)
	p.refused(3, "In web: The task conflicts with main in a.txt", "merge", id)
	p.refused(3, "In web:", "update", id)
	assert.Equal(t, "b\n", p.Read(ready.Worktree, "b.txt"), "a refused update changes no project")
	require.Equal(t, [2]string{"2", "2"}, p.commits())

	p.Must("resolve", "--detach", id)
	turn := p.cli.Turn()
	assert.Contains(t, turn.Prompt, "In web: Resolve the merge conflicts")
	assert.NotContains(t, turn.Prompt, "In api: Resolve")
	assert.Contains(t, p.finish(id, turn, task.NeedsAttention).Detail, "markers in web/a.txt")
	p.Must("continue", "--detach", id, "Again")
	turn = p.cli.Turn()
	turn.Write("web/a.txt", "both\n")
	p.finish(id, turn, task.Ready)
	p.Must("merge", id)
	assert.Equal(t, "served\nboth\n", p.Read(p.api, "a.txt")+p.Read(p.web, "a.txt"))
}

func TestAMergeThatStopsHalfwayIsFinishedOnceAndCanBeUndone(t *testing.T) {
	p := newPair(t)
	id, ready := p.ready()
	p.Git(p.web, "switch", "--create", "other")
	lock := filepath.Join(p.web, ".git", "refs", "heads", "main.lock")
	p.Write(lock, "")

	result := p.Drover("merge", id)
	first := p.Git(p.api, "rev-parse", "main")
	assert.Equal(t, 3, result.Code)
	assert.Contains(t, result.Stderr, "Merged: api into main as "+first[:10]+". Not merged: web.")
	require.Equal(t, [2]string{"2", "1"}, p.commits())

	p.Must("quit")
	half := p.Await(ready.ID, func(t api.Task) bool { return t.Outlook != nil })
	assert.Equal(t, task.Outlook{Target: "main", LandedParts: []string{"api"}}, *half.Outlook)
	require.NoError(t, os.Remove(lock))
	merged := p.Task("merge", id)
	require.Equal(t, task.Merged, merged.State)
	assert.Equal(t, [2]string{"2", "2"}, p.commits())
	assert.Equal(t, first, merged.Linked[0].Merged)
	assert.NoDirExists(t, filepath.Dir(ready.Worktree))

	p.Git(p.web, "switch", "main")
	p.commit(p.web, "b.txt", "later\n")
	p.refused(2, "In web: main has moved on", "unmerge", id)
	require.Equal(t, [2]string{"2", "3"}, p.commits())
	p.Git(p.web, "reset", "--hard", "HEAD^")
	assert.Equal(t, task.Ready, p.Task("unmerge", id).State)
	assert.Equal(t, [2]string{"1", "1"}, p.commits())
	assert.Equal(t, "shown\n", p.Read(ready.Linked[1].Worktree, "a.txt"))
}

func TestEachProjectHasItsOwnChecksAndNeedNotChange(t *testing.T) {
	p := newPair(t)
	p.Must("project", "add", p.web)
	p.Must("project", "set", p.web, "--setup", "test -f ../api/a.txt", "--check", "grep -q served ../api/a.txt")
	id, turn := p.start("--check", "test -f a.txt")
	failed := p.finish(id, turn, task.NeedsAttention)
	assert.Contains(t, failed.Detail, "../api/a.txt` in web exited with status 1.")
	assert.Len(t, harness.Decode[api.Commands](p.World, p.Drover("checks", "show", "--json", id)).Checks, 3, "the task's own check runs in both")
	p.refused(2, "nothing to merge", "merge", "--unproven", id)

	p.Must("checks", "fix", "--detach", id)
	turn = p.cli.Turn()
	assert.Contains(t, turn.Prompt, "This check in web exited")
	turn.Write("api/a.txt", "served\n")
	ready := p.finish(id, turn, task.Ready)
	assert.Equal(t, task.StandingPassed, ready.Checks)

	edit := filepath.Join(ready.Linked[1].Worktree, "b.txt")
	p.Write(edit, "by hand\n")
	edited := p.Task("show", id)
	assert.True(t, edited.Edited)
	assert.Equal(t, task.StandingStale, edited.Checks)
	p.Write(edit, "b\n")
	assert.Contains(t, p.Must("merge", id), "web had no changes.")
	assert.Equal(t, [2]string{"2", "1"}, p.commits())
}

func TestAllProjectsAreCheckedTogetherOnWhatWouldLand(t *testing.T) {
	p := newPair(t)
	p.Must("project", "add", p.web)
	p.Must("project", "set", p.web, "--check", "grep -q served ../api/a.txt && test ! -f ../api/breaks-web")
	id, ready := p.ready()
	p.commit(p.api, "breaks-web", "x\n")
	p.refused(2, "On top of main", "merge", id)
	require.Equal(t, [2]string{"2", "1"}, p.commits())
	assert.Equal(t, task.NeedsAttention, p.Wait(ready.ID).State)

	p.Git(p.api, "revert", "--no-edit", "HEAD")
	p.commit(p.api, "harmless", "x\n")
	p.Must("merge-queue", "add", id)
	assert.Equal(t, "served\nshown\n", p.Read(p.api, "a.txt")+p.Read(p.web, "a.txt"))
	assert.NoDirExists(t, filepath.Dir(ready.Worktree)+".queue")
}
