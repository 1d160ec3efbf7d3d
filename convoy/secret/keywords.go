package secret

import (
	"bytes"
	"iter"
)

// keywordIndex finds the rules' keywords by their first two bytes.
type keywordIndex struct {
	// listOf holds a position in lists. The list at 0 is empty.
	listOf [1 << 16]uint16
	lists  [][]keyword
}

type keyword struct {
	text []byte
	rule *rule
}

// pairOf ignores the case of letters. It also confuses some other bytes, which costs only a comparison.
func pairOf(text []byte) uint16 { return uint16(text[0])<<8 | uint16(text[1]) | 0x2020 }

func indexKeywords(rules []*rule) *keywordIndex {
	index := &keywordIndex{lists: make([][]keyword, 1)}
	for _, r := range rules {
		for _, text := range r.Keywords {
			pair := pairOf([]byte(text))
			if index.listOf[pair] == 0 {
				index.listOf[pair] = uint16(len(index.lists))
				index.lists = append(index.lists, nil)
			}
			list := &index.lists[index.listOf[pair]]
			*list = append(*list, keyword{[]byte(text), r})
		}
	}
	return index
}

// in yields each keyword of a text, in any case, with its offset.
func (index *keywordIndex) in(text []byte) iter.Seq2[int, keyword] {
	return func(yield func(int, keyword) bool) {
		for at := range len(text) - 1 {
			for _, k := range index.lists[index.listOf[pairOf(text[at:])]] {
				last := len(k.text) - 1
				if at+last >= len(text) || text[at+last]|0x20 != k.text[last]|0x20 {
					continue
				}
				if bytes.EqualFold(text[at:at+last+1], k.text) && !yield(at, k) {
					return
				}
			}
		}
	}
}
