package store

import (
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// messageRecords has a copy of a message for each task that it is from or to.
const messageRecords numberedRecords = "messages"

// Messages returns those to and from a task, oldest first.
func (s *Store) Messages(id task.ID) ([]task.Message, error) {
	return view(s, func(tx *bolt.Tx) ([]task.Message, error) { return listNumbered[task.Message](tx, messageRecords, id) })
}

// AddMessage numbers a message and stores it.
func (s *Store) AddMessage(m task.Message) (task.Message, error) {
	err := s.db.Update(func(tx *bolt.Tx) error {
		if err := roomFor(tx, m); err != nil {
			return err
		}
		all, err := tx.CreateBucketIfNotExists([]byte(messageRecords))
		if err != nil {
			return err
		}
		id, err := all.NextSequence()
		m.ID = int(id)
		if err != nil {
			return err
		}
		return putMessage(tx, m)
	})
	return m, err
}

func roomFor(tx *bolt.Tx, m task.Message) error {
	if m.From == task.User {
		return nil
	}
	earlier, err := listNumbered[task.Message](tx, messageRecords, m.From)
	if len(earlier) >= task.MaxMessages {
		return task.Refuse(task.CodeFull, "This task has had its %d messages; say the rest in your answer.", task.MaxMessages)
	}
	if unread := slices.DeleteFunc(earlier, func(e task.Message) bool { return !e.Awaits(m.To) }); len(unread) >= task.MaxUnread {
		return task.Refuse(task.CodeFull, "%d of your messages to %s are not acknowledged yet; send no more until they are.", len(unread), m.To)
	}
	return err
}

// Acknowledge marks those of a task's messages that are for reader: the given
// ones, or else all. It returns those that it changed.
func (s *Store) Acknowledge(id, reader task.ID, ids []int) (changed []task.Message, err error) {
	err = s.db.Update(func(tx *bolt.Tx) error {
		messages, err := listNumbered[task.Message](tx, messageRecords, id)
		if err != nil {
			return err
		}
		for _, wanted := range ids {
			if !slices.ContainsFunc(messages, func(m task.Message) bool { return m.ID == wanted && m.To == reader }) {
				return task.Refuse(task.CodeNotFound, "Task %s has no message %d for you; list the messages to see their ids.", id, wanted)
			}
		}
		changed = slices.DeleteFunc(messages, func(m task.Message) bool { return !m.Awaits(reader) || len(ids) > 0 && !slices.Contains(ids, m.ID) })
		for i := range changed {
			changed[i].Acknowledged = time.Now().UTC()
			if err := putMessage(tx, changed[i]); err != nil {
				return err
			}
		}
		return nil
	})
	return changed, err
}

// putMessage stores a message that is new or newly acknowledged, and keeps its tasks' counts true.
func putMessage(tx *bolt.Tx, m task.Message) error {
	for _, id := range []task.ID{m.From, m.To} {
		if id == task.User {
			continue
		}
		t, err := findTask(tx, id)
		if err != nil {
			return err
		}
		before := t
		change := -1
		if m.Acknowledged.IsZero() {
			t.Mail.Total = t.Mail.Total + 1
			change = 1
		}
		switch m.To {
		case task.User:
			t.Mail.ForUser += change
		case id:
			t.Mail.ForTask += change
		}
		if err := save(tx, &before, &t); err != nil {
			return err
		}
		if err := putNumbered(tx, messageRecords, id, m.ID, m); err != nil {
			return err
		}
	}
	return nil
}
