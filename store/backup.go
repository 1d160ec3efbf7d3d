package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

const (
	databaseFile = "drover.db"
	backupSuffix = ".backup"
	backupTime   = "2006-01-02 15:04"
)

// BackedUp returns the time of the backup, or zero if there is none.
func (s *Store) BackedUp() time.Time { return backedUp(s.db.path) }

func backedUp(path string) time.Time {
	info, err := os.Stat(path + backupSuffix)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func offerOfBackup(path string) string {
	if at := backedUp(path); !at.IsZero() {
		return "`drover recover` goes back to the backup of " + at.Format(backupTime) + ", and keeps the damaged file."
	}
	return "It has no backup. Move it away to start afresh; the tasks' branches and worktrees stay."
}

// BackUp replaces the backup, if anything has been written since. The copy is read
// whole first, so a damaged database never takes the place of a sound backup.
func (s *Store) BackUp() error {
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	if err := s.Trouble(); err != nil {
		return err
	}
	return s.backUpUnless(versionOf(s.db.path + backupSuffix))
}

// backUpUnless does nothing if the last transaction is the one that is saved. Its caller holds backingUp.
func (s *Store) backUpUnless(saved int) error {
	backup := s.db.path + backupSuffix
	fresh := s.db.path + ".copy"
	defer os.Remove(fresh)
	copied, err := view(s, func(tx *bolt.Tx) (bool, error) {
		if tx.ID() == saved {
			return false, nil
		}
		return true, tx.CopyFile(fresh, 0o600)
	})
	if err != nil || !copied {
		return err
	}
	if err := verify(fresh); errors.Is(err, ErrDamaged) {
		// The same walk over the original names it, and notes the damage.
		return errors.Join(s.db.View(readAll), errors.New("the copy made for the backup was damaged"))
	} else if err != nil {
		return err
	}
	if err := flush(fresh); err != nil {
		return err
	}
	return atomic.ReplaceFile(fresh, backup)
}

func flush(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// versionOf returns the last transaction in a database, or 0 if it cannot be read.
func versionOf(path string) (version int) {
	_ = inspect(path, func(tx *bolt.Tx) error {
		version = tx.ID()
		return nil
	})
	return version
}

func verify(path string) error { return inspect(path, readAll) }

// inspect reads a database that is not open. One that is gone or empty counts as damaged.
func inspect(path string, read func(*bolt.Tx) error) error {
	if isBlank(path) {
		return (&database{path: path}).guard(func() error { return damage{errors.New("the file is missing or empty")} })
	}
	db, err := openDatabase(path, true)
	if err != nil {
		return err
	}
	defer db.bolt.Close()
	return db.View(read)
}

func isBlank(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

// readAll visits every page. bbolt keeps no checksums, so a changed byte shows
// only where it breaks a page or a task's record.
func readAll(tx *bolt.Tx) error {
	return tx.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		if bucket == nil {
			return damage{errors.New("a table is missing")}
		}
		return bucket.ForEach(func(key, value []byte) error {
			if string(name) == string(tasksBucket) && !json.Valid(value) {
				return unreadableRecord(key)
			}
			return nil
		})
	})
}

func unreadableRecord(key []byte) error {
	return damage{fmt.Errorf("the record %.40q cannot be read", key)}
}

// Recovery is what [Recover] did.
type Recovery struct {
	// Backup is the time that the data has gone back to.
	Backup time.Time `json:"backup"`
	// Kept is where the damaged file is now, or "" if it was gone.
	Kept string `json:"kept,omitempty"`
}

// Recover puts the backup in the place of a damaged database, with its queue
// paused: what waited then may have run since. Its caller must hold the data folder's lock.
func Recover(dir string) (r Recovery, err error) {
	path := filepath.Join(dir, databaseFile)
	r.Backup = backedUp(path)
	if r.Backup.IsZero() {
		return r, task.Refuse(task.CodeNotFound, "There is no backup of %s. If it is damaged, move it away to start afresh; the tasks' branches and worktrees stay.", path)
	}
	if err := verify(path); err == nil {
		return r, task.Refuse(task.CodeWrongState, "The database is sound, so it was left as it is.")
	} else if !errors.Is(err, ErrDamaged) {
		return r, err
	}
	fresh := path + ".copy"
	defer os.Remove(fresh)
	err = inspect(path+backupSuffix, func(tx *bolt.Tx) error { return errors.Join(readAll(tx), tx.CopyFile(fresh, 0o600)) })
	if errors.Is(err, ErrDamaged) {
		return r, fmt.Errorf("the backup is damaged too; move %s and its backup away to start afresh. The tasks' branches and worktrees stay", path)
	}
	if err != nil {
		return r, err
	}
	err = pauseQueue(fresh)
	if err != nil {
		return r, err
	}
	if !isBlank(path) {
		r.Kept = path + ".damaged-" + time.Now().Format("20060102-150405")
		if err := os.Rename(path, r.Kept); err != nil {
			return r, err
		}
	}
	return r, atomic.ReplaceFile(fresh, path)
}

func pauseQueue(path string) error {
	db, err := openDatabase(path, false)
	if err != nil {
		return err
	}
	s := &Store{db: db}
	q, err := s.Queue()
	q.Paused = true
	if err == nil {
		err = s.PutQueue(q)
	}
	return errors.Join(err, s.Close())
}
