package secret

import (
	"bytes"
	"iter"
	"strings"
)

// This file finds passwords, which may hold any character and so are not one word.
// gitleaks has no rule for either kind.

var (
	addressPassword = patternOf(`\A://[^\s/:@"'\x60]*:([^\s/@"'\x60<>{}\\]{8,})@([\w.-]+)`)
	quotedPassword  = patternOf(`\A(?i:assw(?:or)?d|ecret(?:_?key)?)["']?\s*(?::=|=>|[:=])\s*["']([^\s"'<{]{12,})["']`)
)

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
		groups := addressPassword.compiled().FindSubmatchIndex(window)
		if groups == nil {
			continue
		}
		password := string(window[groups[2]:groups[3]])
		host := string(window[groups[4]:groups[5]])
		// Nobody else can reach a local server, so its simple password is a setting.
		isLocal := !strings.Contains(host, ".") || strings.HasPrefix(host, "127.") || strings.Contains(host, "example")
		if !isLocal || looksRandom(password) {
			s.addPassword(kinds["address"], password, at+groups[2])
		}
	}
}

func (s *search) quotedPasswords() {
	for _, word := range []string{"assw", "ASSW", "ecret", "ECRET"} {
		for at := range offsetsOf(s.text, word) {
			window := s.text[at:min(len(s.text), at+200)]
			groups := quotedPassword.compiled().FindSubmatchIndex(window)
			if groups != nil && looksRandom(window[groups[2]:groups[3]]) {
				s.addPassword(kinds["generic"], string(window[groups[2]:groups[3]]), at+groups[2])
			}
		}
	}
}

func (s *search) addPassword(what, password string, offset int) {
	// A hash of a password starts with $ too.
	isVariable := strings.ContainsAny(password[:1], "$%[(#")
	isWords := isOneWord(strings.NewReplacer("_", "", "-", "").Replace(password))
	if !isVariable && !isWords && !isPlaceholder(password) && !containsAny(strings.ToLower(password), madeUp) && s.takesGuesses() {
		s.found = append(s.found, match{what: what, value: password, parts: []string{password}, offset: offset})
	}
}
