package secret

import (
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
	s.quotedPasswords()
	return s.found
}

var (
	testPath = patternOf(`(?i)(^|/)(tests?|__tests__|specs?|e2e|test_?data|(__)?(fixtures?|mocks?|snapshots?)(__)?)/` +
		`|(^|/)test_[^/]*$|[._-](test|spec)s?(_?data)?\.\w+$|(?-i:Tests?)\.\w+$`)
	lockPath = patternOf(`\.(lock|lockfile|snap|sum)$`)
)

// isFixture is true of tests, lock files and vendored code, where guesses are nearly always wrong.
func isFixture(path string) bool {
	return anyMatches([]pattern{testPath, lockPath}, path) || anyMatches(rules().Allowlist.Paths, path)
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
	// triedTo keeps each rule from reading the same bytes for each of its keywords.
	triedTo := map[*rule]int{}
	for offset, keyword := range rules().keywords.in(s.text[from:end]) {
		r := keyword.rule
		at := from + offset
		switch {
		case triedTo[r] >= min(end, at+longestToken):
		case r.guess && (isData || !random || !s.takesGuesses()):
		case !r.guess && at < start && len(keyword.text) < 6:
			// A short prefix counts only inside the word.
		case isData && len(keyword.text) < 4:
			// Data holds every short keyword by chance.
		default:
			triedTo[r] = min(end, at+2*longestToken)
			s.try(r, max(from, at-nameReach/2), start, triedTo[r])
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
		whole := string(window[nameStart(window, groups[0]):groups[1]])
		if from+last > start && r.accepts(whole, value) {
			s.add(match{what: r.what(), value: value, parts: []string{value}, offset: from + first}, r.guess)
		}
	}
}

// nameStart returns the start of the name that text[at] is in.
func nameStart(text []byte, at int) int {
	for at > 0 && (classOf[text[at-1]]&(letter|digit) != 0 || strings.IndexByte("_.-", text[at-1]) >= 0) {
		at--
	}
	return at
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

// assignedName matches the end of a name that says what its value is. A plain
// "key" does not: most are keys of a table, or public ones.
var assignedName = patternOf(`(?i)(\w[_.-]key|(?-i:[a-z]Key)|apikey|secret|token|passw(or)?d|auth|credentials?|creds)(_?(base|value|\d+))?\W*$`)

// isNamedAsSecret narrows gitleaks' generic rule, which takes any name that holds a word such as "api".
func isNamedAsSecret(whole, value string) bool {
	const longest = 128
	name, _, _ := strings.Cut(whole, value)
	isWalletAddress := strings.HasPrefix(value, "0x") && len(value) == 42
	return len(value) <= longest && !isWalletAddress && assignedName.compiled().MatchString(name)
}

func (r *rule) accepts(whole, value string) bool {
	// gitleaks' tests of entropy and of common words alone would excuse one real key in five.
	surelyRandom := looksRandom(value) && (!r.guess || isUnbroken(value))
	if !surelyRandom && entropy(value) <= r.Entropy || isPlaceholder(value) || rules().Allowlist.allows(whole, value) {
		return false
	}
	if r.guess && (!looksRandom(value) || containsAny(strings.ToLower(value), madeUp)) {
		return false
	}
	if r.ID == genericRule && !isNamedAsSecret(whole, value) {
		return false
	}
	return !slices.ContainsFunc(r.Allowlists, func(a allowlist) bool {
		if surelyRandom {
			a.StopWords = nil
		}
		return a.allows(whole, value)
	})
}

// isUnbroken reports whether a value is too long and too solid to be made of words.
func isUnbroken(value string) bool { return len(value) >= 12 && !strings.ContainsAny(value, "_-.") }
