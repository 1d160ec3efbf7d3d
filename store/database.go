package store

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// ErrDamaged marks a database that holds what Drover never wrote.
var ErrDamaged = errors.New("Drover's database is damaged")

// database is bbolt, with its ways of failing turned into errors that say what to do.
type database struct {
	bolt *bolt.DB
	path string
	// inUse is shared by all transactions, and taken alone while the file is replaced.
	inUse sync.RWMutex
	// damage stays once it is found. unwritable goes with the next write that succeeds.
	damage, unwritable atomic.Pointer[error]
}

func openDatabase(path string, readOnly bool) (*database, error) {
	d := &database{path: path}
	return d, d.guard(func() (err error) {
		d.bolt, err = bolt.Open(path, 0o600, &bolt.Options{ReadOnly: readOnly, PreLoadFreelist: true, Timeout: time.Second})
		_, ofTheSystem := errors.AsType[*fs.PathError](err)
		switch {
		case err == nil:
			return nil
		case ofTheSystem || errors.Is(err, bolterrors.ErrTimeout) || errors.As(err, new(syscall.Errno)):
			return fmt.Errorf("cannot open Drover's database (%w); check the folder's permissions and free space, or set DROVER_HOME to another", err)
		}
		return damage{err}
	})
}

func (d *database) View(read func(*bolt.Tx) error) error {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	return d.guard(func() error { return d.bolt.View(read) })
}

// Update refuses once damage is known and there is a backup to go back to, where nothing written now would be.
func (d *database) Update(write func(*bolt.Tx) error) error {
	if known := d.damage.Load(); known != nil && !backedUp(d.path).IsZero() {
		return *known
	}
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	var committing bool
	err := d.guard(func() error {
		return d.bolt.Update(func(tx *bolt.Tx) error {
			err := write(tx)
			committing = err == nil
			return err
		})
	})
	switch {
	case !committing || errors.Is(err, ErrDamaged):
	case err == nil:
		d.unwritable.Store(nil)
	default:
		err = fmt.Errorf("Drover cannot write to its data folder (%w). Nothing is lost; free some space on that disk, or make it writable", err)
		d.unwritable.Store(new(err))
	}
	return err
}

// damage is the sign of it that was met.
type damage struct{ error }

// guard runs work, and reports the damage that it meets. bbolt panics on a page
// that makes no sense, and faults on one that the file no longer has.
func (d *database) guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if _, fault := cause.(interface{ Addr() uintptr }); !fault && !raisedByBolt() {
				panic(cause)
			}
			err = damage{errors.New("a page cannot be read")}
		}
		if sign, found := errors.AsType[damage](err); found {
			err = fmt.Errorf("%w (%s: %w). %s", ErrDamaged, d.path, sign.error, offerOfBackup(d.path))
			d.damage.CompareAndSwap(nil, new(err))
		}
	}()
	return work()
}

// raisedByBolt tells, in a deferred function, bbolt's panic from a bug of our own.
func raisedByBolt() bool {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return strings.HasPrefix(frame.Function, "go.etcd.io/bbolt")
		}
	}
}

// Trouble returns why the store cannot be written to, or nil.
func (s *Store) Trouble() error {
	for _, known := range []*error{s.db.damage.Load(), s.db.unwritable.Load()} {
		if known != nil {
			return *known
		}
	}
	return nil
}

// TryWriting finds out whether a disk that was full has room again.
func (s *Store) TryWriting() error { return s.db.Update(func(*bolt.Tx) error { return nil }) }
