package secret

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

const (
	// nameReach is how far before a value its name may start.
	nameReach = 100
	// longestToken bounds a token. A longer word is data, such as an encoded picture.
	longestToken = 4 << 10
	longestKey   = 16 << 10
)

// search applies the rules to one text.
type search struct {
	// path is empty for a text that is not a file.
	path  string
	text  []byte
	found []match
	// fixture is nil until a guess needs it.
	fixture *bool
}

// findLikely returns what the rules find in a text.
func findLikely(path string, text []byte) []match {
	s := search{path: path, text: text}
	for start, end := range tokenWords(text) {
		s.word(start, end)
	}
	s.privateKeys()
	s.addresses()
	return s.found
}

var fixturePath = patternOf(`(?i)(^|/)(tests?|__tests__|specs?|e2e|test_?data|(__)?(fixtures?|mocks?|snapshots?)(__)?)/` +
	`|(^|/)test_[^/]*$|[._-](test|spec)s?\.\w+$|(?-i:Tests?)\.\w+$|\.(lock|lockfile|snap|sum)$`)

// isFixture is true of tests, lock files and vendored code, where guesses are nearly always wrong.
func isFixture(path string) bool {
	return fixturePath.compiled().MatchString(path) || anyMatches(rules().Allowlist.Paths, path)
}

func (s *search) takesGuesses() bool {
	if s.fixture == nil {
		s.fixture = new(isFixture(s.path))
	}
	return !*s.fixture
}

// word tries the rules whose keywords are in the word, or shortly before it.
func (s *search) word(start, end int) {
	from := max(0, start-nameReach)
	random := looksRandom(s.text[start:end])
	isData := end-start > longestToken
	var tried []*rule
	for offset, keyword := range rules().keywords.in(s.text[from:end]) {
		r := keyword.rule
		at := from + offset
		switch {
		case r.guess && (!random || !s.takesGuesses()):
		case !r.guess && at < start && len(keyword.text) < 6:
			// A short prefix counts only inside the word.
		case isData && len(keyword.text) < 4:
			// Data holds every short keyword by chance.
		case isData:
			s.try(r, max(from, at-nameReach), start, min(end, at+longestToken))
		case !slices.Contains(tried, r):
			tried = append(tried, r)
			s.try(r, max(from, at-nameReach/2), start, end)
		}
	}
}

// try keeps a rule's matches in text[from:end] whose values reach into the word at start.
// The text ends with the word, because most patterns accept only a space, a quote or the end there.
func (s *search) try(r *rule, from, start, end int) {
	if r.Path.text != "" && !r.Path.compiled().MatchString(s.path) {
		return
	}
	if end < len(s.text) && (s.text[end] == '"' || s.text[end] == '\'') {
		end++
	}
	window := s.text[from:end]
	for _, groups := range r.Regex.compiled().FindAllSubmatchIndex(window, -1) {
		first, last := r.valueIn(groups)
		value := string(window[first:last])
		if from+last > start && r.accepts(string(window[groups[0]:groups[1]]), value) {
			s.add(match{what: r.what(), value: value, parts: []string{value}, offset: from + first}, r.guess)
		}
	}
}

// add keeps one match of those that overlap. An issuer's rule wins over a guess.
func (s *search) add(m match, guess bool) {
	if len(s.found) > 0 {
		last := &s.found[len(s.found)-1]
		if m.offset < last.offset+len(last.parts[0]) && last.offset < m.offset+len(m.value) {
			if !guess && (last.what == kinds["generic"] || len(m.value) > len(last.value)) {
				*last = m
			}
			return
		}
	}
	s.found = append(s.found, m)
}

// valueIn returns the group that holds the secret: the rule's choice, or else the first, or else the whole match.
func (r *rule) valueIn(groups []int) (start, end int) {
	for group := max(1, r.SecretGroup); 2*group < len(groups); group++ {
		// Some patterns have a small group that is no more than a piece of the secret.
		if groups[2*group+1]-groups[2*group] >= 8 {
			return groups[2*group], groups[2*group+1]
		}
	}
	return groups[0], groups[1]
}

func (r *rule) accepts(whole, value string) bool {
	// After an issuer's prefix, either sign of chance is enough.
	varied := entropy(value) > r.Entropy || !r.guess && looksRandom(value)
	if !varied || isPlaceholder(value) || rules().Allowlist.allows(whole, value) {
		return false
	}
	if r.guess && (!looksRandom(value) || containsAny(strings.ToLower(value), madeUp)) {
		return false
	}
	return !slices.ContainsFunc(r.Allowlists, func(a allowlist) bool { return a.allows(whole, value) })
}

// offsetsOf yields each place where a text holds part.
func offsetsOf(text []byte, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := bytes.Index(text[from:], []byte(part))
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + len(part)
		}
	}
}

func (s *search) addresses() {
	for at := range offsetsOf(s.text, "://") {
		window := s.text[at:min(len(s.text), at+400)]
		if bytes.IndexByte(window, '@') < 0 {
			continue
		}
		groups := addressRule.Regex.compiled().FindSubmatchIndex(window)
		if groups == nil {
			continue
		}
		password := string(window[groups[2]:groups[3]])
		host := string(window[groups[4]:groups[5]])
		if isRealPassword(password) && !isLocalOrMadeUp(host, password) && s.takesGuesses() {
			s.found = append(s.found, match{what: addressRule.what(), value: password, parts: []string{password}, offset: at + groups[2]})
		}
	}
}

func isRealPassword(password string) bool {
	isVariable := strings.ContainsAny(password[:1], "$%[(#")
	return !isVariable && !isPlaceholder(password) && !containsAny(strings.ToLower(password), madeUp) && !isOneWord(strings.NewReplacer("_", "", "-", "").Replace(password))
}

// isLocalOrMadeUp excuses a simple password of a server that nobody else can reach.
func isLocalOrMadeUp(host, password string) bool {
	local := !strings.Contains(host, ".") || strings.HasPrefix(host, "127.") || strings.Contains(host, "example")
	return local && !looksRandom(password)
}

func (s *search) privateKeys() {
	const begin = "-----BEGIN"
	for at := range offsetsOf(s.text, begin) {
		window := s.text[at:min(len(s.text), at+longestKey)]
		if !bytes.Contains(window[:min(len(window), nameReach)], []byte("PRIVATE KEY")) {
			continue
		}
		if next := bytes.Index(window[1:], []byte(begin)); next >= 0 {
			window = window[:next+1]
		}
		rule := rules().privateKey
		if lines := keyLines(rule.Regex.compiled().Find(window)); lines != nil {
			s.found = append(s.found, match{what: rule.what(), value: strings.Join(lines, ""), parts: lines, offset: at})
		}
	}
}

// keyLines returns the encoded lines of a key, without the quotes, escapes and
// indents round them. Code that only names a key's first and last line has none.
func keyLines(block []byte) (lines []string) {
	unescaped := strings.NewReplacer(`\n`, "\n", `\r`, "\n").Replace(string(block))
	for _, line := range strings.FieldsFunc(unescaped, func(r rune) bool { return !isBase64(r) }) {
		if len(line) >= 40 && entropy(line) > 3.5 && (looksRandom(line) || lines != nil) {
			lines = append(lines, line)
		}
	}
	return lines
}

func isBase64(r rune) bool {
	return r < 128 && classOf[r]&(letter|digit) != 0 || r == '+' || r == '/' || r == '='
}
