package projects_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func (s shop) disk() map[task.ID]api.TaskDisk {
	tasks := map[task.ID]api.TaskDisk{}
	for _, t := range harness.Decode[api.Disk](s.World, s.Drover("disk", "--json")).Tasks {
		tasks[t.ID] = t
	}
	return tasks
}

func TestCleanUpTearsDownAndKeepsOnlyWhatCannotBeMadeAgain(t *testing.T) {
	s := newShop(t)
	s.commit(".gitignore", "deps/\ndata/\n*.env\n")
	s.place("same.env", "A=1\n", "edited.env", "B=1\n")
	s.set("--copy", "*.env", "--setup", "mkdir deps data && touch deps/lib data/db", "--teardown", `cat a.txt > "$DROVER_REPO/../down"; echo no such container; exit 4`)
	ready := s.ready()
	s.Write(filepath.Join(ready.Worktree, "edited.env"), "B=2\n")
	s.Write(filepath.Join(ready.Worktree, "data", "db"), "rows")
	merged := s.on(ready.ID, "merge")
	require.Zero(t, merged.Code, merged.Stderr)
	assert.Contains(t, merged.Stderr, "exited with status 4: no such container")
	assert.Equal(t, "new\n", s.Read(s.Dir, "down"))
	assert.NoDirExists(t, ready.Worktree)
	assert.Equal(t, api.TaskDisk{ID: ready.ID, Title: ready.Title, State: task.Merged, Bytes: 8, Ignored: []string{"data", "edited.env"}}, s.disk()[ready.ID])
}

func TestFreeingTakesOnlyWhatFinishedTasksLeft(t *testing.T) {
	s := newShop(t)
	s.commit(".gitignore", "*.log\n")
	elsewhere := filepath.Join(s.Dir, "big disk")
	s.Write(filepath.Join(elsewhere, "theirs", "file"), "not Drover's")
	open, spare := s.ready(), s.ready()
	s.Refused(s.Drover("disk", "set", "--folder", filepath.Join(s.repo, "trees")), "inside the project")
	s.Must("disk", "set", "--folder", elsewhere)
	nested := s.ready()
	assert.Equal(t, elsewhere, filepath.Dir(nested.Worktree))

	s.Write(filepath.Join(spare.Worktree, "debug.log"), "12345")
	s.Git(nested.Worktree, "init", "inner")
	s.do(spare.ID, "discard")
	s.do(nested.ID, "discard")
	assert.Equal(t, []string{"debug.log"}, s.disk()[spare.ID].Ignored)
	s.Refused(s.on(open.ID, "disk", "free"), "still open")

	freed := s.Drover("disk", "free")
	assert.Equal(t, "Freed 5 B from 1 task.\n", freed.Stdout)
	assert.Contains(t, freed.Stderr, "include a Git repository")
	assert.Len(t, s.disk(), 2)
	s.do(nested.ID, "disk", "free")
	assert.Len(t, s.disk(), 1)
	assert.Equal(t, "new\n", s.Read(open.Worktree, "a.txt"))
	assert.FileExists(t, filepath.Join(elsewhere, "theirs", "file"))

	s.do(spare.ID, "restore")
	assert.Equal(t, "new\n", s.Read(spare.Worktree, "a.txt"))
}

func TestTheQueueIsHeldWhileTheDiskIsLow(t *testing.T) {
	s := newShop(t)
	s.Must("disk", "set", "--min-free-mb", "2000000000")
	held, stopped := s.start(), s.start()
	for _, id := range []task.ID{held, stopped} {
		waiting := s.Await(id, func(t api.Task) bool { return strings.Contains(t.Activity, "disk space") })
		assert.Equal(t, task.Queued, waiting.State)
	}
	s.do(stopped, "stop")
	s.Settled(stopped, task.Stopped, "")
	s.Must("disk", "set", "--min-free-mb", "0")
	s.work("new\n")
	s.Settled(held, task.Ready, "")
}
