package store

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
)

// pageBytes ends a page early, after the line that passes it.
const pageBytes = 1 << 20

// Range selects up to Limit lines that follow the byte offset At or, with
// Backward, that precede it. A negative At is the end of the file.
type Range struct {
	At       int64
	Backward bool
	Limit    int
}

// Page is a run of entries, and the offsets of the lines that held them.
type Page[T any] struct {
	Entries    []T
	Start, End int64
	More       bool
}

// readPage pages through a file of lines that may be growing. A last line with
// no LF is still being written, or was torn by a crash, and is not read. A
// missing file is empty.
func readPage[T any](path string, r Range, parse func(line []byte) (T, bool)) (Page[T], error) {
	page := Page[T]{Entries: []T{}}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return page, nil
	}
	if err != nil {
		return page, err
	}
	defer file.Close()
	whole, err := wholeLines(file)
	if err != nil {
		return page, err
	}
	if r.At < 0 || r.At > whole {
		r.At = whole
	}
	page.Start = r.At
	stop := whole
	if r.Backward {
		stop = r.At
		if page.Start, err = linesBefore(file, r.At, r.Limit); err != nil {
			return page, err
		}
	}

	page.End = page.Start
	reader := bufio.NewReaderSize(io.NewSectionReader(file, page.Start, stop-page.Start), 64<<10)
	for lines := 0; page.End < stop && (r.Backward || lines < r.Limit && page.End-page.Start < pageBytes); lines++ {
		line, err := reader.ReadBytes('\n')
		page.End += int64(len(line))
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return page, err
		}
		if entry, ok := parse(line[:len(line)-1]); ok {
			page.Entries = append(page.Entries, entry)
		}
	}
	page.More = page.End < whole
	return page, nil
}

// followLines yields the whole lines of a file, without their LF, and reads on
// after its end for as long as more says so. A missing file is empty.
func followLines(path string, more func() bool) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(nil, err)
			}
			return
		}
		defer file.Close()
		reader := bufio.NewReaderSize(file, 32<<10)
		var line []byte
		for {
			piece, err := reader.ReadSlice('\n')
			line = append(line, piece...)
			switch {
			case err == nil:
				if !yield(line[:len(line)-1], nil) {
					return
				}
				line = nil
			case errors.Is(err, io.EOF):
				if !more() {
					return
				}
			case !errors.Is(err, bufio.ErrBufferFull):
				yield(nil, err)
				return
			}
		}
	}
}

// wholeLines returns the offset after the file's last LF.
func wholeLines(file *os.File) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return lineStart(file, info.Size(), func(int64) bool { return true })
}

// linesBefore returns where the page of limit lines that ends at end starts.
func linesBefore(file *os.File, end int64, limit int) (int64, error) {
	return lineStart(file, end-1, func(start int64) bool {
		limit--
		return limit <= 0 || end-start >= pageBytes
	})
}

// lineStart walks back over the LFs that precede end, and returns the first
// line start that enough accepts, or 0.
func lineStart(file *os.File, end int64, enough func(start int64) bool) (int64, error) {
	buffer := make([]byte, 16<<10)
	for end > 0 {
		from := max(0, end-int64(len(buffer)))
		chunk := buffer[:end-from]
		if _, err := file.ReadAt(chunk, from); err != nil {
			return 0, err
		}
		for i, b := range slices.Backward(chunk) {
			if start := from + int64(i) + 1; b == '\n' && enough(start) {
				return start, nil
			}
		}
		end = from
	}
	return 0, nil
}
