package store

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

func openTemporary(t *testing.T) *Store {
	s, err := Open(t.TempDir())
	require.NoError(t, err)
	s.db.bolt.NoSync = true
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func someTask(id task.ID, project task.ProjectID, age int) task.Task {
	return task.Task{
		ID: id, Title: "Title " + string(id), State: task.Queued, Created: time.Unix(int64(1e9-age), 0).UTC(),
		Workspaces: []task.Workspace{{Project: project}}, Attempts: []task.Attempt{{Number: 1}},
	}
}

func TestQueriesAndCountsFollowEveryChange(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := openTemporary(t)
		projects := rapid.SampledFrom([]task.ProjectID{"p", "q"})
		var all []task.Task
		for i := range rapid.IntRange(1, 12).Draw(r, "tasks") {
			added, err := s.AddTask(someTask(task.ID(fmt.Sprintf("%04d", i)), projects.Draw(r, "project"), i), "prompt")
			require.NoError(r, err)
			all = append(all, added)
		}
		for _, i := range rapid.SliceOf(rapid.IntRange(0, len(all)-1)).Draw(r, "changed") {
			state := rapid.SampledFrom(task.States()).Draw(r, "state")
			var err error
			all[i], err = s.Advance(all[i].ID, func(t *task.Task) (string, error) { t.State = state; return "", nil })
			require.NoError(r, err)
		}

		q := Query{
			Group:   rapid.SampledFrom(append(task.Groups(), "")).Draw(r, "group"),
			Project: rapid.OneOf(projects, rapid.Just[task.ProjectID]("")).Draw(r, "in"), Limit: rapid.IntRange(0, 4).Draw(r, "limit"),
		}
		want, got, counts := []task.Task{}, []task.Task{}, map[Tally]int{}
		for _, t := range all {
			counts[tallyOf(&t)]++
			if slices.Contains([]task.Group{"", t.State.Group()}, q.Group) && slices.Contains([]task.ProjectID{"", t.Workspaces[0].Project}, q.Project) {
				want = append(want, t)
			}
		}
		for more := true; more; more = q.After != "" {
			page, next, err := s.Tasks(q)
			require.NoError(r, err)
			got, q.After = append(got, page...), next
		}
		require.Equal(r, want, got)
		require.Equal(r, counts, s.Counts())

		require.NoError(r, s.Close())
		reopened, err := Open(s.dir)
		require.NoError(r, err)
		defer reopened.Close()
		require.Equal(r, counts, reopened.Counts())
	})
}

func TestAPrefixMustBeUnique(t *testing.T) {
	s := openTemporary(t)
	for _, id := range []task.ID{"ab12", "ab34"} {
		_, err := s.AddTask(someTask(id, "p", 0), "prompt")
		require.NoError(t, err)
	}
	found, err := s.FindTask(" AB3 ")
	require.NoError(t, err)
	assert.Equal(t, task.ID("ab34"), found.ID)
	_, err = s.FindTask("ab")
	assert.ErrorContains(t, err, "ab12 and ab34")
	_, err = s.FindTask("")
	assert.ErrorContains(t, err, "no task")
}

func TestAFailedChangeStoresNothing(t *testing.T) {
	s := openTemporary(t)
	added, err := s.AddTask(someTask("ab12", "p", 0), "first")
	require.NoError(t, err)
	_, err = s.Advance(added.ID, func(t *task.Task) (string, error) {
		t.State = task.Ready
		return "second", errors.New("refused")
	})
	require.Error(t, err)
	found, err := s.FindTask(added.ID)
	require.NoError(t, err)
	assert.Equal(t, added, found)
	assert.Equal(t, map[Tally]int{{Project: "p", Group: task.GroupQueued}: 1}, s.Counts())
}
