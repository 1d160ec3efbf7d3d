package digestpage

import (
	"sort"

	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
)

// textIndent lines an item's text up with its title.
const textIndent = 24

// sheet is what the view shows. It makes a row, and a task's widgets, only when they come into sight.
type sheet struct {
	page   *Page
	blocks []block
	length int
	// places holds the index of each block, by its key.
	places map[string]int
}

// block is an item or, with only rows, a heading or a report. Its parts stand in the order of its fields.
type block struct {
	key string
	// first is the number of its first row, which for an item is the head.
	first int
	item  *item
	// notes take one row each.
	notes []note
	rows  []textview.Row
	diff  []textview.Row
	foot  []textview.Row
}

// textLength counts the rows above the diff.
func (b *block) textLength() int {
	if b.item == nil {
		return len(b.rows)
	}
	return 1 + len(b.notes) + len(b.rows)
}

func (b *block) length() int { return b.textLength() + len(b.diff) + len(b.foot) }

func (p *Page) newSheet() *sheet {
	count := 2
	for _, section := range p.sections {
		count += 1 + len(section.items)
	}
	s := &sheet{page: p, blocks: make([]block, 0, count), places: make(map[string]int, count)}
	if len(p.report) > 0 {
		s.add(block{key: "report", rows: p.report})
	}
	for _, section := range p.sections {
		s.add(block{key: section.key, rows: []textview.Row{p.headingRow(section)}})
		for _, it := range section.items {
			s.add(p.blockOf(it))
		}
	}
	s.add(block{key: "end", rows: []textview.Row{{Aside: true}}})
	return s
}

func (s *sheet) add(b block) {
	b.first = s.length
	s.length += b.length()
	s.places[b.key] = len(s.blocks)
	s.blocks = append(s.blocks, b)
}

// block returns the one with a key, or nil.
func (s *sheet) block(key string) *block {
	if at, found := s.places[key]; found {
		return &s.blocks[at]
	}
	return nil
}

func (s *sheet) blockAt(row int) int {
	return max(0, sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].first > row })-1)
}

// Len implements [textview.Source].
func (s *sheet) Len() int { return s.length }

// Texts implements [textview.Source]. Nothing searches this page.
func (s *sheet) Texts(int) [2]string { return [2]string{} }

// Row implements [textview.Source].
func (s *sheet) Row(number int) textview.Row {
	b := &s.blocks[s.blockAt(number)]
	i := number - b.first
	if b.item == nil {
		return b.rows[i]
	}
	var row textview.Row
	switch below := i - b.textLength(); {
	case below < 0:
		row = s.textRow(b, i)
	case below < len(b.diff):
		row = b.diff[below]
	default:
		row = b.foot[below-len(b.diff)]
	}
	row.Card = b.item.section.card
	return row
}

// textRow returns a row above an item's diff.
func (s *sheet) textRow(b *block, i int) (row textview.Row) {
	switch {
	case i == 0:
		row = textview.Row{Object: s.page.headOf(b.item), Aside: true, Parted: true, Above: 9}
	case i <= len(b.notes):
		row = b.notes[i-1].row()
	default:
		row = b.rows[i-1-len(b.notes)]
	}
	if i > 0 {
		row.Indent += textIndent
	}
	if i == b.textLength()-1 {
		row.Below = 9
	}
	if b.key == s.page.cursor {
		row.Background = theme.Selected
	}
	return row
}

// follow returns where a row of an earlier sheet is now. A row that has gone gives way to the next that is left.
func (s *sheet) follow(was *sheet, row int) int {
	at := was.blockAt(row)
	if b := s.block(was.blocks[at].key); b != nil {
		return b.first + min(row-was.blocks[at].first, b.length()-1)
	}
	for _, later := range was.blocks[at:] {
		if b := s.block(later.key); b != nil {
			return b.first
		}
	}
	return 0
}

// itemFrom returns the key of the first item from a block on, going by step, or "".
func (s *sheet) itemFrom(at, step int) string {
	for ; at >= 0 && at < len(s.blocks); at += step {
		if s.blocks[at].item != nil {
			return s.blocks[at].key
		}
	}
	return ""
}

// heir returns the item that takes the cursor from one of an earlier sheet: itself, or its nearest neighbour that is left.
func (s *sheet) heir(was *sheet, key string) string {
	at, found := was.places[key]
	for _, step := range []int{1, -1} {
		for i := at; found && i >= 0 && i < len(was.blocks); i += step {
			if b := s.block(was.blocks[i].key); b != nil && b.item != nil {
				return b.key
			}
		}
	}
	return s.itemFrom(0, 1)
}

func (p *Page) headingRow(s *section) textview.Row {
	row := textview.Row{Aside: true, Above: 14, Below: 10}
	heading := s.part.Heading()
	if s.part == "" {
		heading = s.project.Heading()
	}
	row.Spans = []textview.Span{{Text: heading, Style: textview.Style{Size: textview.Small, Bold: true, Color: theme.Dim}}}
	if proof := s.project.Proof(); proof != "" {
		row.Buttons = []textview.Button{{
			Text: proof, Icon: textview.Icon{Name: theme.IconCheck, Color: theme.OK},
			Do: func() { p.session.ShowProjectSettings(s.project.Project) },
		}}
	}
	return row
}

func (p *Page) blockOf(it *item) block {
	b := block{key: it.key, item: it}
	notes := p.notesOf(it)
	fold := p.unfolded[it.key]
	writing := it.key == p.box.key
	if fold == nil && it.need == nil && !writing {
		b.notes = notes
		return b
	}
	b.rows = p.needRows(it)
	for _, n := range notes {
		if fold == nil {
			b.rows = append(b.rows, n.row())
		} else {
			b.rows = append(b.rows, n.wholeRows()...)
		}
	}
	if fold != nil {
		b.rows = append(b.rows, detailRows(it)...)
		b.diff = fold.excerpt.Rows
		b.foot = p.footRows(it, fold)
	}
	if writing {
		b.rows = append(b.rows, textview.Row{Object: p.box.Container, Aside: true, Above: 6})
	}
	return b
}

// asked stands for what "Needs you" offers, so that a change of it can be told.
func asked(d *api.Digest) (all []string) {
	for _, it := range needsSection(d).items {
		all = append(append(all, it.key, it.need.Sentence), it.need.Accept...)
		if it.needs(api.NeedQuestion, api.NeedPermission) {
			all = append(all, numberAsked(it))
		}
	}
	return all
}
