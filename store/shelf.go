package store

import (
	"encoding/binary"
	"encoding/json"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// shelf is a bucket with a bucket of numbered records for each task. Both are made with the first record.
type shelf string

func (s shelf) of(tx *bolt.Tx, id task.ID) (*bolt.Bucket, error) {
	all, err := tx.CreateBucketIfNotExists([]byte(s))
	if err != nil {
		return nil, err
	}
	return all.CreateBucketIfNotExists([]byte(id))
}

func shelve[T any](tx *bolt.Tx, s shelf, id task.ID, number int, record T) error {
	bucket, err := s.of(tx, id)
	if err != nil {
		return err
	}
	return put(bucket, binary.BigEndian.AppendUint64(nil, uint64(number)), record)
}

func unshelve(tx *bolt.Tx, s shelf, id task.ID, number int) error {
	bucket, err := s.of(tx, id)
	if err != nil {
		return err
	}
	return bucket.Delete(binary.BigEndian.AppendUint64(nil, uint64(number)))
}

// shelved returns a task's records in order, and never nil.
func shelved[T any](tx *bolt.Tx, s shelf, id task.ID) ([]T, error) {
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
