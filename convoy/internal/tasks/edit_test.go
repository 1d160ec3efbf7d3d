package tasks

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

func queued(id, follows task.ID) task.Task {
	t := task.Task{ID: id, Title: "Old", State: task.Queued, Attempts: []task.Attempt{{Number: 1}}, Workspaces: []task.Workspace{{Project: "shop"}}}
	t.After.Task = follows
	return t
}

func TestATaskMayFollowAnyOtherThatDoesNotLeadBackToIt(t *testing.T) {
	db, err := store.Open(t.TempDir())
	require.NoError(t, err)
	defer db.Close()
	for _, waiting := range []task.Task{queued("aaaa0001", ""), queued("bbbb0002", "aaaa0001"), queued("cccc0003", "bbbb0002")} {
		_, err := db.AddTask(waiting, "Fix it")
		require.NoError(t, err)
	}
	s := &Service{Store: db}

	after := task.After{Task: "aaaa"}
	require.NoError(t, s.checkAfter("cccc0003", &after))
	assert.Equal(t, task.ID("aaaa0001"), after.Task)
	assert.ErrorContains(t, s.checkAfter("aaaa0001", &task.After{Task: "cccc"}), "aaaa0001 after cccc0003 after bbbb0002 after aaaa0001")
	assert.ErrorContains(t, s.checkAfter("aaaa0001", &task.After{Task: "aaaa"}), "cycle")
}

func TestOnlyATaskThatHasNeverRunChangesWhereItStarts(t *testing.T) {
	fresh := queued("aaaa0001", "")
	prompt, err := applyEdit(&fresh, api.TaskEdit{Prompt: new("New\nand more"), Draft: new(true)})
	require.NoError(t, err)
	assert.Equal(t, "New\nand more", prompt)
	assert.Equal(t, "New", fresh.Title)
	assert.Equal(t, task.Draft, fresh.State)
	assert.True(t, fresh.Floating)

	ran := queued("aaaa0001", "")
	ran.Attempts = []task.Attempt{{Number: 1, Started: time.Now()}, {Number: 2}}
	for _, edit := range []api.TaskEdit{{Draft: new(true)}, {After: &task.After{Task: "bbbb0002"}}} {
		_, err := applyEdit(&ran, edit)
		assert.ErrorContains(t, err, "has already run")
	}
	_, err = applyEdit(&ran, api.TaskEdit{Prompt: new("A follow-up")})
	require.NoError(t, err)
	assert.Equal(t, "Old", ran.Title)
}
