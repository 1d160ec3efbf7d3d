package secret

import (
	"bytes"
	"errors"
	"io"
)

const (
	// pieceSize is how much of a file is in memory at once.
	pieceSize = 1 << 20
	// A piece has this much of its neighbours, so that no secret is cut in two.
	// The longest key fits even as UTF-16.
	before = 1 << 10
	after  = 2 * longestKey
)

// piece is a part of a file. Its own bytes are text[from:to], and the rest is context.
type piece struct {
	text     []byte
	from, to int
	// line is the number of the line at from.
	line int
}

// pieceReader cuts files into pieces, and uses its memory again for each.
type pieceReader struct{ buffer, narrow []byte }

// read visits a file's pieces. One with zero bytes is visited again without them,
// which reads UTF-16 in either order, with or without a mark, even inside other data.
func (r *pieceReader) read(file io.Reader, visit func(piece)) error {
	if r.buffer == nil {
		r.buffer = make([]byte, pieceSize)
	}
	p := piece{line: 1}
	for held := 0; ; {
		n, err := io.ReadFull(file, r.buffer[held:])
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		p.text = r.buffer[:held+n]
		p.to = len(p.text)
		if !last {
			p.to -= after
		}
		visit(p)
		if bytes.IndexByte(p.text, 0) >= 0 {
			visit(r.withoutZeros(p))
		}
		if last {
			return nil
		}
		p.line += bytes.Count(p.text[p.from:p.to], []byte{'\n'})
		held = copy(r.buffer, p.text[p.to-before:])
		p.from = before
	}
}

func (r *pieceReader) withoutZeros(p piece) piece {
	r.narrow = r.narrow[:0]
	for _, c := range p.text {
		if c != 0 {
			r.narrow = append(r.narrow, c)
		}
	}
	moved := func(offset int) int { return offset - bytes.Count(p.text[:offset], []byte{0}) }
	return piece{text: r.narrow, from: moved(p.from), to: moved(p.to), line: p.line}
}

// scan returns the first place of each secret in a file, with lines that count
// from 1. It stops once it has more than mostMatches.
func (s *Scanner) scan(reader *pieceReader, path string, file io.Reader) (found []match, err error) {
	seen := map[string]bool{}
	err = reader.read(file, func(p piece) {
		if len(found) > mostMatches {
			return
		}
		for _, m := range s.find(path, p.text, p.from, p.to) {
			if !seen[m.value] {
				seen[m.value] = true
				m.line += p.line
				found = append(found, m)
			}
		}
	})
	return found, err
}
