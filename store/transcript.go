package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"drover/convoy/task"
)

// Transcript appends to a task's conversation: the decoded events of all its
// attempts, one JSON line each. It spares readers a replay of the journals,
// from which it can be made again. It is not safe for concurrent use.
type Transcript struct {
	file    *os.File
	attempt int
}

func (s *Store) transcriptPath(id task.ID) string { return s.taskFile(id, "transcript.jsonl") }

// OpenTranscript continues the transcript with prompt, the event that opens an
// attempt. What that attempt has written since its journal began is dropped, to be replayed.
func (s *Store) OpenTranscript(id task.ID, prompt task.Event) (*Transcript, error) {
	path := s.transcriptPath(id)
	end, opened, err := attemptStart(path, prompt)
	if err != nil {
		return nil, err
	}
	if opened {
		end, err = s.preparationEnd(id, prompt.Attempt, end)
		if err != nil {
			return nil, err
		}
	}
	file, err := openTaskFile(path, os.O_WRONLY)
	if err != nil {
		return nil, err
	}
	t := &Transcript{file: file, attempt: prompt.Attempt}
	if err = file.Truncate(end); err == nil {
		_, err = file.Seek(end, io.SeekStart)
	}
	if err == nil && !opened {
		err = t.Append(prompt)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return t, nil
}

// attemptStart returns the offset after an attempt's prompt if it has been
// written and not edited since, or else after the attempts before it.
func attemptStart(path string, prompt task.Event) (offset int64, opened bool, err error) {
	for next := (Range{At: -1, Backward: true, Limit: 200}); ; {
		page, err := readPage(path, next, func(line []byte) ([]byte, bool) { return line, true })
		if err != nil {
			return 0, false, err
		}
		offset = page.End
		for i := len(page.Entries) - 1; i >= 0; i-- {
			if event, ok := parseEvent(page.Entries[i]); ok && (event.Attempt < prompt.Attempt || event.Kind == task.EventPrompt && event.Text == prompt.Text) {
				return offset, event.Attempt == prompt.Attempt, nil
			}
			offset -= int64(len(page.Entries[i])) + 1
		}
		next.At = page.Start
		if page.Start == 0 {
			return 0, false, nil
		}
	}
}

// preparationEnd returns the offset after the events that follow an attempt's prompt
// and precede its journal, such as those of the set-up. No replay would bring them back.
func (s *Store) preparationEnd(id task.ID, attempt int, afterPrompt int64) (int64, error) {
	var began time.Time
	for first := range s.Records(id, attempt) {
		began = first.At
		break
	}
	page, err := readPage(s.transcriptPath(id), Range{At: afterPrompt, Limit: 1000}, func(line []byte) ([]byte, bool) { return line, true })
	end := afterPrompt
	for _, line := range page.Entries {
		event, ok := parseEvent(line)
		if !ok || event.At.IsZero() || !event.At.Before(began) {
			break
		}
		end += int64(len(line)) + 1
	}
	return end, err
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Append adds events of the attempt that the transcript was opened for.
func (t *Transcript) Append(events ...task.Event) error {
	if len(events) == 0 {
		return nil
	}
	lines := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(lines)
	lines.Reset()
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	var event task.Event
	for _, event = range events {
		event.Attempt = t.attempt
		if err := encoder.Encode(&event); err != nil {
			return err
		}
	}
	_, err := t.file.Write(lines.Bytes())
	return err
}

// Close closes the transcript.
func (t *Transcript) Close() error { return t.file.Close() }

func parseEvent(line []byte) (task.Event, bool) {
	var event task.Event
	err := json.Unmarshal(line, &event)
	return event, err == nil
}

// TranscriptPage returns a page of a task's conversation.
func (s *Store) TranscriptPage(id task.ID, r Range) (Page[task.Event], error) {
	return readPage(s.transcriptPath(id), r, parseEvent)
}
