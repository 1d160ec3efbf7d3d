package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

var firstEnd = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// storeOfSpends holds tasks that ended an hour apart, and was written before usage had an index.
func storeOfSpends(t testing.TB, tasks int) *Store {
	dir := t.TempDir()
	s, err := Open(dir)
	require.NoError(t, err)
	require.NoError(t, s.db.Update(func(tx *bolt.Tx) error {
		for i := range tasks {
			ended := firstEnd.Add(time.Duration(i) * time.Hour)
			verdict := &task.Verdict{Usage: task.Usage{Input: new(int64(i)), Output: new(int64(7)), CostUSD: new(0.02)}}
			ran := task.Attempt{Number: 1, Options: task.Options{Agent: "claude"}, Executable: "/bin/claude", Ended: ended, Verdict: verdict}
			neverStarted := task.Attempt{Number: 2, Ended: ended, Verdict: &task.Verdict{State: task.Stopped}}
			record := task.Task{ID: task.ID(fmt.Sprintf("%08x", i)), Workspaces: []task.Workspace{{Repo: "/project"}}, Attempts: []task.Attempt{ran, neverStarted}}
			require.NoError(t, put(tx.Bucket(tasksBucket), []byte(record.ID), record))
		}
		return tx.DeleteBucket(usageBucket)
	}))
	require.NoError(t, s.Close())
	s, err = Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestUsageIsIndexedFromOlderDataAndOnlyOnce(t *testing.T) {
	s := storeOfSpends(t, 3)
	_, err := s.Advance("00000002", func(*task.Task) (string, error) { return "", nil })
	require.NoError(t, err)
	spends, err := s.Spends(firstEnd.Add(time.Hour))
	require.NoError(t, err)
	require.Len(t, spends, 2)
	assert.Equal(t, []int64{1, 2}, []int64{*spends[0].Input, *spends[1].Input})
}

func BenchmarkSpendsOf10000Tasks(b *testing.B) {
	s := storeOfSpends(b, 10_000)
	for b.Loop() {
		spends, err := s.Spends(time.Time{})
		require.NoError(b, err)
		require.Len(b, spends, 10_000)
	}
}
