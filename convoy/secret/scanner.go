// Package secret finds likely secrets, and the values of a task's copied .env
// files and secret variables, in text and in work that is about to leave. Nothing
// that it returns holds a value, and nothing in a repository can turn it off.
package secret

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"drover/convoy/task"
	"drover/worktree"
)

// MostSecrets is the most that one call reports.
const MostSecrets = 100

// Hidden stands in masked text where a secret was.
const Hidden = "[hidden]"

// Scanner is safe for concurrent use. The zero Scanner knows no copied files.
type Scanner struct {
	salt  []byte
	known []known
}

// New returns a scanner that also knows the values in a task's copied files, and
// in the secret variables of its environment, which are given as NAME=value.
// The salt keys the ids of secrets. Keep it private and the same, or ids change.
// A scanner that only masks needs none.
func New(salt []byte, copied []worktree.CopiedFile, variables ...string) *Scanner {
	return &Scanner{salt: salt, known: knownIn(copied, variables)}
}

// Digest is the same for scanners that know the same values. It is not to be stored.
func (s *Scanner) Digest() string {
	hash := sha256.New()
	for _, k := range s.known {
		hash.Write([]byte(k.what + "\x00" + k.value + "\x00"))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// match is a secret in a text.
type match struct {
	what string
	// value is the same however the secret is spelled, wrapped or indented.
	value string
	// parts is the secret as this text spells it. Only one of several lines has more than one part.
	parts []string
	// offset is where the first part starts.
	offset int
	line   int
}

// find returns the secrets that start in text[from:to], in order and once each.
// Their lines count from 0 at from. The rest of the text is context.
func (s *Scanner) find(path string, text []byte, from, to int) []match {
	var found []match
	// Known values come first, because their names say more than a rule's.
	for _, k := range s.known {
		if m, ok := k.find(text, from); ok {
			found = append(found, m)
		}
	}
	found = append(found, findLikely(path, text)...)
	seen := map[string]bool{}
	found = slices.DeleteFunc(found, func(m match) bool {
		if m.offset < from || m.offset >= to || seen[m.value] {
			return true
		}
		seen[m.value] = true
		return false
	})
	slices.SortStableFunc(found, func(a, b match) int { return a.offset - b.offset })
	line := 0
	for i := range found {
		line += bytes.Count(text[from:found[i].offset], []byte{'\n'})
		from = found[i].offset
		found[i].line = line
	}
	return found
}

func (s *Scanner) id(value string) string {
	hash := hmac.New(sha256.New, s.salt)
	hash.Write([]byte(value))
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// Text returns the secrets in a commit message, or in a pull request's title or
// body. It cannot know what the base already holds; [Outgoing.Texts] can.
func (s *Scanner) Text(place task.SecretPlace, text string) (secrets []task.Secret) {
	found := s.find("", []byte(text), 0, len(text))
	for _, m := range found[:min(len(found), MostSecrets)] {
		secrets = append(secrets, task.Secret{ID: s.id(m.value), What: m.what, In: place, Line: m.line + 1})
	}
	return secrets
}

// Mask returns text with every secret replaced by [Hidden].
func (s *Scanner) Mask(text string) string {
	data := []byte(text)
	parts := map[string]bool{}
	for _, m := range s.find("", data, 0, len(data)) {
		for _, part := range m.parts {
			parts[part] = true
		}
	}
	// A text may spell a value in two ways, and output that comes line by line holds a part of a key.
	for _, value := range s.Values() {
		if index(data, value, 0) >= 0 {
			parts[value] = true
		}
	}
	if len(parts) == 0 {
		return text
	}
	var pairs []string
	for _, part := range slices.SortedFunc(maps.Keys(parts), longestFirst) {
		pairs = append(pairs, part, Hidden)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// MaskTitle is Mask for a task's title. A title that was cut from prompt is cut
// again after the masking, since half of a secret would go unrecognised.
func (s *Scanner) MaskTitle(title, prompt string) string {
	if title == task.TitleOf(prompt) {
		return task.TitleOf(s.Mask(prompt))
	}
	return s.Mask(title)
}

// Values returns every spelling of the known secret values, longest
// first, for masking. A key of several lines gives each line.
func (s *Scanner) Values() (values []string) {
	for _, k := range s.known {
		if !k.wholeFile {
			values = append(values, slices.Concat(k.spellings...)...)
		}
	}
	slices.SortFunc(values, longestFirst)
	return values
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }

// Hit is a secret in some lines of a file.
type Hit struct {
	// Line counts from 0.
	Line int
	What string
}

// Lines returns the secrets in consecutive lines of the file at path.
func (s *Scanner) Lines(path string, lines []byte) (hits []Hit) {
	for _, m := range s.find(path, lines, 0, len(lines)) {
		hits = append(hits, Hit{m.line, m.what})
	}
	return hits
}
