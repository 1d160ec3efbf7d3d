package task

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// SearchWords returns the distinct words of text, in the form in which a search
// compares them: without letter case, and however their accents were encoded.
// A text matches a search when each word of the search is part of one of its own.
func SearchWords(text string) []string {
	folded := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))
	// The Turkish İ folds to an i with a second dot.
	folded = strings.NewReplacer("i\u0307", "i", "\ufeff", "").Replace(folded)
	var words []string
	seen := map[string]bool{}
	for word := range strings.FieldsSeq(folded) {
		if !seen[word] {
			seen[word] = true
			words = append(words, word)
		}
	}
	return words
}
