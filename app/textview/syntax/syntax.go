// Package syntax colours source code for the text view. It is slow enough to
// belong off the UI goroutine.
package syntax

import (
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"drover/app/textview"
	"drover/app/theme"
)

// maxLine is the longest line that is coloured: minified code takes seconds.
const maxLine = 1000

// Language colours one kind of code. The zero value colours nothing.
type Language struct{ lexer chroma.Lexer }

// Finding a lexer tries the patterns of every language, so the answers are kept.
var (
	knownLock sync.Mutex
	known     = map[string]Language{}
)

func remembered(key string, find func() chroma.Lexer) Language {
	knownLock.Lock()
	defer knownLock.Unlock()
	language, found := known[key]
	if !found {
		if len(known) > 1000 {
			clear(known)
		}
		language = Language{find()}
		known[key] = language
	}
	return language
}

// ForFile returns the language of a path with forward slashes.
func ForFile(file string) Language {
	name := path.Base(file)
	return remembered("file "+name, func() chroma.Lexer { return lexers.Match(name) })
}

// ForScript returns the language of a script whose first line names its
// interpreter, as "#!/usr/bin/env python3" does.
func ForScript(firstLine string) Language {
	command, found := strings.CutPrefix(firstLine, "#!")
	if !found {
		return Language{}
	}
	for word := range strings.FieldsSeq(command) {
		switch name := strings.TrimRight(path.Base(word), "0123456789."); {
		case name == "node":
			return Named("javascript")
		case name != "env" && !strings.HasPrefix(word, "-"):
			return Named(name)
		}
	}
	return Language{}
}

// Known reports whether the language colours anything.
func (l Language) Known() bool { return l.lexer != nil }

// Named returns the language that a code fence names, such as "go" or "sh".
func Named(name string) Language {
	if name == "" {
		return Language{}
	}
	return remembered("name "+name, func() chroma.Lexer { return lexers.Get(name) })
}

// Colour returns monospace spans for consecutive lines of code. The spans of a
// line always add up to exactly that line.
func (l Language) Colour(lines []string) [][]textview.Span {
	out := make([][]textview.Span, len(lines))
	for i, tokens := range l.tokens(lines) {
		out[i] = spans(lines[i], tokens)
	}
	return out
}

func (l Language) tokens(lines []string) [][]chroma.Token {
	byLine := make([][]chroma.Token, len(lines))
	if l.lexer == nil {
		return byLine
	}
	var source strings.Builder
	for _, line := range lines {
		if len(line) <= maxLine && utf8.ValidString(line) {
			source.WriteString(line)
		}
		source.WriteByte('\n')
	}
	// With no options chroma would turn a lone CR into a new line.
	if tokens, err := chroma.Tokenise(l.lexer, &chroma.TokeniseOptions{State: "root"}, source.String()); err == nil {
		copy(byLine, chroma.SplitTokensIntoLines(tokens))
	}
	return byLine
}

// spans takes its text from line and only its colours from tokens.
func spans(line string, tokens []chroma.Token) []textview.Span {
	var out []textview.Span
	start := 0
	end := 0
	add := func(length int, colour fyne.ThemeColorName) {
		last := len(out) - 1
		if last < 0 || out[last].Color != colour {
			out = append(out, textview.Span{Style: textview.Style{Mono: true, Color: colour}})
			start = end
		}
		end += length
		out[len(out)-1].Text = line[start:end]
	}
	for _, token := range tokens {
		text := strings.TrimSuffix(token.Value, "\n")
		if !strings.HasPrefix(line[end:], text) {
			break
		}
		if text != "" {
			add(len(text), colourOf(token.Type))
		}
	}
	if end < len(line) || out == nil {
		add(len(line)-end, "")
	}
	return out
}

func colourOf(t chroma.TokenType) fyne.ThemeColorName {
	switch {
	case t == chroma.KeywordType, t == chroma.NameClass, t == chroma.NameBuiltin, t == chroma.NameAttribute, t == chroma.NameDecorator:
		return theme.SyntaxType
	case t.InCategory(chroma.Keyword), t == chroma.OperatorWord, t.InSubCategory(chroma.CommentPreproc), t == chroma.NameTag, t == chroma.GenericHeading, t == chroma.GenericSubheading:
		return theme.SyntaxKeyword
	case t.InSubCategory(chroma.LiteralString):
		return theme.SyntaxString
	case t.InSubCategory(chroma.LiteralNumber), t == chroma.NameConstant:
		return theme.SyntaxNumber
	case t.InCategory(chroma.Comment):
		return theme.SyntaxComment
	case t == chroma.GenericInserted:
		return theme.OK
	case t == chroma.GenericDeleted:
		return theme.Error
	}
	return ""
}
