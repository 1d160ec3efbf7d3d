package store

import (
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

var (
	convoysBucket = []byte("convoys")
	groupsBucket  = []byte("project-groups")
)

// AddConvoy stores a convoy with its tasks and their first prompts: all, or nothing.
func (s *Store) AddConvoy(c task.Convoy, tasks []task.Task, prompts []string) error {
	return addWithTasks(s, convoysBucket, string(c.ID), c, tasks, prompts)
}

// FindConvoy returns the convoy whose id is, or uniquely starts with, name.
func (s *Store) FindConvoy(name task.ConvoyID) (task.Convoy, error) {
	return view(s, func(tx *bolt.Tx) (task.Convoy, error) {
		return findRecord[task.Convoy](tx.Bucket(convoysBucket), "convoy", string(name))
	})
}

// PutConvoy replaces a convoy's record.
func (s *Store) PutConvoy(c task.Convoy) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(convoysBucket), []byte(c.ID), c) })
}

// Convoys returns every convoy, newest first.
func (s *Store) Convoys() ([]task.Convoy, error) {
	convoys, err := everyRecord[task.Convoy](s, convoysBucket)
	slices.SortFunc(convoys, func(a, b task.Convoy) int { return b.Created.Compare(a.Created) })
	return convoys, err
}

// Members returns a convoy's tasks, in its order.
func (s *Store) Members(c task.Convoy) ([]task.Task, error) {
	return view(s, func(tx *bolt.Tx) (tasks []task.Task, err error) {
		tasks = make([]task.Task, len(c.Members))
		for i := 0; err == nil && i < len(tasks); i++ {
			tasks[i], err = findTask(tx, c.Members[i])
		}
		return tasks, err
	})
}

// ProjectGroups returns every saved group, by name.
func (s *Store) ProjectGroups() ([]task.ProjectGroup, error) {
	return everyRecord[task.ProjectGroup](s, groupsBucket)
}

// ProjectGroup returns the group of a name, in any letter case.
func (s *Store) ProjectGroup(name string) (task.ProjectGroup, error) {
	group, err := view(s, func(tx *bolt.Tx) (task.ProjectGroup, error) {
		return get[task.ProjectGroup](tx.Bucket(groupsBucket), folded(name))
	})
	if err == nil && group.Name == "" {
		err = task.Refuse(task.CodeNotFound, "There is no group %q; `drover group list` shows their names.", task.OneLine(name, 60))
	}
	return group, err
}

// PutProjectGroup adds or replaces a group.
func (s *Store) PutProjectGroup(group task.ProjectGroup) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(groupsBucket), folded(group.Name), group) })
}

// DeleteProjectGroup forgets a group.
func (s *Store) DeleteProjectGroup(name string) error {
	return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(groupsBucket).Delete(folded(name)) })
}

func folded(name string) []byte { return []byte(strings.ToLower(strings.TrimSpace(name))) }

func everyRecord[T any](s *Store, name []byte) ([]T, error) {
	return view(s, func(tx *bolt.Tx) ([]T, error) {
		records := []T{}
		bucket := tx.Bucket(name)
		// Peek reads a database as it is, and one from an earlier release lacks the newer buckets.
		if bucket == nil {
			return records, nil
		}
		err := bucket.ForEach(func(key, _ []byte) error {
			record, err := get[T](bucket, key)
			records = append(records, record)
			return err
		})
		return records, err
	})
}
