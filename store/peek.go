package store

import (
	"fmt"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// Peek lets read look into the store in dir while no engine runs, and writes
// nothing. It must be quick: an engine that starts meanwhile waits only a second.
func Peek(dir string, read func(*Store) error) error {
	path := filepath.Join(dir, databaseFile)
	if isBlank(path) {
		return fmt.Errorf("%s is missing or empty", path)
	}
	db, err := openDatabase(path, true)
	if err != nil {
		return err
	}
	s := &Store{dir: dir, db: db}
	defer s.Close()
	prepared, err := view(s, func(tx *bolt.Tx) (bool, error) { return isPrepared(tx), nil })
	if err != nil {
		return err
	}
	if !prepared {
		return fmt.Errorf("%s is in another version's format", path)
	}
	return read(s)
}
