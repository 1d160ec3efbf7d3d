package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

const evidenceRecords numberedRecords = "evidence"

// Evidence returns what was recorded for a task, oldest first.
func (s *Store) Evidence(id task.ID) ([]task.Evidence, error) {
	return view(s, func(tx *bolt.Tx) ([]task.Evidence, error) {
		return listNumbered[task.Evidence](tx, evidenceRecords, id)
	})
}

// PutEvidence replaces the record with the same number, or adds one that has none. The picture may be nil.
func (s *Store) PutEvidence(id task.ID, e task.Evidence, picture []byte) (task.Evidence, error) {
	_, err := s.update(id, func(tx *bolt.Tx, t *task.Task) error {
		if e.Number == 0 {
			t.Recorded++
			e.Number = t.Recorded
		}
		if picture != nil {
			file, err := openTaskFile(s.picturePath(id, e.Number), os.O_WRONLY|os.O_TRUNC)
			if err != nil {
				return err
			}
			_, err = file.Write(picture)
			if err = errors.Join(err, file.Close()); err != nil {
				return err
			}
		}
		return putNumbered(tx, evidenceRecords, id, e.Number, e)
	})
	return e, err
}

func (s *Store) picturePath(id task.ID, number int) string {
	return s.taskFile(id, fmt.Sprintf("evidence-%d.png", number))
}

// Picture returns the PNG of a piece of evidence.
func (s *Store) Picture(id task.ID, number int) ([]byte, error) {
	picture, err := os.ReadFile(s.picturePath(id, number))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, task.Refuse(task.CodeNotFound, "Task %s has no picture %d; `drover evidence %[1]s` lists them.", id, number)
	}
	return picture, err
}
