package store

import (
	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// HoldsConvoy reports whether a task is a canary whose convoy still waits for it.
func (s *Store) HoldsConvoy(t *task.Task) bool {
	if t.Convoy == "" {
		return false
	}
	c, err := s.FindConvoy(t.Convoy)
	return err == nil && c.Held() && c.Canary == t.ID
}

// releaseConvoy releases a convoy in the transaction that stores its canary's
// step for that, so a crash leaves both or neither.
func releaseConvoy(tx *bolt.Tx, t *task.Task) error {
	if t.Autopilot == nil || len(t.Autopilot.Steps) == 0 || t.Autopilot.Steps[len(t.Autopilot.Steps)-1].Kind != task.StepRelease {
		return nil
	}
	convoys := tx.Bucket(convoysBucket)
	c, err := get[task.Convoy](convoys, []byte(t.Convoy))
	if err != nil || !c.Held() {
		return err
	}
	c.Released = true
	return put(convoys, []byte(c.ID), c)
}
