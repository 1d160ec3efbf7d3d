package projects_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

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

func TestFreeingTakesOnlyWhatFinishedTasksLeft(t *testing.T) {
	s := newShop(t)
	s.commit(".gitignore", "*.log\n")
	elsewhere := filepath.Join(s.Dir, "big disk")
	s.Write(filepath.Join(elsewhere, "theirs", "file"), "not Drover's")
	open, spare := s.ready(), s.ready()
	s.Refused(s.Drover("disk", "set", "--folder", filepath.Join(s.repo, "trees")), "inside the project")
	s.Must("disk", "set", "--folder", elsewhere, "--min-free-mb", "7")
	assert.Equal(t, 7, harness.Decode[api.Disk](s.World, s.Drover("disk", "--json")).MinFreeMB)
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
