package store

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestAForgottenTaskLeavesNoWordAndNoReference(t *testing.T) {
	const word = "quetzal"
	s := openTemporary(t)
	gone := someTask("gone", "p", 1)
	gone.Title = word
	gone.Convoy = "c"
	gone.Attempts[0] = task.Attempt{Number: 1, Executable: "cli", Ended: time.Now(), Verdict: &task.Verdict{Result: word}}
	other := someTask("other", "p", 2)
	other.Convoy = "c"
	other.After.Task = gone.ID
	other.Subtasks = []task.Subtask{{ID: gone.ID}}
	convoy := task.Convoy{ID: "c", Canary: gone.ID, Members: []task.ID{gone.ID, other.ID}}
	require.NoError(t, s.AddConvoy(convoy, []task.Task{gone, other}, []string{strings.Repeat(word+" ", 5000), "stays"}))
	for _, m := range []task.Message{{From: gone.ID, To: other.ID, Text: word}, {From: task.User, To: other.ID, Text: "stays"}} {
		_, err := s.AddMessage(m)
		require.NoError(t, err)
	}
	require.NoError(t, s.SetMarks(gone.ID, []string{word}, true))
	_, err := s.PutEvidence(gone.ID, task.Evidence{}, []byte(word))
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(s.dir, "tasks", "gone.1"), 0o700))
	require.NoError(t, s.BackUp())

	require.NoError(t, s.ForgetFiles(gone.ID))
	changed, err := s.Forget(gone.ID)
	require.NoError(t, err)
	assert.Equal(t, []task.ID{other.ID}, changed)
	var reading sync.WaitGroup
	reading.Go(func() {
		for range 200 {
			_, err := s.FindTask(other.ID)
			assert.NoError(t, err, "a read during the rewrite")
		}
	})
	require.NoError(t, s.Scrub())
	reading.Wait()

	files, _ := filepath.Glob(filepath.Join(s.dir, "tasks", "*"))
	assert.Empty(t, files)
	for _, path := range []string{s.db.path, s.db.path + backupSuffix} {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.False(t, strings.Contains(string(data), word) || strings.Contains(string(data), string(gone.ID)), path)
	}
	left, _, err := s.Tasks(Query{Search: "stays"})
	require.NoError(t, err)
	require.Len(t, left, 1)
	assert.Equal(t, task.Mail{Total: 1, ForTask: 1}, left[0].Mail)
	assert.Equal(t, map[Tally]int{tallyOf(&other): 1}, s.Counts())
	spends, err := s.Spends(time.Time{})
	require.NoError(t, err)
	assert.Len(t, spends, 1, "budgets still count it")
	next, err := s.AddMessage(task.Message{From: task.User, To: other.ID})
	require.NoError(t, err)
	assert.Equal(t, 3, next.ID)

	_, err = s.Forget(other.ID)
	require.NoError(t, err)
	convoys, err := s.Convoys()
	require.NoError(t, err)
	assert.Empty(t, convoys)
}
