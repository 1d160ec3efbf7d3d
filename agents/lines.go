package agents

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"drover/convoy/task"
)

// largestBurst is how much of a stream is read at once.
const largestBurst = 64 << 10

// meter applies the size limits to the output of one turn.
type meter struct{ total int64 }

// admit counts a line, and returns the limit that it passes, if any.
func (m *meter) admit(stream task.Stream, line []byte) Halt {
	m.total += int64(len(line)) + 1
	switch {
	case stream == task.Stdout && len(line) > task.MaxEvent:
		return HaltEventLimit
	case m.total > task.MaxOutput:
		return HaltOutputLimit
	}
	return ""
}

// readLines calls each with every line of r, without its LF, until each returns false.
func readLines(r io.Reader, each func(line []byte) bool) error {
	return readBursts(bufio.NewReaderSize(r, largestBurst), func(lines [][]byte) bool {
		return !slices.ContainsFunc(lines, func(line []byte) bool { return !each(line) })
	})
}

// readBursts is readLines for the lines that have arrived together; it never waits
// for more. A line longer than an event may be is handed over in pieces, each past
// that limit, so that memory stays bounded.
func readBursts(reader *bufio.Reader, each func(lines [][]byte) bool) error {
	var long []byte
	var burst [][]byte
	for {
		line, err := reader.ReadSlice('\n')
		unfinished := errors.Is(err, bufio.ErrBufferFull)
		if unfinished || long != nil {
			long = append(long, line...)
			if unfinished && len(long) <= task.MaxEvent {
				continue
			}
			line = long
			long = nil
		}
		if len(line) > 0 {
			burst = append(burst, bytes.TrimSuffix(line, []byte("\n")))
		}
		// While a whole line is buffered, reading it leaves the earlier ones in place.
		if ahead, _ := reader.Peek(reader.Buffered()); err == nil && bytes.IndexByte(ahead, '\n') >= 0 {
			continue
		}
		if len(burst) > 0 && !each(burst) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !unfinished {
			return err
		}
		clear(burst)
		burst = burst[:0]
	}
}
