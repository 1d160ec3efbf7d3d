package store

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

func TestAJournalTornAnywhereGivesBackItsWholeRecords(t *testing.T) {
	s, attempt := openTemporary(t), 0
	rapid.Check(t, func(r *rapid.T) {
		attempt++
		journal, err := CreateJournal(s.JournalPath("ab12", attempt))
		require.NoError(r, err)
		path := s.JournalPath("ab12", attempt)
		written, ends := []task.Record{}, []int64{int64(len(journalHeader))}
		for i, data := range rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 0, 12).Draw(r, "lines") {
			times := rapid.SampledFrom([]int{1, 1, 9000}).Draw(r, "times")
			record := task.Record{Stream: task.Stdout, At: time.UnixMilli(int64(i)), Data: bytes.Repeat(bytes.ReplaceAll(append(data, ' '), []byte("\n"), nil), times)}
			require.NoError(r, journal.Append(record))
			info, err := os.Stat(path)
			require.NoError(r, err)
			written, ends = append(written, record), append(ends, info.Size())
		}
		require.NoError(r, journal.file.Close())
		size := rapid.Int64Range(ends[0], ends[len(ends)-1]).Draw(r, "size")
		require.NoError(r, os.Truncate(path, size))
		whole, _ := slices.BinarySearch(ends, size+1)
		written = written[:whole-1]

		replayed := []task.Record{}
		for record, err := range s.Records("ab12", attempt) {
			require.NoError(r, err)
			replayed = append(replayed, record)
		}
		require.Equal(r, written, replayed)

		first, err := s.JournalPage("ab12", attempt, Range{Limit: 1})
		require.NoError(r, err)
		require.Equal(r, written[:min(1, len(written))], first.Entries)

		paged := []task.Record{}
		for next := (Range{At: -1, Backward: true, Limit: rapid.IntRange(1, 5).Draw(r, "limit")}); next.At != 0; {
			page, err := s.JournalPage("ab12", attempt, next)
			require.NoError(r, err)
			paged, next.At = append(page.Entries, paged...), page.Start
		}
		require.Equal(r, written, paged)
	})
}

func TestAnAttemptHasOneJournal(t *testing.T) {
	s := openTemporary(t)
	journal, err := CreateJournal(s.JournalPath("ab12", 1))
	require.NoError(t, err)
	require.NoError(t, journal.Close())
	_, err = CreateJournal(s.JournalPath("ab12", 1))
	assert.ErrorIs(t, err, os.ErrExist)
}

func TestAJournalOfANewerVersionIsNotJudged(t *testing.T) {
	s := openTemporary(t)
	file, err := openTaskFile(s.JournalPath("ab12", 1), os.O_WRONLY)
	require.NoError(t, err)
	_, err = file.WriteString("drover-journal 2\nstdout 1 {}\n")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	var errs []error
	for _, err := range s.Records("ab12", 1) {
		errs = append(errs, err)
	}
	require.Len(t, errs, 1)
	assert.ErrorContains(t, errs[0], "newer version")
}

func TestAFollowerGetsEachLineOnceItIsWhole(t *testing.T) {
	path := openTemporary(t).JournalPath("ab12", 1)
	journal, err := CreateJournal(path)
	require.NoError(t, err)
	defer journal.Close()
	long := strings.Repeat("x", 100<<10)
	pieces := []string{"stdout 1 o", "ne\nstdout 2 " + long, "\nexit 3 torn"}
	more := func() bool {
		if len(pieces) == 0 {
			return false
		}
		_, err := journal.file.WriteString(pieces[0])
		pieces = pieces[1:]
		return err == nil
	}
	var read []string
	for record, err := range FollowJournal(path, more) {
		require.NoError(t, err)
		read = append(read, string(record.Data))
	}
	assert.Equal(t, []string{"one", long}, read)
}
