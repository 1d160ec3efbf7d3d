package projects_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (s shop) refs() string { return s.Git(s.repo, "for-each-ref", "--format=%(refname)") }

func (s shop) prune() {
	s.Git(s.repo, "reflog", "expire", "--expire=now", "--all")
	s.Git(s.repo, "gc", "--quiet", "--prune=now")
}

func TestAClosedTaskLeavesTheRepositoryComesBackAndIsForgotten(t *testing.T) {
	const words = "quetzal"
	s := newShop(t)
	id := s.Start("claude", s.repo, "Add the "+words).ID
	turn := s.agent.Turn()
	turn.Write("a.txt", words+"\n")
	turn.Write("dump.sql", "")
	require.NoError(t, os.Truncate(filepath.Join(turn.Dir, "dump.sql"), task.LargeFile+1))
	turn.Finish("Added the " + words)
	ready := s.Settled(id, task.Ready, "")
	assert.Contains(t, s.do(id, "review"), "dump.sql")
	s.Refused(s.on(id, "forget"), "merge or discard it")

	assert.Contains(t, s.on(id, "merge").Stderr, "left out: dump.sql")
	assert.Equal(t, "refs/heads/main", s.refs())
	s.prune()
	s.do(id, "unmerge")
	assert.FileExists(t, filepath.Join(ready.Worktree, "dump.sql"))

	s.do(id, "discard")
	assert.Equal(t, "refs/heads/main", s.refs())
	s.Git(s.repo, "commit", "--amend", "-m", "Another start")
	s.prune()
	assert.Contains(t, s.do(id, "diff"), "+"+words)
	assert.Contains(t, s.Drover("disk", "free").Stderr, "only copy of dump.sql")
	disk, err := s.Client().Disk(s.Ctx)
	require.NoError(t, err)
	assert.Positive(t, disk.CheckpointsBytes)
	assert.Greater(t, disk.TotalBytes, task.LargeFile+disk.HistoryBytes+disk.CheckpointsBytes)
	s.do(id, "restore")
	assert.Equal(t, words+"\n", s.Read(ready.Worktree, "a.txt"))
	assert.FileExists(t, filepath.Join(ready.Worktree, "dump.sql"))

	s.do(id, "discard")
	s.Must("quit")
	updates, err := s.Client().Attend(s.Ctx)
	require.NoError(t, err)
	defer updates.Close()
	s.do(id, "forget")
	for update := (api.Update{}); update.Forgotten != id; {
		update, err = updates.Next()
		require.NoError(t, err)
	}
	s.Refused(s.on(id, "show"), "There is no task")
	for _, file := range s.FilesWith(words) {
		// The fake agent keeps a record of its own, as real ones do.
		assert.NotContains(t, file, string(s.Data))
		assert.NotContains(t, file, s.repo)
	}
	disk, err = s.Client().Disk(s.Ctx)
	require.NoError(t, err)
	assert.Empty(t, disk.Tasks)
	assert.Zero(t, disk.CheckpointsBytes+disk.CacheBytes)
}

func TestAnEngineTidiesWhatAnEarlierOneLeftInARepository(t *testing.T) {
	s := newShop(t)
	closed := s.ready()
	checkpoint := s.Git(s.repo, "rev-parse", "refs/drover/"+string(closed.ID)+"/1")
	follower := s.start("--draft", "--after", string(closed.ID))
	s.do(closed.ID, "discard")
	s.Refused(s.on(closed.ID, "forget"), "Task "+string(follower)+" follows")
	s.Must("quit")
	s.remove(string(s.Data), "objects")
	s.Git(s.repo, "update-ref", "refs/drover/"+string(closed.ID)+"/1", checkpoint)
	s.Git(s.repo, "update-ref", "refs/drover/elsewhere/1", "HEAD")

	s.Must("list")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Equal(c, "refs/drover/elsewhere/1\nrefs/heads/main", s.refs())
	}, time.Minute, 20*time.Millisecond)
	s.prune()
	s.do(closed.ID, "restore")
	assert.Equal(t, "new\n", s.Read(closed.Worktree, "a.txt"))
}
