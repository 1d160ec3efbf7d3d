package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// ForgetFiles deletes a task's journals, transcript, pictures and attached files, and those of its opinions.
func (s *Store) ForgetFiles(id task.ID) error {
	all := filepath.Join(s.dir, "tasks")
	entries, err := os.ReadDir(all)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if owner, _, _ := strings.Cut(entry.Name(), "."); owner == string(id) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(all, entry.Name())))
		}
	}
	return err
}

// Forget deletes a task's records in one step with every reference to it, and returns the tasks that had one.
// Its text stays in the database's free pages, and in the backup, until [Store.Scrub].
func (s *Store) Forget(id task.ID) (changed []task.ID, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var t task.Task
	err = s.db.Update(func(tx *bolt.Tx) (err error) {
		if t, err = findTask(tx, id); err != nil {
			return err
		}
		if changed, err = dropReferences(tx, t.ID); err != nil {
			return err
		}
		return errors.Join(leaveConvoy(tx, &t), leaveBatch(tx, &t), unnameUsage(tx, t.ID), deleteRecords(tx, &t), tx.Bucket(metaBucket).Put(scrubKey, []byte{1}))
	})
	if err != nil {
		return nil, err
	}
	s.counts[tallyOf(&t)]--
	return changed, nil
}

func deleteRecords(tx *bolt.Tx, t *task.Task) error {
	id := []byte(t.ID)
	index := tx.Bucket(indexBucket)
	err := errors.Join(tx.Bucket(tasksBucket).Delete(id), tx.Bucket(opinionsBucket).Delete(id),
		index.Delete(indexKey(everyGroup, t)), index.Delete(indexKey(t.State.Group(), t)))
	for _, name := range [][]byte{promptsBucket, wordsBucket, marksBucket} {
		bucket := tx.Bucket(name)
		for _, key := range keysUnder(bucket, []byte(t.ID+"/")) {
			err = errors.Join(err, bucket.Delete(key))
		}
	}
	for _, name := range []numberedRecords{messageRecords, evidenceRecords} {
		if all := tx.Bucket([]byte(name)); all != nil && all.Bucket(id) != nil {
			err = errors.Join(err, all.DeleteBucket(id))
		}
	}
	return err
}

// keysUnder returns copies of the keys that have a prefix. The bucket may be nil.
func keysUnder(bucket *bolt.Bucket, prefix []byte) (keys [][]byte) {
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	for key, _ := cursor.Seek(prefix); key != nil && bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
		keys = append(keys, bytes.Clone(key))
	}
	return keys
}

// dropReferences takes a task out of the records of its followers, its parent and those that it exchanged messages with.
func dropReferences(tx *bolt.Tx, id task.ID) (changed []task.ID, err error) {
	messages, err := listNumbered[task.Message](tx, messageRecords, id)
	if err != nil {
		return nil, err
	}
	tasks := tx.Bucket(tasksBucket)
	for _, key := range keysUnder(tasks, nil) {
		other := task.ID(key)
		exchanged := slices.DeleteFunc(slices.Clone(messages), func(m task.Message) bool { return m.From != other && m.To != other })
		if other == id || len(exchanged) == 0 && !bytes.Contains(tasks.Get(key), fmt.Appendf(nil, "%q", id)) {
			continue
		}
		t, err := get[task.Task](tasks, key)
		if err != nil {
			return nil, err
		}
		before := t
		t.After = t.After.Without(id)
		t.BuiltOn = slices.DeleteFunc(t.BuiltOn, func(earlier task.ID) bool { return earlier == id })
		t.Subtasks = slices.DeleteFunc(t.Subtasks, func(s task.Subtask) bool { return s.ID == id })
		for _, m := range exchanged {
			if err := dropMessage(tx, &t, m); err != nil {
				return nil, err
			}
		}
		if err := save(tx, &before, &t); err != nil {
			return nil, err
		}
		changed = append(changed, other)
	}
	return changed, nil
}

func dropMessage(tx *bolt.Tx, t *task.Task, m task.Message) error {
	t.Mail.Total--
	if m.Awaits(t.ID) {
		t.Mail.ForTask--
	}
	return deleteNumbered(tx, messageRecords, t.ID, m.ID)
}

// leaveConvoy deletes a convoy with its last task.
func leaveConvoy(tx *bolt.Tx, t *task.Task) error {
	if t.Convoy == "" {
		return nil
	}
	convoys := tx.Bucket(convoysBucket)
	c, err := get[task.Convoy](convoys, []byte(t.Convoy))
	if err != nil {
		return err
	}
	c.Members = slices.DeleteFunc(c.Members, func(id task.ID) bool { return id == t.ID })
	if len(c.Members) == 0 {
		return convoys.Delete([]byte(t.Convoy))
	}
	if c.Canary == t.ID {
		c.Canary = ""
	}
	return put(convoys, []byte(c.ID), c)
}

// unnameUsage keeps what a task has spent, since budgets count it, under keys that do not name the task.
func unnameUsage(tx *bolt.Tx, id task.ID) error {
	usage := tx.Bucket(usageBucket)
	for _, key := range keysUnder(usage, nil) {
		ended, rest, _ := strings.Cut(string(key), "/")
		if !strings.HasPrefix(rest, string(id)+"/") {
			continue
		}
		number, err := usage.NextSequence()
		if err != nil {
			return err
		}
		if err := usage.Put(fmt.Appendf(nil, "%s/forgotten/%d", ended, number), bytes.Clone(usage.Get(key))); err != nil {
			return err
		}
		if err := usage.Delete(key); err != nil {
			return err
		}
	}
	return nil
}
