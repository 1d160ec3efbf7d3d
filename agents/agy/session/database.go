package session

import (
	"context"
	"database/sql"
	"encoding/json"
	"hash/maphash"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	// A driver in pure Go.
	_ "modernc.org/sqlite"

	"drover/agents/agy"
)

// tailRows are read again at every look, since the CLI rewrites rows in place.
const tailRows = 4

var seed = maphash.MakeSeed()

// database follows one conversation's file, and never writes to it.
type database struct {
	id, path string
	db       *sql.DB
	// Rows up to floor belong to earlier turns. last is the highest index seen.
	floor, last int
	seen        map[int]uint64
	unfinished  map[int]bool
}

func newDatabase(folder, id string) *database {
	return &database{id: id, path: filepath.Join(folder, id+".db"), floor: -1, last: -1, seen: map[int]uint64{}, unfinished: map[int]bool{}}
}

// open reports false while the CLI has not written the file.
func (d *database) open() (ok bool, err error) {
	if d.db != nil {
		return true, nil
	}
	if info, _ := os.Stat(d.path); info == nil || info.Size() == 0 {
		return false, nil
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(d.path), RawQuery: "mode=ro&_pragma=busy_timeout(1000)"}
	d.db, err = sql.Open("sqlite", address.String())
	return err == nil, err
}

func (d *database) close() {
	if d.db != nil {
		_ = d.db.Close()
	}
}

// skipHistory leaves out the rows that are there now.
func (d *database) skipHistory(ctx context.Context) error {
	err := d.db.QueryRowContext(ctx, "SELECT coalesce(max(idx), -1) FROM steps").Scan(&d.floor)
	d.last = d.floor
	return lasting(err)
}

// changes returns the rows that are new or rewritten since the last call.
func (d *database) changes(ctx context.Context) (changed []agy.Row, err error) {
	if ok, err := d.open(); !ok {
		return nil, err
	}
	open, _ := json.Marshal(slices.AppendSeq([]int{}, maps.Keys(d.unfinished)))
	rows, err := d.db.QueryContext(ctx, `SELECT idx, step_type, status, coalesce(step_format, 0), step_payload, error_details FROM steps
		WHERE idx > ? OR idx IN (SELECT value FROM json_each(?)) ORDER BY idx`, max(d.floor, d.last-tailRows), string(open))
	if err != nil {
		return nil, lasting(err)
	}
	defer rows.Close()
	for rows.Next() {
		var s step
		if err := rows.Scan(&s.index, &s.kind, &s.status, &s.format, (*[]byte)(&s.payload), (*[]byte)(&s.failure)); err != nil {
			return changed, schemaError{err}
		}
		sum := maphash.Comparable(seed, [...]uint64{uint64(s.kind), uint64(s.status), maphash.Bytes(seed, s.payload), maphash.Bytes(seed, s.failure)})
		if d.seen[s.index] == sum {
			continue
		}
		row, err := s.decode()
		if err != nil {
			return changed, err
		}
		d.seen[s.index] = sum
		d.last = max(d.last, s.index)
		changed = append(changed, row)
		d.unfinished[s.index] = true
		if row.Finished() {
			delete(d.unfinished, s.index)
		}
	}
	return changed, rows.Err()
}

// lasting tells a missing column from a file that is busy, or whose tables are still being made.
func lasting(err error) error {
	if err != nil && strings.Contains(err.Error(), "no such column") {
		return schemaError{err}
	}
	return err
}

func conversationsIn(folder string) (ids []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if id, found := strings.CutSuffix(entry.Name(), ".db"); found && conversationID().MatchString(id) {
			ids = append(ids, id)
		}
	}
	return ids
}
