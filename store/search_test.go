package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestSearchCoversEveryTurnInAnyLetterCase(t *testing.T) {
	s := openTemporary(t)
	add := func(id task.ID, age int, prompt string) {
		made := someTask(id, "p", age)
		made.Workspaces[0].Repo, made.Attempts[0].Agent = "/code/Läden-"+string(id), "claude"
		_, err := s.AddTask(made, prompt)
		require.NoError(t, err)
	}
	add("a1", 0, strings.Repeat("padding ", 100_000)+"Straße ΟΔΟΣ\r\ncafe\u0301 İstanbul 設計メモ")
	add("a12", 1, "Something else")
	_, err := s.Advance("a12", func(t *task.Task) (string, error) {
		t.Attempts[0].Verdict = &task.Verdict{Result: "Renamed the Widget"}
		t.State, t.Attempts = task.Merged, append(t.Attempts, task.Attempt{Number: 2, Options: task.Options{Agent: "codex"}})
		return "Теперь тесты", nil
	})
	require.NoError(t, err)

	found := func(q Query) (ids []task.ID) {
		page, _, err := s.Tasks(q)
		require.NoError(t, err)
		for _, t := range page {
			ids = append(ids, t.ID)
		}
		return ids
	}
	for search, want := range map[string][]task.ID{
		"STRASSE": {"a1"}, "οδος": {"a1"}, "CAFÉ": {"a1"}, "istanbul": {"a1"}, "設計": {"a1"},
		"ТЕСТЫ widget something codex": {"a12"}, "LÄDEN": {"a1", "a12"}, " ": {"a1", "a12"},
		"widget straße": nil, "merged": nil,
	} {
		assert.Equal(t, want, found(Query{Search: search}), search)
	}
	assert.Equal(t, []task.ID{"a1"}, found(Query{Agent: "claude"}))
	assert.Equal(t, []task.ID{"a12"}, found(Query{States: []task.State{task.Ready, task.Merged}}))
	assert.Empty(t, found(Query{States: []task.State{task.Discarded}}))
}

func TestALongHistoryIsSearchedToItsEnd(t *testing.T) {
	s := openTemporary(t)
	tasks, prompts := make([]task.Task, mostProbes+10), make([]string, mostProbes+10)
	for i := range tasks {
		tasks[i], prompts[i] = someTask(task.ID(fmt.Sprintf("%04d", i)), "p", i), "common"
	}
	for _, i := range []int{0, mostProbes - 1, mostProbes + 5} {
		prompts[i], tasks[i].Attempts[0].Verdict = "rare", &task.Verdict{Result: "answer"}
	}
	prompts[mostProbes+6] = "rare"
	require.NoError(t, s.AddConvoy(task.Convoy{ID: "c"}, tasks, prompts))
	page, _, err := s.Tasks(Query{Search: "answer title rare"})
	require.NoError(t, err)
	require.Len(t, page, 3)
	assert.Equal(t, tasks[mostProbes+5].ID, page[2].ID)
}
