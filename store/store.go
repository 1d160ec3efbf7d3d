// Package store keeps what must outlive the engine: records and indexes in
// bbolt, and each task's journals and transcript in plain files beside it.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// Format is the version of the stored data. Raise it, with a migration, for
// any change that an older Drover would misread.
const Format = 1

var (
	metaBucket     = []byte("meta")
	tasksBucket    = []byte("tasks")
	promptsBucket  = []byte("prompts")
	indexBucket    = []byte("index")
	projectsBucket = []byte("projects")

	formatKey   = []byte("format")
	settingsKey = []byte("settings")
)

// Store is an open data folder. It is safe for concurrent use.
type Store struct {
	dir string
	db  *database

	backingUp sync.Mutex

	// mu keeps counts in step with the index.
	mu     sync.Mutex
	counts map[Tally]int
}

// Open opens the store in dir, creating it if need be. Data in a newer format
// is refused, and not written to.
func Open(dir string) (*Store, error) {
	path := filepath.Join(dir, databaseFile)
	if err := checkFormat(path); err != nil {
		return nil, err
	}
	db, err := openDatabase(path, false)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, db: db, counts: map[Tally]int{}}
	// Most starts write nothing, and so work on a full disk too.
	prepared, err := view(s, func(tx *bolt.Tx) (bool, error) { return isPrepared(tx), nil })
	if err == nil && !prepared {
		err = db.Update(prepare)
	}
	if err == nil {
		err = db.View(s.count)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

var buckets = [][]byte{metaBucket, tasksBucket, promptsBucket, indexBucket, wordsBucket, projectsBucket, convoysBucket, groupsBucket, opinionsBucket, schedulesBucket, templatesBucket, batchesBucket}

func isPrepared(tx *bolt.Tx) bool {
	return !slices.ContainsFunc(buckets, func(name []byte) bool { return tx.Bucket(name) == nil }) &&
		tx.Bucket(usageBucket) != nil && string(tx.Bucket(metaBucket).Get(formatKey)) == strconv.Itoa(Format)
}

func prepare(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	if err := prepareUsage(tx); err != nil {
		return err
	}
	return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(Format)))
}

func checkFormat(path string) error {
	// With a backup beside it, a database that is gone was lost, not yet to be made.
	if isBlank(path) && backedUp(path).IsZero() {
		return nil
	}
	return inspect(path, func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if meta == nil {
			return nil
		}
		format, err := strconv.Atoi(string(meta.Get(formatKey)))
		if err != nil {
			return damage{errors.New("it has no format version")}
		}
		if format > Format {
			return fmt.Errorf("%s was written by a newer Drover (format %d; this one reads %d) and was left untouched; upgrade Drover", path, format, Format)
		}
		return nil
	})
}

// Close closes the store.
func (s *Store) Close() error {
	s.db.inUse.RLock()
	defer s.db.inUse.RUnlock()
	return s.db.bolt.Close()
}

func put[T any](bucket *bolt.Bucket, key []byte, record T) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return bucket.Put(key, data)
}

// get returns the zero record for a missing key.
func get[T any](bucket *bolt.Bucket, key []byte) (record T, err error) {
	if data := bucket.Get(key); data != nil {
		err = json.Unmarshal(data, &record)
	}
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		err = unreadableRecord(key)
	}
	return record, err
}

func view[T any](s *Store, read func(*bolt.Tx) (T, error)) (result T, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		result, err = read(tx)
		return err
	})
	return result, err
}
