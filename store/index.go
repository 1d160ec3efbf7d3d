package store

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// The index lists every task twice, under everyGroup and under its own group,
// as "group/created/id". The value is "projects\nstate\nagent\nnames", so that a
// query decodes only the tasks that it returns.
const everyGroup = "all"

func indexKey(group task.Group, t *task.Task) []byte {
	return fmt.Appendf(nil, "%s/%016x/%s", group, t.Created.UnixNano(), t.ID)
}

func reindex(tx *bolt.Tx, before, after *task.Task) error {
	index := tx.Bucket(indexBucket)
	if before != nil {
		if err := index.Delete(indexKey(before.State.Group(), before)); err != nil {
			return err
		}
	}
	workspace := after.Workspaces[0]
	words := []string{after.Title, string(after.ID), workspace.Branch}
	for _, attempt := range after.Attempts {
		words = append(words, string(attempt.Agent))
	}
	for _, w := range after.Workspaces {
		words = append(words, task.ProjectName(w.Repo))
	}
	value := fmt.Appendf(nil, "%s\n%s\n%s\n%s", projectsOf(after), after.State, after.Last().Agent, searchable(strings.Join(words, " ")))
	if err := index.Put(indexKey(everyGroup, after), value); err != nil {
		return err
	}
	return index.Put(indexKey(after.State.Group(), after), value)
}

// Query selects tasks. The zero value selects all.
type Query struct {
	Group   task.Group
	Project task.ProjectID
	Agent   task.AgentID
	States  []task.State
	Search  string
	Limit   int
	// After is the next of the page before.
	After string
}

// filter reads a value of the index.
func (q Query) filter(value []byte) (names []byte, passes bool) {
	project, rest, _ := bytes.Cut(value, []byte("\n"))
	state, rest, _ := bytes.Cut(rest, []byte("\n"))
	agent, names, _ := bytes.Cut(rest, []byte("\n"))
	return names, (q.Project == "" || listsProject(project, q.Project)) && (q.Agent == "" || string(agent) == string(q.Agent)) &&
		(len(q.States) == 0 || slices.Contains(q.States, task.State(state)))
}

// Tasks returns a page of tasks, newest first, and the After of the next page.
func (s *Store) Tasks(q Query) (page []task.Task, next string, err error) {
	prefix := []byte(cmp.Or(q.Group, everyGroup) + "/")
	err = s.db.View(func(tx *bolt.Tx) error {
		cursor := tx.Bucket(indexBucket).Cursor()
		search := newSearch(tx, q.Search)
		var key, value, last []byte
		if past, _ := cursor.Seek(fmt.Appendf(nil, "%s%s", prefix, cmp.Or(q.After, "~"))); past == nil {
			key, value = cursor.Last()
		} else {
			key, value = cursor.Prev()
		}
		for ; bytes.HasPrefix(key, prefix); key, value = cursor.Prev() {
			id := key[bytes.LastIndexByte(key, '/')+1:]
			if names, passes := q.filter(value); !passes || !search.finds(id, names) {
				continue
			}
			if q.Limit > 0 && len(page) == q.Limit {
				next = string(last[len(prefix):])
				return nil
			}
			t, err := get[task.Task](tx.Bucket(tasksBucket), id)
			if err != nil {
				return err
			}
			page = append(page, t)
			last = key
		}
		return nil
	})
	return page, next, err
}

// Tally is what tasks are counted by.
type Tally struct {
	Project task.ProjectID
	Group   task.Group
	linked  string
}

func tallyOf(t *task.Task) Tally { return tallyFor(projectsOf(t), t.State.Group()) }

func (s *Store) count(tx *bolt.Tx) error {
	cursor := tx.Bucket(indexBucket).Cursor()
	for _, group := range task.Groups() {
		prefix := []byte(group + "/")
		for key, value := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, value = cursor.Next() {
			project, _, _ := bytes.Cut(value, []byte("\n"))
			s.counts[tallyFor(string(project), group)]++
		}
	}
	return nil
}

// Counts returns how many tasks each project has in each group that has any.
func (s *Store) Counts() map[Tally]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.counts, func(_ Tally, n int) bool { return n == 0 })
	return maps.Clone(s.counts)
}
