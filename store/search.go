package store

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"drover/convoy/task"
)

// wordsBucket holds the words of each prompt and result, as "id/attempt/part".
// They stand apart from the index, which every change of a task rewrites. A
// value starts with the checksum of its text, so that no text is folded twice.
var wordsBucket = []byte("words")

const checksumSize = 8

func searchable(text string) string { return strings.Join(task.SearchWords(text), " ") }

func indexWords(tx *bolt.Tx, id task.ID, attempt int, part, text string) error {
	words := tx.Bucket(wordsBucket)
	key := fmt.Appendf(nil, "%s/%d/%s", id, attempt, part)
	checksum := fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE([]byte(text)))
	if bytes.HasPrefix(words.Get(key), checksum) {
		return nil
	}
	return words.Put(key, append(checksum, searchable(text)...))
}

func indexResults(tx *bolt.Tx, t *task.Task) error {
	for _, attempt := range t.Attempts {
		if attempt.Verdict != nil {
			if err := indexWords(tx, t.ID, attempt.Number, "result", attempt.Verdict.Result); err != nil {
				return err
			}
		}
	}
	return nil
}

// search finds words in tasks, within one transaction.
type search struct {
	words  [][]byte
	cursor *bolt.Cursor
	// missing is room for the words that one task still lacks.
	missing [][]byte
	// probes counts the tasks that were looked up one by one.
	probes int
	// hits is nil until all the texts have been read. It then lists the words that each task has.
	hits map[string][][]byte
}

// mostProbes is where reading all the texts in order, once, beats a look-up for each task.
const mostProbes = 2000

func newSearch(tx *bolt.Tx, text string) *search {
	s := &search{cursor: tx.Bucket(wordsBucket).Cursor()}
	for _, word := range task.SearchWords(text) {
		s.words = append(s.words, []byte(word))
	}
	return s
}

// finds reports whether every word is in a task's names, prompts or results.
func (s *search) finds(id, names []byte) bool {
	s.missing = append(s.missing[:0], s.words...)
	missing := without(s.missing, names)
	if len(missing) == 0 {
		return true
	}
	s.probes++
	if s.probes == mostProbes {
		s.readAll()
	}
	if s.hits != nil {
		for _, word := range s.hits[string(id)] {
			missing = without(missing, word)
		}
		return len(missing) == 0
	}
	prefix := slices.Concat(id, []byte("/"))
	for key, value := s.cursor.Seek(prefix); len(missing) > 0 && bytes.HasPrefix(key, prefix); key, value = s.cursor.Next() {
		missing = without(missing, value[checksumSize:])
	}
	return len(missing) == 0
}

func (s *search) readAll() {
	s.hits = map[string][][]byte{}
	for key, value := s.cursor.First(); key != nil; key, value = s.cursor.Next() {
		for _, word := range s.words {
			if bytes.Contains(value[checksumSize:], word) {
				id, _, _ := bytes.Cut(key, []byte("/"))
				s.hits[string(id)] = append(s.hits[string(id)], word)
			}
		}
	}
}

func without(words [][]byte, text []byte) [][]byte {
	return slices.DeleteFunc(words, func(word []byte) bool { return bytes.Contains(text, word) })
}
