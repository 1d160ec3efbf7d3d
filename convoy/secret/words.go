package secret

import (
	"iter"
	"math"
	"strings"
)

// The classes of the bytes that tokens are made of. Any other byte ends a word.
const (
	lower = 1 << iota
	upper
	digit
	mark

	letter = lower | upper
)

var classOf = func() (classes [256]uint8) {
	for c := byte('a'); c <= 'z'; c++ {
		classes[c] = lower
		classes[c-'a'+'A'] = upper
	}
	for c := '0'; c <= '9'; c++ {
		classes[c] = digit
	}
	for _, c := range "_-+/=.~" {
		classes[c] = mark
	}
	return classes
}()

// tokenWords yields the start and end of each word that could hold a token. It
// rules out nearly all of ordinary text, which the slow patterns then never see.
func tokenWords(text []byte) iter.Seq2[int, int] {
	const shortest = 10
	return func(yield func(start, end int) bool) {
		// A word that is long enough covers one of the bytes at which this loop looks.
		for at := shortest - 1; at < len(text); at += shortest {
			if classOf[text[at]] == 0 {
				continue
			}
			start := at
			for start > 0 && classOf[text[start-1]] != 0 {
				start--
			}
			for at < len(text) && classOf[text[at]] != 0 {
				at++
			}
			end := at
			// A full stop may end the sentence.
			for end > start && text[end-1] == '.' {
				end--
			}
			if end-start >= shortest && couldBeToken(text[start:end]) && !yield(start, end) {
				return
			}
		}
	}
}

func couldBeToken(word []byte) bool {
	var classes uint8
	capitals := 0
	for _, c := range word {
		classes |= classOf[c]
		if classOf[c] == upper {
			capitals++
		}
	}
	return classes&digit != 0 && classes&letter != 0 || len(word) >= 20 && capitals >= 5
}

// looksRandom tells a key from a name: its letters and digits meet several
// times, or it is long and has about as many capitals as small letters.
func looksRandom[Text string | []byte](text Text) bool {
	var meetings, capitals, small int
	var previous uint8
	for i := range len(text) {
		class := classOf[text[i]]
		if pair := previous | class; pair&digit != 0 && pair&letter != 0 {
			meetings++
		}
		switch class {
		case upper:
			capitals++
		case lower:
			small++
		}
		previous = class
	}
	return meetings >= 4 || len(text) >= 24 && meetings > 0 && 3*capitals >= len(text) && 4*small >= len(text)
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

// placeholders are written as people write them. To ignore case altogether
// would excuse more of the real keys that hold one by chance.
var placeholders = func() (all []string) {
	for word := range strings.FieldsSeq("example xxxxx dummy fake changeme placeholder your sample test redacted mock 00000000 ****") {
		all = append(all, word, strings.ToUpper(word), strings.ToUpper(word[:1])+word[1:])
	}
	return all
}()

func isPlaceholder(value string) bool { return containsAny(value, placeholders) }

// madeUp are further signs of an invented value. They excuse only a guess.
var madeUp = strings.Fields("123456 abcdef abc123 a1b2c3 deadbeef pass secret s3cr3t")
