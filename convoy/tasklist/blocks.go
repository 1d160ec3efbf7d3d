package tasklist

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"drover/convoy/lazy"
)

type blockKind int

const (
	proseBlock blockKind = iota
	headingBlock
	itemBlock
	codeBlock
	// ruleBlock is a line across the page, and commentBlock an HTML comment.
	ruleBlock
	commentBlock
)

// block is a top-level part of a Markdown text. Each item of a list is one.
type block struct {
	kind blockKind
	// from and to are indexes of lines. A block reaches to the next one.
	from, to int
	// level and heading are set for a heading.
	level   int
	heading string
	// project is set for an item that is nested under the name of one.
	project string
	// joined marks a label that Markdown takes for the last line of the item above.
	joined bool
}

// document is a Markdown text. The parser only says where its blocks begin, so the text of each stays as it was written.
type document struct {
	lines  []string
	blocks []block
	// inCode marks the lines of code blocks, at any depth.
	inCode []bool
}

var (
	// otherBullet is what word processors and note apps put ahead of an item, or a box with no bullet.
	otherBullet = lazy.Regexp(`^([ \t]*)(?:[•◦▪‣●○■–][ \t\x{a0}]+|[-*+]\x{a0}|([☐☑☒✅]|\[[ xX]?\][ \t]))`)
	frontMatter = lazy.Regexp(`\A---\n(?:\w[\w -]*:[ \t]*\n(?:- .*\n)+|\w[\w -]*:.*\n(?:[ \t].*\n)*)+(?:---|\.\.\.)[ \t]*\n`)
	// tooDeep is more quotes, lists or indentation than anyone writes. The parser's time grows with the square of that.
	tooDeep = lazy.Regexp(`^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){100}|^[ \t>]{400}`)
)

func parseDocument(source string) (*document, error) {
	if settings := frontMatter().FindString(source); settings != "" {
		source = strings.Repeat("\n", strings.Count(settings, "\n")) + source[len(settings):]
	}
	d := &document{lines: dedent(strings.Split(source, "\n"))}
	d.inCode = make([]bool, len(d.lines))
	var parsed []byte
	var starts []int
	for i, line := range d.lines {
		if tooDeep().MatchString(line) {
			return nil, refuse("Line %d is nested too deeply to be read; flatten it.", i+1)
		}
		starts = append(starts, len(parsed))
		parsed = append(parsed, withPlainBullet(line)+"\n"...)
	}
	lineOf := func(offset int) int {
		next, _ := slices.BinarySearch(starts, offset+1)
		return next - 1
	}
	root := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(parsed))
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindList {
			d.add(blockOf(node, parsed, lineOf))
			continue
		}
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			d.add(block{kind: itemBlock, from: lineOf(item.Pos())})
		}
	}
	return d, d.markCode(root, lineOf)
}

func withPlainBullet(line string) string { return otherBullet().ReplaceAllString(line, "$1- $2") }

func blockOf(node ast.Node, parsed []byte, lineOf func(int) int) block {
	b := block{from: lineOf(node.Pos())}
	switch node := node.(type) {
	case *ast.Heading:
		b.kind = headingBlock
		b.level = node.Level
		b.heading = strings.Join(strings.Fields(string(node.Lines().Value(parsed))), " ")
		if node.Lines().Len() > 0 {
			b.from = lineOf(node.Lines().At(0).Start)
		}
	case *ast.FencedCodeBlock:
		b.kind = codeBlock
	case *ast.ThematicBreak:
		b.kind = ruleBlock
	case *ast.HTMLBlock:
		if node.HTMLBlockType == ast.HTMLBlockType2 {
			b.kind = commentBlock
		}
	}
	return b
}

// add ends the last block where the next begins. What is indented under an item is a part of
// it, even where Markdown asks for more: two spaces are too few under "1.".
func (d *document) add(b block) {
	b.to = len(d.lines)
	if len(d.blocks) > 0 {
		last := &d.blocks[len(d.blocks)-1]
		deeper := indentOf(d.lines[b.from]) - indentOf(d.lines[last.from])
		if last.kind == itemBlock && (deeper > 1 || deeper == 1 && b.kind != itemBlock) {
			return
		}
		last.to = b.from
	}
	d.blocks = append(d.blocks, b)
}

// markCode refuses a fence that is not closed, since it hides the items after it or lets code pass for items.
func (d *document) markCode(root ast.Node, lineOf func(int) int) error {
	return ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Kind() != ast.KindFencedCodeBlock {
			return ast.WalkContinue, nil
		}
		opening := lineOf(node.Pos())
		closing := opening + node.Lines().Len() + 1
		if d.inCode[opening] || closing >= len(d.lines) || !isFence(d.lines[closing]) {
			return ast.WalkStop, refuse("The code fence on line %d is not closed; close it, and indent its code and its end as far as its start.", opening+1)
		}
		for i := opening; i <= closing; i++ {
			d.inCode[i] = true
		}
		return ast.WalkContinue, nil
	})
}

func isFence(line string) bool {
	line = strings.TrimLeft(line, " \t>")
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

func (d *document) textOf(b block) string {
	return strings.TrimSpace(strings.Join(d.lines[b.from:b.to], "\n"))
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func indentOf(line string) int { return len(strings.ReplaceAll(marginOf(line), "\t", "    ")) }

// dedent returns lines without the margin that they all share.
func dedent(lines []string) []string {
	shared := ""
	seen := false
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if !seen {
			shared = marginOf(line)
			seen = true
		}
		for !strings.HasPrefix(line, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	moved := make([]string, len(lines))
	for i, line := range lines {
		moved[i] = strings.TrimPrefix(line, shared)
	}
	return moved
}
