package secret

import (
	"bytes"
	"strings"
)

func (s *search) privateKeys() {
	const begin = "-----BEGIN"
	for at := range offsetsOf(s.text, begin) {
		window := s.text[at:min(len(s.text), at+longestKey)]
		if !bytes.Contains(window[:min(len(window), nameReach)], []byte("PRIVATE KEY")) || s.isTestKey(at) {
			continue
		}
		if next := bytes.Index(window[1:], []byte(begin)); next >= 0 {
			window = window[:next+1]
		}
		rule := rules().privateKey
		block := rule.Regex.compiled().Find(window)
		if lines := keyLines(block); lines != nil && !bytes.Contains(block, []byte("EXAMPLE")) {
			s.found = append(s.found, match{what: rule.what(), value: strings.Join(lines, ""), parts: lines, offset: at})
		}
	}
}

// isTestKey excuses the keys that tests make for TLS and signing. A key
// for SSH or a cloud's service account is never excused, since it may be the user's.
func (s *search) isTestKey(at int) bool {
	near := string(s.text[max(0, at-30):min(len(s.text), at+30)])
	return testPath.compiled().MatchString(s.path) && !containsAny(near, []string{"OPENSSH", `"private_key"`})
}

// keyLines returns the encoded lines of a key, without the quotes, escapes and
// indents round them. Code that only names a key's first and last line has none.
func keyLines(block []byte) (lines []string) {
	unescaped := strings.NewReplacer(`\n`, "\n", `\r`, "\n").Replace(string(block))
	for _, line := range strings.FieldsFunc(unescaped, func(r rune) bool { return !isBase64(r) }) {
		if len(line) >= 40 && (looksRandom(line) || entropy(line) > 4) {
			lines = append(lines, line)
		}
	}
	return lines
}

func isBase64(r rune) bool {
	return r < 128 && classOf[r]&(letter|digit) != 0 || r == '+' || r == '/' || r == '='
}
