package store

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// FindTask returns the task whose id is, or uniquely starts with, prefix.
func (s *Store) FindTask(prefix task.ID) (task.Task, error) {
	return view(s, func(tx *bolt.Tx) (task.Task, error) { return findTask(tx, prefix) })
}

// FindRef is FindTask, with the task narrowed to the workspace that ref names.
func (s *Store) FindRef(ref task.Ref) (task.Task, error) {
	t, err := s.FindTask(ref.ID)
	if err != nil {
		return t, err
	}
	err = t.Choose(ref.Workspace)
	return t, err
}

func findTask(tx *bolt.Tx, name task.ID) (task.Task, error) {
	tasks := tx.Bucket(tasksBucket)
	prefix := []byte(strings.ToLower(strings.TrimSpace(string(name))))
	cursor := tasks.Cursor()
	first, _ := cursor.Seek(prefix)
	if len(prefix) == 0 || !bytes.HasPrefix(first, prefix) {
		return task.Task{}, task.Refuse(task.CodeNotFound, "There is no task %q; `drover list` shows their ids.", prefix)
	}
	if second, _ := cursor.Next(); bytes.HasPrefix(second, prefix) {
		return task.Task{}, task.Refuse(task.CodeInvalid, "More than one task starts with %q, such as %s and %s; give more of the id.", prefix, first, second)
	}
	return get[task.Task](tasks, first)
}

// AddTask stores a new task together with its first prompt.
func (s *Store) AddTask(t task.Task, prompt string) (task.Task, error) {
	return s.write(func(tx *bolt.Tx) (before, after *task.Task, err error) {
		if tx.Bucket(tasksBucket).Get([]byte(t.ID)) != nil {
			return nil, nil, fmt.Errorf("task %s already exists", t.ID)
		}
		return nil, &t, putPrompt(tx, &t, prompt)
	})
}

func (s *Store) update(id task.ID, change func(*bolt.Tx, *task.Task) error) (task.Task, error) {
	return s.write(func(tx *bolt.Tx) (before, after *task.Task, err error) {
		t, err := findTask(tx, id)
		if err != nil {
			return nil, nil, err
		}
		// A shallow copy will do: the index reads only fields that are values, and
		// the project, which never changes.
		old := t
		return &old, &t, change(tx, &t)
	})
}

func (s *Store) write(step func(*bolt.Tx) (before, after *task.Task, err error)) (task.Task, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var before, after *task.Task
	err := s.db.Update(func(tx *bolt.Tx) (err error) {
		if before, after, err = step(tx); err != nil {
			return err
		}
		return save(tx, before, after)
	})
	if err != nil {
		return task.Task{}, err
	}
	if before != nil {
		s.counts[tallyOf(before)]--
	}
	s.counts[tallyOf(after)]++
	return *after, nil
}

// save stores a task with its indexes. before is nil for a new one.
func save(tx *bolt.Tx, before, after *task.Task) error {
	// Strictly later, even if the clock was set back.
	if now := time.Now().UTC(); now.After(after.Updated) {
		after.Updated = now
	} else {
		after.Updated = after.Updated.Add(time.Microsecond)
	}
	if err := reindex(tx, before, after); err != nil {
		return err
	}
	if err := indexResults(tx, after); err != nil {
		return err
	}
	if err := indexOpinion(tx, after); err != nil {
		return err
	}
	if err := indexUsage(tx, after); err != nil {
		return err
	}
	if err := releaseConvoy(tx, after); err != nil {
		return err
	}
	return put(tx.Bucket(tasksBucket), []byte(after.ID), after)
}

func promptKey(id task.ID, attempt int) []byte { return fmt.Appendf(nil, "%s/%d", id, attempt) }

func putPrompt(tx *bolt.Tx, t *task.Task, prompt string) error {
	if err := indexWords(tx, t.ID, t.Last().Number, "prompt", prompt); err != nil {
		return err
	}
	return tx.Bucket(promptsBucket).Put(promptKey(t.ID, t.Last().Number), []byte(prompt))
}

// Prompt returns what the user asked of an attempt.
func (s *Store) Prompt(id task.ID, attempt int) (string, error) {
	return view(s, func(tx *bolt.Tx) (string, error) {
		return string(tx.Bucket(promptsBucket).Get(promptKey(id, attempt))), nil
	})
}
