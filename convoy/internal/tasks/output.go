package tasks

import (
	"cmp"
	"context"
	"io"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

const (
	defaultPage = 500
	maxRawLine  = 64 << 10
)

func storeRange(r api.Range) store.Range {
	return store.Range{At: int64(r.At), Backward: r.Backward, Limit: cmp.Or(max(r.Limit, 0), defaultPage)}
}

func wirePage[S, T any](page store.Page[S], entries []T) api.Page[T] {
	return api.Page[T]{Entries: entries, Start: api.Cursor(page.Start), End: api.Cursor(page.End), More: page.More}
}

// Transcript returns a page of a task's conversation.
func (s *Service) Transcript(_ context.Context, ref task.Ref, r api.Range) (api.Page[task.Event], error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.Page[task.Event]{}, err
	}
	page, err := s.Store.TranscriptPage(t.ID, storeRange(r))
	return wirePage(page, page.Entries), err
}

// Raw returns a page of an attempt's journal.
func (s *Service) Raw(_ context.Context, ref task.Ref, attempt int, r api.Range) (api.Page[api.RawLine], error) {
	t, err := s.Ledger.FindAttempt(ref, attempt)
	if err != nil {
		return api.Page[api.RawLine]{}, err
	}
	page, err := s.Store.JournalPage(t.ID, attempt, storeRange(r))
	lines := make([]api.RawLine, len(page.Entries))
	for i, record := range page.Entries {
		text := task.Clip(string(record.Data[:min(len(record.Data), maxRawLine+1)]), maxRawLine)
		lines[i] = api.RawLine{Stream: record.Stream, At: record.At, Text: text, Cut: len(record.Data) - len(text)}
	}
	return wirePage(page, lines), err
}

// Journal writes all that an attempt's verdict rests on.
func (s *Service) Journal(_ context.Context, w io.Writer, ref task.Ref, attempt int) error {
	t, err := s.Ledger.FindAttempt(ref, attempt)
	if err != nil {
		return err
	}
	return s.Store.CopyJournal(w, t.ID, attempt)
}

// Stdout writes what an attempt's CLI printed. With follow it goes on until
// the attempt has been judged.
func (s *Service) Stdout(ctx context.Context, w io.Writer, ref task.Ref, attempt int, follow bool) error {
	t, err := s.Ledger.FindAttempt(ref, attempt)
	if err != nil {
		return err
	}
	next := store.Range{Limit: defaultPage}
	return s.Ledger.Feed.Follow(ctx, t.ID, func() (bool, error) {
		// Read before the journal, so that nothing can come after the last page.
		now, err := s.Store.FindTask(t.ID)
		if err != nil {
			return false, err
		}
		for more := true; more; {
			page, err := s.Store.JournalPage(t.ID, attempt, next)
			if err != nil {
				return false, err
			}
			var lines []byte
			for _, record := range page.Entries {
				if record.Stream == task.Stdout {
					lines = append(append(lines, record.Data...), '\n')
				}
			}
			if _, err := w.Write(lines); err != nil {
				return false, err
			}
			next.At = page.End
			more = page.More
		}
		return !follow || now.Attempts[attempt-1].Verdict != nil, nil
	})
}
