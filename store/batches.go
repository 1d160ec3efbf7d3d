package store

import (
	"bytes"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

var batchesBucket = []byte("batches")

// AddBatch stores a batch with its tasks and their first prompts: all, or nothing.
func (s *Store) AddBatch(b task.Batch, tasks []task.Task, prompts []string) error {
	return addWithTasks(s, batchesBucket, string(b.ID), b, tasks, prompts)
}

// FindBatch returns the batch whose id is, or uniquely starts with, name.
func (s *Store) FindBatch(name task.BatchID) (task.Batch, error) {
	return view(s, func(tx *bolt.Tx) (task.Batch, error) {
		return findRecord[task.Batch](tx.Bucket(batchesBucket), "batch", string(name))
	})
}

// UpdateBatch stores a change to a batch, unless change refuses it.
func (s *Store) UpdateBatch(name task.BatchID, change func(*task.Batch) error) (b task.Batch, err error) {
	err = s.db.Update(func(tx *bolt.Tx) error {
		batches := tx.Bucket(batchesBucket)
		if b, err = findRecord[task.Batch](batches, "batch", string(name)); err != nil {
			return err
		}
		if err := change(&b); err != nil {
			return err
		}
		return put(batches, []byte(b.ID), b)
	})
	return b, err
}

// Batches returns every batch, newest first.
func (s *Store) Batches() ([]task.Batch, error) {
	batches, err := everyRecord[task.Batch](s, batchesBucket)
	slices.SortFunc(batches, func(a, b task.Batch) int { return b.Created.Compare(a.Created) })
	return batches, err
}

// BatchMembers returns a batch's tasks, in its order.
func (s *Store) BatchMembers(b task.Batch) ([]task.Task, error) {
	return s.Members(task.Convoy{Members: b.Members})
}

// leaveBatch deletes a batch with its last task.
func leaveBatch(tx *bolt.Tx, t *task.Task) error {
	if t.Batch == "" {
		return nil
	}
	batches := tx.Bucket(batchesBucket)
	b, err := get[task.Batch](batches, []byte(t.Batch))
	if err != nil {
		return err
	}
	b.Members = slices.DeleteFunc(b.Members, func(id task.ID) bool { return id == t.ID })
	if len(b.Members) == 0 {
		return batches.Delete([]byte(t.Batch))
	}
	return put(batches, []byte(b.ID), b)
}

// addWithTasks stores the record of a convoy or a batch in one step with its tasks.
func addWithTasks[T any](s *Store, bucket []byte, id string, record T, tasks []task.Task, prompts []string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.db.Update(func(tx *bolt.Tx) error {
		if tx.Bucket(bucket).Get([]byte(id)) != nil {
			return fmt.Errorf("%s already exists among the %s", id, bucket)
		}
		for i := range tasks {
			if err := insert(tx, &tasks[i], prompts[i]); err != nil {
				return err
			}
		}
		return put(tx.Bucket(bucket), []byte(id), record)
	})
	for i := 0; err == nil && i < len(tasks); i++ {
		s.counts[tallyOf(&tasks[i])]++
	}
	return err
}

// findRecord returns the convoy or batch whose id is, or uniquely starts with, name. kind is its command too.
func findRecord[T any](bucket *bolt.Bucket, kind, name string) (record T, err error) {
	prefix := folded(name)
	cursor := bucket.Cursor()
	first, _ := cursor.Seek(prefix)
	if len(prefix) == 0 || !bytes.HasPrefix(first, prefix) {
		return record, task.Refuse(task.CodeNotFound, "There is no %s %q; `drover %[1]s list` shows their ids.", kind, prefix)
	}
	if second, _ := cursor.Next(); bytes.HasPrefix(second, prefix) {
		return record, task.Refuse(task.CodeInvalid, "More than one %s starts with %q; give more of the id.", kind, prefix)
	}
	return get[T](bucket, first)
}
