package weakened

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"gopkg.in/ini.v1"
)

// setting is one value in a JSON, TOML, YAML, INI or XML file. The items of a list share a key.
type setting struct {
	doc   *document
	key   []string
	value string
}

type settings []setting

// reader parses a file into maps, lists and values.
type reader func(text string) (any, error)

// settingsOf parses an opened file. One that does not parse has no settings, and is noted.
func (w *walker) settingsOf(doc document, read reader) settings {
	if all, known := w.parsed[doc.path]; known || strings.TrimSpace(doc.text) == "" {
		return all
	}
	var all settings
	if nestsTooDeeply(doc.text) {
		w.cannotParse(doc.path)
	} else if tree, err := read(doc.text); err != nil || !all.add(&doc, nil, tree) {
		w.cannotParse(doc.path)
	}
	w.parsed[doc.path] = all
	return all
}

// nestsTooDeeply keeps the parsers from exhausting the stack.
func nestsTooDeeply(text string) bool {
	const deepest = 500
	depth := 0
	for i := 0; i < len(text) && depth < deepest; i++ {
		switch text[i] {
		case '[', '{', '(':
			depth++
		case ']', '}', ')':
			depth = max(0, depth-1)
		}
	}
	return depth >= deepest
}

// add reports false if the tree is too deep.
func (all *settings) add(doc *document, key []string, tree any) bool {
	ok := len(key) < mostDepth
	switch node := tree.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(node)) {
			ok = ok && all.add(doc, append(slices.Clip(key), name), node[name])
		}
	case []map[string]any:
		for _, item := range node {
			ok = ok && all.add(doc, key, item)
		}
	case []any:
		for _, item := range node {
			ok = ok && all.add(doc, key, item)
		}
		if len(node) == 0 {
			*all = append(*all, setting{doc, key, "[]"})
		}
	default:
		*all = append(*all, setting{doc, key, fmt.Sprint(node)})
	}
	return ok
}

// under returns a new list of the settings whose keys begin so.
func (all settings) under(key ...string) settings {
	var found settings
	for _, s := range all {
		if len(s.key) >= len(key) && slices.Equal(s.key[:len(key)], key) {
			found = append(found, s)
		}
	}
	return found
}

func (all settings) value(key ...string) string {
	for _, s := range all {
		if slices.Equal(s.key, key) {
			return s.value
		}
	}
	return ""
}

func (all settings) facts() []fact {
	facts := make([]fact, len(all))
	for i, s := range all {
		facts[i] = s.fact()
	}
	return facts
}

func (s setting) fact() fact {
	return fact{path: s.doc.path, text: strings.Join(s.key, ".") + "=" + strings.Join(strings.Fields(s.value), " "), findLine: s.line}
}

// line looks for each name of the key in turn, and then for the value. The
// parsers keep no positions, and a line that is off only misplaces a flag.
func (s setting) line() int {
	text := s.doc.text
	at := 0
	for _, name := range s.key {
		for from := at; name != ""; {
			found := strings.Index(text[from:], name)
			if found < 0 {
				break
			}
			start := from + found
			from = start + len(name)
			after := strings.TrimLeft(text[from:], `"' `)
			if (start == 0 || strings.ContainsRune("\"' \t\n[.<{,", rune(text[start-1]))) && hasAnyPrefix(after, ":", "=", "]", ".", ">") {
				at = start
				break
			}
		}
	}
	value, _, _ := strings.Cut(strings.TrimSpace(s.value), "\n")
	if found := strings.Index(text[at:], value); found >= 0 {
		at += found
	}
	return 1 + strings.Count(text[:at], "\n")
}

// readJSON allows comments and trailing commas, as tsconfig.json does.
func readJSON(text string) (tree any, err error) {
	standard, err := hujson.Standardize([]byte(text))
	if err == nil {
		err = json.Unmarshal(standard, &tree)
	}
	return tree, err
}

func readTOML(text string) (any, error) {
	var tree map[string]any
	err := toml.Unmarshal([]byte(text), &tree)
	return tree, err
}

func readYAML(text string) (tree any, err error) {
	err = yaml.Unmarshal([]byte(text), &tree)
	return tree, err
}

// readJSONOrYAML is for files such as .eslintrc, which may be either.
func readJSONOrYAML(text string) (any, error) {
	if tree, err := readJSON(text); err == nil {
		return tree, nil
	}
	return readYAML(text)
}

// readINI makes a list of each value's lines. Keys outside any section are at the top.
func readINI(text string) (any, error) {
	options := ini.LoadOptions{AllowPythonMultilineValues: true, AllowBooleanKeys: true, IgnoreInlineComment: true, ReaderBufferSize: len(text) + 1}
	file, err := ini.LoadSources(options, []byte(text))
	if err != nil {
		return nil, err
	}
	tree := map[string]any{}
	for _, section := range file.Sections() {
		values := tree
		if section.Name() != ini.DefaultSection {
			values = map[string]any{}
			tree[section.Name()] = values
		}
		for _, key := range section.Keys() {
			var lines []any
			for _, line := range scan(key.Value(), shellLike) {
				lines = append(lines, line.text)
			}
			values[key.Name()] = lines
		}
	}
	return tree, nil
}

// readWords is for files of options or patterns, such as .rspec and .eslintignore.
func readWords(text string) (any, error) {
	var words []any
	for _, line := range scan(text, shellLike) {
		for word := range strings.FieldsSeq(line.text) {
			words = append(words, word)
		}
	}
	return words, nil
}

type xmlElement struct {
	XMLName    xml.Name
	Attributes []xml.Attr   `xml:",any,attr"`
	Children   []xmlElement `xml:",any"`
	Text       string       `xml:",chardata"`
}

func readXML(text string) (any, error) {
	var root xmlElement
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The settings that matter are ASCII in any encoding that a file declares.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	err := decoder.Decode(&root)
	return root.tree(), err
}

func (e xmlElement) tree() any {
	text := strings.TrimSpace(e.Text)
	if len(e.Attributes) == 0 && len(e.Children) == 0 {
		return text
	}
	tree := map[string]any{}
	if text != "" {
		tree[""] = text
	}
	for _, attribute := range e.Attributes {
		tree[attribute.Name.Local] = attribute.Value
	}
	for _, child := range e.Children {
		// A Maven plugin is known by its artifact.
		name := child.XMLName.Local
		for _, inner := range child.Children {
			if name == "plugin" && inner.XMLName.Local == "artifactId" {
				name = strings.TrimSpace(inner.Text)
			}
		}
		siblings, _ := tree[name].([]any)
		tree[name] = append(siblings, child.tree())
	}
	return tree
}
