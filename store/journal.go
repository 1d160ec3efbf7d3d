package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"drover/convoy/task"
)

// A journal is this header, then one line a record: "stream unix-ms data".
// The data is the line as it passed, byte for byte.
const journalHeader = "drover-journal 1\n"

func (s *Store) taskFile(id task.ID, name string) string {
	return filepath.Join(s.dir, "tasks", string(id), name)
}

// JournalPath is the file of an attempt's journal, which a runner writes.
func (s *Store) JournalPath(id task.ID, attempt int) string {
	return s.taskFile(id, strconv.Itoa(attempt)+".journal")
}

// OpinionFolder holds the files of a second opinion.
func (s *Store) OpinionFolder(key task.Key) string {
	return filepath.Join(s.dir, "tasks", key.FolderName())
}

// OpinionJournalPath is JournalPath for a second opinion.
func (s *Store) OpinionJournalPath(key task.Key) string {
	return filepath.Join(s.OpinionFolder(key), strconv.Itoa(key.Opinion)+".journal")
}

// Journal appends to the record of one attempt. It is not safe for concurrent use.
type Journal struct {
	file  *os.File
	lines []byte
}

// CreateJournal starts an attempt's journal. There is never a second one, so no
// attempt can run twice.
func CreateJournal(path string) (*Journal, error) {
	file, err := openTaskFile(path, os.O_WRONLY|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteString(journalHeader); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Journal{file: file}, nil
}

func openTaskFile(path string, flags int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flags|os.O_CREATE, 0o600)
}

// Append writes records straight through, so that they survive a killed runner.
func (j *Journal) Append(records ...task.Record) error {
	lines := j.lines[:0]
	for _, r := range records {
		lines = append(append(lines, r.Stream...), ' ')
		lines = append(strconv.AppendInt(lines, r.At.UnixMilli(), 10), ' ')
		lines = append(append(lines, r.Data...), '\n')
	}
	if cap(lines) <= pageBytes {
		j.lines = lines
	}
	_, err := j.file.Write(lines)
	return err
}

// Close makes the journal durable.
func (j *Journal) Close() error { return errors.Join(j.file.Sync(), j.file.Close()) }

func parseRecord(line []byte) (task.Record, bool) {
	stream, rest, _ := bytes.Cut(line, []byte(" "))
	millis, data, whole := bytes.Cut(rest, []byte(" "))
	at, err := strconv.ParseInt(string(millis), 10, 64)
	return task.Record{Stream: task.Stream(stream), At: time.UnixMilli(at), Data: data}, whole && err == nil
}

// JournalPage returns a page of an attempt's journal, for display.
func (s *Store) JournalPage(id task.ID, attempt int, r Range) (Page[task.Record], error) {
	if r.At == 0 {
		// The header is a line, but no record.
		r.Limit++
	}
	return readPage(s.JournalPath(id, attempt), r, parseRecord)
}

// Records yields a whole journal, for judging: a line that is not a record is
// an error. An attempt that never started yields nothing.
func (s *Store) Records(id task.ID, attempt int) iter.Seq2[task.Record, error] {
	return JournalRecords(s.JournalPath(id, attempt))
}

// JournalRecords yields the records that a journal file holds now.
func JournalRecords(path string) iter.Seq2[task.Record, error] {
	return FollowJournal(path, func() bool { return false })
}

// FollowJournal is [Store.Records] for a journal that may still grow. At each end
// of the file it calls more, which waits and reports whether to read on. A last
// line with no LF is still being written, or was torn by a crash, and is not read.
func FollowJournal(path string, more func() bool) iter.Seq2[task.Record, error] {
	return func(yield func(task.Record, error) bool) {
		header := true
		for line, err := range followLines(path, more) {
			record, ok := parseRecord(line)
			switch {
			case err != nil:
				yield(task.Record{}, err)
				return
			case header && string(line)+"\n" == journalHeader:
				header = false
			case header || !ok:
				yield(task.Record{}, fmt.Errorf("%s is damaged, or of a newer version", path))
				return
			case !yield(record, nil):
				return
			}
		}
	}
}

// CopyJournal writes an attempt's journal to w. That of one that never started is empty.
func (s *Store) CopyJournal(w io.Writer, id task.ID, attempt int) error {
	file, err := os.Open(s.JournalPath(id, attempt))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// IsJournal reports whether a copy of a journal is what r holds next.
func IsJournal(r *bufio.Reader) bool {
	const name = "drover-journal "
	opening, _ := r.Peek(len(name))
	return string(opening) == name
}

// ReadJournal is [Store.Records] for such a copy, whose lines may have come to end in CRLF.
func ReadJournal(r *bufio.Reader) iter.Seq2[task.Record, error] {
	return func(yield func(task.Record, error) bool) {
		for number := 1; ; number++ {
			line, err := r.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return
			}
			line = bytes.TrimRight(line, "\r\n")
			record, ok := parseRecord(line)
			switch {
			case err != nil:
				yield(task.Record{}, err)
				return
			case len(line) == 0, number == 1 && string(line)+"\n" == journalHeader:
			case number == 1 || !ok:
				yield(task.Record{}, fmt.Errorf("line %d is damaged, or of a newer version", number))
				return
			case !yield(record, nil):
				return
			}
		}
	}
}
