package tasklist

import (
	"strings"

	"drover/convoy/lazy"
)

var itemLine = lazy.Regexp(`^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+\S`)

func isItem(b block) bool { return b.kind == itemBlock }

// splitBlocks divides the blocks that a person sees as several, and Markdown as one.
func (o *outline) splitBlocks() {
	var split []block
	for _, b := range o.blocks {
		if b.kind != itemBlock && b.kind != proseBlock {
			split = append(split, b)
			continue
		}
		for _, part := range o.splitAtItems(b) {
			if label, found := o.labelEnding(split); found && isItem(part) {
				split[len(split)-1].to = label.from
				split = append(split, label)
			}
			split = append(split, o.openProject(part)...)
		}
	}
	o.blocks = split
}

// isFlush reports a line that is no code, and is not indented under the start of a block.
func (o *outline) isFlush(line int, b block) bool {
	return !o.inCode[line] && indentOf(o.lines[line]) <= indentOf(o.lines[b.from])
}

// splitAtItems finds the items that Markdown reads as text: one that follows a line of text must be numbered 1.
func (o *outline) splitAtItems(b block) (parts []block) {
	for i := b.from + 1; i < b.to; i++ {
		if o.isFlush(i, b) && itemLine().MatchString(withPlainBullet(o.lines[i])) {
			before := b
			before.to = i
			parts = append(parts, before)
			b.kind = itemBlock
			b.from = i
		}
	}
	return append(parts, b)
}

// labelEnding returns the last line of the last block, if that is an item and the line an unindented label such as "Backend:".
func (o *outline) labelEnding(blocks []block) (label block, found bool) {
	if len(blocks) == 0 {
		return label, false
	}
	b := blocks[len(blocks)-1]
	last := b.to - 1
	for last > b.from && strings.TrimSpace(o.lines[last]) == "" {
		last--
	}
	return block{from: last, to: b.to, joined: true}, isItem(b) && last > b.from && o.isFlush(last, b) && isLabel(o.lines[last])
}

// openProject returns the items that are nested under one which only names a project. Any other block stays whole.
func (o *outline) openProject(b block) []block {
	first := b.from + 1
	for first < b.to && strings.TrimSpace(o.lines[first]) == "" {
		first++
	}
	if !isItem(b) || first == b.to || !itemLine().MatchString(withPlainBullet(o.lines[first])) {
		return []block{b}
	}
	_, name := splitMarker(o.lines[b.from])
	project := o.projectIn(name)
	if project == "" {
		return []block{b}
	}
	return o.splitAtItems(block{kind: itemBlock, from: first, to: b.to, project: project})
}
