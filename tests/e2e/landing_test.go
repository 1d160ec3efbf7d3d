package e2e_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestMergeLeavesUncommittedChangesAlone(t *testing.T) {
	d := newDesk(t, "claude")
	id := string(d.ready("a.txt", "task\n").ID)
	d.Write(filepath.Join(d.repo, "a.txt"), "mine\n")
	d.Write(filepath.Join(d.repo, "b.txt"), "staged\n")
	d.Git(d.repo, "add", "b.txt")
	d.Write(filepath.Join(d.repo, "b.txt"), "unstaged\r\n")

	d.Refused(d.Drover("merge", id), "a.txt")
	assert.Equal(t, "mine\n", d.Read(d.repo, "a.txt"))

	d.Git(d.repo, "checkout", "a.txt")
	d.Must("merge", id)
	assert.Equal(t, "task\n", d.Read(d.repo, "a.txt"))
	assert.Equal(t, "MM b.txt", d.Git(d.repo, "status", "--porcelain"))
	assert.Equal(t, "unstaged\r\n", d.Read(d.repo, "b.txt"))
	d.Refused(d.Drover("merge", id), "merged")
	d.Refused(d.Drover("continue", id, "More"), "merged")
}

func TestAConflictChangesNothingAndNamesTheFiles(t *testing.T) {
	d := newDesk(t, "claude")
	first, second := d.ready("a.txt", "first\n"), d.ready("a.txt", "second\n")
	d.Must("merge", string(first.ID))
	head := d.Git(d.repo, "rev-parse", "HEAD")

	result := d.Drover("merge", string(second.ID))
	assert.Equal(t, 3, result.Code)
	assert.Contains(t, result.Stderr, "a.txt")
	assert.Equal(t, head, d.Git(d.repo, "rev-parse", "HEAD"))
	assert.Empty(t, d.Git(d.repo, "status", "--porcelain"))
	assert.Equal(t, "second\n", d.Read(second.Worktree, "a.txt"))
	d.settled(string(second.ID), task.Ready, "")
}

func TestUnprovenWorkIsMergedOnlyWhenConfirmed(t *testing.T) {
	d := newDesk(t, "claude")
	id, turn := d.begin()
	turn.Write("a.txt", "partial\n")
	for _, args := range [][]string{{"merge", "--unproven", id}, {"discard", id}, {"continue", id, "More"}} {
		d.Refused(d.Drover(args...), id)
	}
	d.Must("stop", id)
	d.Refused(d.Drover("merge", id), "--unproven")
	d.Must("merge", "--unproven", id)
	assert.Equal(t, "partial\n", d.Read(d.repo, "a.txt"))
}

func TestAnOutcomeIsAboutTheFilesAsTheyAreNow(t *testing.T) {
	for command, before := range map[string][]string{"wait": nil, "restore": {"discard"}, "unmerge": {"merge", "--unproven"}} {
		t.Run(command, func(t *testing.T) {
			d := newDesk(t, "claude")
			done := d.ready("a.txt", "checked\n", "--check", "true")
			d.Write(filepath.Join(done.Worktree, "a.txt"), "by hand\n")
			if before != nil {
				d.Must(append(before, string(done.ID))...)
			}
			now := d.Task(command, string(done.ID))
			assert.True(t, now.Edited)
			assert.Equal(t, task.StandingStale, now.Checks)
		})
	}
}

func TestAMergeWithNoTargetNamesTheFlag(t *testing.T) {
	d := newDesk(t, "claude")
	d.Git(d.repo, "switch", "--detach")
	d.Refused(d.Drover("merge", string(d.ready("a.txt", "task\n").ID)), "--into")
}

func TestMergeTakesOnlyWhatWasReviewed(t *testing.T) {
	d := newDesk(t, "claude")
	done := d.ready("a.txt", "reviewed\n")
	client := d.Client()
	changes, err := client.Changes(d.Ctx, done.ID, 0)
	require.NoError(t, err)
	d.Write(filepath.Join(done.Worktree, "a.txt"), "slipped in\n")
	_, err = client.Merge(d.Ctx, done.ID, api.Merge{Reviewed: changes.To})
	refusal, refused := errors.AsType[*task.Refusal](err)
	require.True(t, refused, err)
	assert.Equal(t, task.CodeChanged, refusal.Code)
}

func TestATaskLandsOnItsOwnBase(t *testing.T) {
	d := newDesk(t, "claude")
	d.Git(d.repo, "branch", "release")
	d.Must("merge", string(d.ready("a.txt", "fix\n", "--base", "release").ID))
	assert.Equal(t, "fix", d.Git(d.repo, "show", "release:a.txt"))
	assert.Equal(t, "a\n", d.Read(d.repo, "a.txt"))

	detached := string(d.ready("b.txt", "fix\n", "--base", d.Git(d.repo, "rev-parse", "HEAD")).ID)
	d.Refused(d.Drover("merge", detached), "branch")
	d.Must("merge", "--into", "release", detached)
	assert.Equal(t, "fix", d.Git(d.repo, "show", "release:b.txt"))
}

func TestDiscardLosesNothing(t *testing.T) {
	d := newDesk(t, "claude")
	done := d.ready(".gitignore", ".env\n")
	id := string(done.ID)
	files := map[string]string{"a.txt": "edited by hand\n", ".env": "SECRET=1\n", "nested/inner.txt": "in another repository\n"}
	for name, content := range files {
		d.Write(filepath.Join(done.Worktree, name), content)
	}
	d.Git(filepath.Join(done.Worktree, "nested"), "init")

	assert.Equal(t, task.Discarded, d.Task("discard", id).State)
	assert.NoDirExists(t, done.Worktree)
	assert.Equal(t, "main", d.Git(d.repo, "branch", "--format=%(refname:short)"))
	assert.NotContains(t, d.Git(d.repo, "log", "--all", "--patch"), "SECRET")
	d.Git(d.repo, "gc", "--prune=now")

	assert.Equal(t, task.Ready, d.Task("restore", id).State)
	for name, content := range files {
		assert.Equal(t, content, d.Read(done.Worktree, name))
	}
	assert.Equal(t, done.Branch, d.Git(done.Worktree, "branch", "--show-current"))
}
