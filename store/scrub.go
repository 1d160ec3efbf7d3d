package store

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/natefinch/atomic"
	bolt "go.etcd.io/bbolt"
)

// scrubKey is in the meta bucket while deleted text may be left in the database's file or its backup.
var scrubKey = []byte("scrub")

// Scrub writes the database and its backup anew, if a task has been forgotten since they last were.
// bbolt only marks the pages of a deleted record as free.
func (s *Store) Scrub() error {
	// No task may be forgotten between the rewrite and the end of the note.
	s.mu.Lock()
	defer s.mu.Unlock()
	due, err := view(s, func(tx *bolt.Tx) (bool, error) { return tx.Bucket(metaBucket).Get(scrubKey) != nil, nil })
	if err != nil || !due {
		return err
	}
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	if err := s.Trouble(); err != nil {
		return err
	}
	if err := s.db.rewrite(); err != nil {
		return err
	}
	// The new file counts its transactions afresh, so the backup's count says nothing.
	if err := s.backUpUnless(-1); err != nil {
		return err
	}
	return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Delete(scrubKey) })
}

// rewrite replaces the file with one that holds only the live records.
func (d *database) rewrite() error {
	// A waiting Lock would hold up a read that another read has begun, and so both.
	for !d.inUse.TryLock() {
		time.Sleep(time.Millisecond)
	}
	defer d.inUse.Unlock()
	fresh := d.path + ".copy"
	defer os.Remove(fresh)
	if err := d.compactTo(fresh); err != nil {
		return fmt.Errorf("rewriting the database: %w", err)
	}
	// Windows does not replace an open file.
	if err := d.bolt.Close(); err != nil {
		return err
	}
	replacing := atomic.ReplaceFile(fresh, d.path)
	reopened, err := openDatabase(d.path, false)
	if err == nil {
		d.bolt = reopened.bolt
	}
	return errors.Join(replacing, err)
}

func (d *database) compactTo(path string) error {
	const transactionSize = 16 << 20
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	copied, err := bolt.Open(path, 0o600, nil)
	if err != nil {
		return err
	}
	err = d.guard(func() error { return bolt.Compact(copied, d.bolt, transactionSize) })
	return errors.Join(err, copied.Close())
}
