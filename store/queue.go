package store

import (
	"time"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

var queueKey = []byte("queue")

// Queue is what the queue keeps apart from its tasks.
type Queue struct {
	// Settings is nil until the user has changed them.
	Settings *task.QueueSettings `json:"settings,omitempty"`
	Paused   bool                `json:"paused,omitempty"`
	// Pauses includes those that have ended, for their strikes.
	Pauses []task.QuotaPause `json:"pauses,omitempty"`
	// Order is the queue as the user arranged it, at the time Arranged.
	Order    []task.ID `json:"order,omitempty"`
	Arranged time.Time `json:"arranged,omitzero"`
}

// Queue returns the queue's record.
func (s *Store) Queue() (Queue, error) {
	return view(s, func(tx *bolt.Tx) (Queue, error) { return get[Queue](tx.Bucket(metaBucket), queueKey) })
}

// PutQueue replaces the queue's record.
func (s *Store) PutQueue(q Queue) error {
	return s.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), queueKey, q) })
}

// Advance applies change to a task as one durable step, with the prompt that it may return
// for the last attempt. If change fails, nothing is stored.
func (s *Store) Advance(id task.ID, change func(*task.Task) (prompt string, err error)) (task.Task, error) {
	return s.update(id, func(tx *bolt.Tx, t *task.Task) error {
		prompt, err := change(t)
		if err != nil || prompt == "" {
			return err
		}
		return putPrompt(tx, t, prompt)
	})
}
