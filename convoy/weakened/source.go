package weakened

import (
	"strconv"
	"strings"

	"drover/convoy/lazy"
)

// language says how comments and strings are written.
type language struct {
	lineComments []string
	// blocks are the marks round a comment of several lines.
	blockStart, blockEnd string
	// longQuotes open and close strings that may span lines.
	longQuotes []string
	// rawBackquotes says that a backslash means nothing between backquotes.
	rawBackquotes bool
	regexps       bool
	// lifetimes says that an apostrophe need not open a literal, as in Rust.
	lifetimes bool
	// indents says that indentation has a meaning.
	indents bool
}

var (
	cLike      = &language{lineComments: []string{"//"}, blockStart: "/*", blockEnd: "*/", longQuotes: []string{`"""`}}
	golang     = &language{lineComments: []string{"//"}, blockStart: "/*", blockEnd: "*/", longQuotes: []string{"`"}, rawBackquotes: true}
	javascript = &language{lineComments: []string{"//"}, blockStart: "/*", blockEnd: "*/", longQuotes: []string{"`"}, regexps: true}
	rust       = &language{lineComments: []string{"//"}, blockStart: "/*", blockEnd: "*/", longQuotes: []string{`"`}, lifetimes: true}
	php        = &language{lineComments: []string{"//", "# "}, blockStart: "/*", blockEnd: "*/"}
	python     = &language{lineComments: []string{"#"}, longQuotes: []string{`"""`, "'''"}, indents: true}
	ruby       = &language{lineComments: []string{"#"}, blockStart: "=begin", blockEnd: "\n=end", longQuotes: []string{`"""`}}
	lua        = &language{lineComments: []string{"--"}, blockStart: "--[[", blockEnd: "]]"}
	shellLike  = &language{lineComments: []string{"#"}}
	otherText  = &language{lineComments: []string{"#"}}

	languages = byExtension(map[*language]string{
		cLike:      ".c .cc .cpp .cxx .m .mm .java .kt .kts .scala .groovy .gradle .cs .swift .dart .zig",
		golang:     ".go",
		javascript: ".js .jsx .mjs .cjs .ts .tsx .mts .cts",
		rust:       ".rs",
		php:        ".php",
		python:     ".py",
		ruby:       ".rb .rake .ex .exs",
		lua:        ".lua .hs .sql",
		shellLike:  ".sh .bash .zsh .ksh .bats",
		otherText:  ".pl .t .r .jl .ps1 .feature .robot .phpt .txtar .hurl .clj .ml .erl",
	})

	identifier = lazy.Regexp(`[\w-]+`)
	quoted     = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`")
	token      = lazy.Regexp(quoted().String() + `|\w+|\S`)
)

func byExtension(extensions map[*language]string) map[string]*language {
	all := map[string]*language{}
	for lang, list := range extensions {
		for extension := range setOf(list) {
			all[extension] = lang
		}
	}
	return all
}

func languageOf(doc document) *language {
	if lang := languages[extensionOf(doc.path)]; lang != nil {
		return lang
	}
	switch interpreter := strings.Join(interpreterLine(doc.text), " "); {
	case strings.Contains(interpreter, "python"):
		return python
	case containsAny(interpreter, "node", "deno", "bun"):
		return javascript
	}
	return shellLike
}

// sourceLine is a line that is not blank once its comments are gone. A string
// that spans lines belongs to the line on which it starts.
type sourceLine struct {
	number, indent int
	text           string
	// code is text with its strings emptied.
	code string
}

func scan(text string, lang *language) []sourceLine {
	var lines []sourceLine
	var kept, code []byte
	number := 1
	first := 1
	endLine := func() {
		if trimmed := strings.TrimSpace(string(kept)); trimmed != "" {
			indent := 0
			for indent < len(kept) && (kept[indent] == ' ' || kept[indent] == '\t') {
				indent++
			}
			line := sourceLine{number: first, indent: indent, text: trimmed, code: trimmed}
			if len(code) != len(kept) {
				line.code = strings.TrimSpace(string(code))
			}
			lines = append(lines, line)
		}
		kept = kept[:0]
		code = code[:0]
	}
	for at := 0; at < len(text); {
		plain := strings.IndexAny(text[at:], "\n\"'`/#=-\\")
		if plain < 0 {
			plain = len(text) - at
		}
		length := plain
		isComment := false
		if plain == 0 {
			length, isComment = lang.literalAt(text, at, code)
		}
		piece := text[at : at+length]
		at += length
		number += strings.Count(piece, "\n")
		switch {
		case piece == "\n":
			endLine()
			first = number
		case isComment:
		case plain == 0 && length > 2:
			kept = append(kept, piece...)
			code = append(code, `""`...)
		default:
			kept = append(kept, piece...)
			code = append(code, piece...)
		}
	}
	endLine()
	return lines
}

// literalAt returns the length of the comment or string at an offset, or else 1.
// before is the code of the line up to there.
func (lang *language) literalAt(text string, at int, before []byte) (length int, isComment bool) {
	rest := text[at:]
	if lang.blockStart != "" && strings.HasPrefix(rest, lang.blockStart) {
		if end := strings.Index(rest[len(lang.blockStart):], lang.blockEnd); end >= 0 {
			return len(lang.blockStart) + end + len(lang.blockEnd), true
		}
		return len(rest), true
	}
	// In shell, the # of $# and ${a#b} starts no comment.
	midWord := lang == shellLike && at > 0 && !strings.ContainsRune(" \t\n;", rune(text[at-1]))
	if hasAnyPrefix(rest, lang.lineComments...) && !midWord {
		line, _, _ := strings.Cut(rest, "\n")
		return len(line), true
	}
	if lang.lifetimes && at > 0 && text[at-1] == 'r' {
		hashes := len(rest) - len(strings.TrimLeft(rest, "#"))
		if strings.HasPrefix(rest[hashes:], `"`) {
			return stringLength(rest, hashes+1, `"`+rest[:hashes], false, true), false
		}
	}
	for _, quote := range lang.longQuotes {
		if strings.HasPrefix(rest, quote) {
			return stringLength(rest, len(quote), quote, !lang.rawBackquotes, true), false
		}
	}
	switch {
	case rest[0] == '\\' && len(rest) > 1 && rest[1] != '\n':
		return 2, false
	case rest[0] == '\'' && lang.lifetimes && !strings.HasPrefix(rest, `'\`) && !strings.HasPrefix(rest, `'"'`):
		return 1, false
	case rest[0] == '"' || rest[0] == '\'' || rest[0] == '/' && lang.regexps && endsInOperator(before):
		return stringLength(rest, 1, rest[:1], true, false), false
	}
	return 1, false
}

func endsInOperator(code []byte) bool {
	for i := len(code) - 1; i >= 0; i-- {
		if code[i] != ' ' && code[i] != '\t' {
			return strings.IndexByte("(,=:[!&|", code[i]) >= 0
		}
	}
	return true
}

// stringLength returns the length of a string that opens with some bytes. One
// that is not closed ends with its line, or with the text if it may span lines.
func stringLength(text string, opening int, closing string, escapes, spansLines bool) int {
	for at := opening; at < len(text); at++ {
		switch {
		case text[at] == '\\' && escapes:
			at++
		case text[at] == '\n' && !spansLines:
			return at
		case text[at] == closing[0] && strings.HasPrefix(text[at:], closing):
			return at + len(closing)
		}
	}
	return len(text)
}

// blockEnd returns the index after the lines that are indented under lines[at].
func blockEnd(lines []sourceLine, at int) int {
	end := at + 1
	for end < len(lines) && (lines[end].indent > lines[at].indent || lines[end].indent == lines[at].indent && continuesHeader(lines[end].code)) {
		end++
	}
	return end
}

func continuesHeader(code string) bool {
	return code == "{" || hasAnyPrefix(code, ")", "])", "`(") && strings.ContainsAny(code[len(code)-1:], ":{")
}

// sourceFacts returns the words of a program, without what a formatter changes.
func sourceFacts(doc document) []fact {
	lang := languageOf(doc)
	return lineFacts(doc.path, scan(doc.text, lang), lang)
}

func lineFacts(file string, lines []sourceLine, lang *language) []fact {
	var facts []fact
	var indents []int
	brackets := 0
	for _, line := range lines {
		if lang.indents && brackets == 0 {
			if line.code == `""` && hasAnyPrefix(line.text, lang.longQuotes...) {
				continue // It is documentation.
			}
			for len(indents) > 0 && indents[len(indents)-1] >= line.indent {
				indents = indents[:len(indents)-1]
			}
			indents = append(indents, line.indent)
			facts = append(facts, fact{path: file, line: line.number, text: "depth " + strconv.Itoa(len(indents))})
		}
		for _, word := range token().FindAllString(line.text, -1) {
			switch word[0] {
			case ',', ';':
				continue
			case '(', '[', '{':
				brackets++
			case ')', ']', '}':
				brackets = max(0, brackets-1)
			case '"', '\'':
				word = strings.Trim(word, word[:1])
			}
			facts = append(facts, fact{path: file, line: line.number, text: word})
		}
	}
	return facts
}
