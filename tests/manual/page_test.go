// Package manual holds the README and docs/ to what the product does: it runs
// their examples, and follows their links. CONTRIBUTING.md says how to write one.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var project = os.DirFS("../..")

// page is what the tests need of one Markdown file.
type page struct {
	path    string
	anchors []string
	links   []mention
	spans   []mention
	blocks  []block
}

// mention is the target of a link or a picture, or the text of a code span.
type mention struct {
	text string
	// section is the anchor of the heading above it.
	section string
	// column counts from 1, and is 0 outside a table.
	column int
}

// block is a code block. One that names a file is a sample of that file.
type block struct{ language, file, text string }

func manual(t *testing.T) []page {
	paths := []string{"README.md", "CONTRIBUTING.md"}
	require.NoError(t, fs.WalkDir(project, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			paths = append(paths, name)
		}
		return err
	}))
	var pages []page
	for _, name := range paths {
		pages = append(pages, readPage(t, name))
	}
	return pages
}

func read(t *testing.T, name string) string {
	content, err := fs.ReadFile(project, name)
	require.NoError(t, err)
	return string(content)
}

// parsed keeps each page, since every link to one of its headings asks for it again.
var parsed = struct {
	sync.Mutex
	pages map[string]page
}{pages: map[string]page{}}

func readPage(t *testing.T, name string) page {
	parsed.Lock()
	defer parsed.Unlock()
	if _, known := parsed.pages[name]; !known {
		parsed.pages[name] = parse(name, read(t, name))
	}
	return parsed.pages[name]
}

func parse(name, markdown string) page {
	p, source, section := page{path: name}, []byte(markdown), ""
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Heading:
			section = anchor(plain(n, source))
			p.anchors = append(p.anchors, section)
		case *ast.Link:
			p.links = append(p.links, mention{string(n.Destination), section, column(n)})
		case *ast.Image:
			p.links = append(p.links, mention{string(n.Destination), section, column(n)})
		case *ast.CodeSpan:
			p.spans = append(p.spans, mention{plain(n, source), section, column(n)})
		case *ast.CodeBlock:
			p.blocks = append(p.blocks, block{text: string(n.Lines().Value(source))})
		case *ast.FencedCodeBlock:
			b := block{text: string(n.Lines().Value(source))}
			if n.Info != nil {
				b.language, b.file, _ = strings.Cut(string(n.Info.Value(source)), " ")
			}
			p.blocks = append(p.blocks, b)
		}
		return ast.WalkContinue, nil
	})
	return p
}

func plain(node ast.Node, source []byte) (words string) {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		words += plain(child, source)
	}
	return words
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchor names a heading as GitHub does.
func anchor(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func column(node ast.Node) (number int) {
	for node != nil && node.Kind().String() != "TableCell" {
		node = node.Parent()
	}
	for ; node != nil; node = node.PreviousSibling() {
		number++
	}
	return number
}

// inColumn returns the mentions in one column of a section's tables.
func inColumn(mentions []mention, section string, column int) (texts []string) {
	for _, m := range mentions {
		if m.section == section && m.column == column {
			texts = append(texts, m.text)
		}
	}
	return texts
}

// commands returns the lines of a shell block. A block with no language counts
// as one, so that no example escapes by leaving it out.
func (b block) commands() []string {
	if !slices.Contains([]string{"", "sh", "bash", "shell", "console"}, b.language) {
		return nil
	}
	return strings.FieldsFunc(strings.ReplaceAll(b.text, "\\\n", ""), func(r rune) bool { return r == '\n' })
}
