package store

import (
	"encoding/binary"
	"encoding/json"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// numberedRecords is a bucket with a bucket of numbered records for each task. Both are made with the first record.
type numberedRecords string

func (s numberedRecords) of(tx *bolt.Tx, id task.ID) (*bolt.Bucket, error) {
	all, err := tx.CreateBucketIfNotExists([]byte(s))
	if err != nil {
		return nil, err
	}
	return all.CreateBucketIfNotExists([]byte(id))
}

func putNumbered[T any](tx *bolt.Tx, s numberedRecords, id task.ID, number int, record T) error {
	bucket, err := s.of(tx, id)
	if err != nil {
		return err
	}
	return put(bucket, binary.BigEndian.AppendUint64(nil, uint64(number)), record)
}

func deleteNumbered(tx *bolt.Tx, s numberedRecords, id task.ID, number int) error {
	bucket, err := s.of(tx, id)
	if err != nil {
		return err
	}
	return bucket.Delete(binary.BigEndian.AppendUint64(nil, uint64(number)))
}

// listNumbered returns a task's records in order, and never nil.
func listNumbered[T any](tx *bolt.Tx, s numberedRecords, id task.ID) ([]T, error) {
	records := []T{}
	all := tx.Bucket([]byte(s))
	if all == nil || all.Bucket([]byte(id)) == nil {
		return records, nil
	}
	err := all.Bucket([]byte(id)).ForEach(func(_, data []byte) error {
		var record T
		err := json.Unmarshal(data, &record)
		records = append(records, record)
		return err
	})
	return records, err
}
