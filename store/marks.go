package store

import (
	"bytes"
	"slices"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// marksBucket has a key for each viewed hunk, and is made with the first one.
var marksBucket = []byte("marks")

// Marks returns the ids of a task's viewed hunks.
func (s *Store) Marks(id task.ID) (map[string]bool, error) {
	return view(s, func(tx *bolt.Tx) (map[string]bool, error) {
		marks := map[string]bool{}
		prefix := []byte(id + "/")
		if bucket := tx.Bucket(marksBucket); bucket != nil {
			cursor := bucket.Cursor()
			for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
				marks[string(key[len(prefix):])] = true
			}
		}
		return marks, nil
	})
}

// SetMarks marks hunks as viewed, or clears their marks.
func (s *Store) SetMarks(id task.ID, hunks []string, viewed bool) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(marksBucket)
		// In order, or bbolt shifts the whole of a growing page for each key.
		for _, hunk := range slices.Sorted(slices.Values(hunks)) {
			switch key := []byte(string(id) + "/" + hunk); {
			case err != nil:
			case viewed:
				err = bucket.Put(key, nil)
			default:
				err = bucket.Delete(key)
			}
		}
		return err
	})
}
