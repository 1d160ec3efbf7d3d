package shellline

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Word is one word of a plain command.
type Word struct {
	// Text has its quotes removed, unless the word is a pattern.
	Text string
	// Pattern says that the shell may put other words in its place, as for a glob, braces or a tilde.
	Pattern bool
}

// Assigns reports whether a word in front of the program sets a variable for it.
func (w Word) Assigns() bool { return strings.Contains(w.Text, "=") }

// wordsOf returns a command's assignments, program and arguments. It returns nil
// unless all of them can be known without running anything.
func wordsOf(call *syntax.CallExpr) (words []Word) {
	for _, assign := range call.Assigns {
		if assign.Append || assign.Index != nil || assign.Array != nil {
			return nil
		}
		value, known := readWord(assign.Value)
		if !known || value.Pattern {
			return nil
		}
		words = append(words, Word{Text: assign.Name.Value + "=" + value.Text})
	}
	if len(call.Args) == 0 {
		return nil
	}
	for i, arg := range call.Args {
		word, known := readWord(arg)
		if !known || i == 0 && (word.Pattern || word.Assigns()) {
			return nil
		}
		words = append(words, word)
	}
	return words
}

func readWord(w *syntax.Word) (word Word, known bool) {
	if w == nil {
		return Word{}, true
	}
	for _, part := range w.Parts {
		if !isLiteral(part) {
			return Word{}, false
		}
		// zsh puts a program's path in the place of =name.
		if bare, unquoted := part.(*syntax.Lit); unquoted && (strings.ContainsAny(bare.Value, "*?[{~") || w.Parts[0] == part && strings.HasPrefix(bare.Value, "=")) {
			word.Pattern = true
		}
	}
	if word.Pattern {
		word.Text = source(w)
		return word, true
	}
	fields, err := expand.Fields(&expand.Config{}, w)
	if err != nil || len(fields) != 1 {
		return Word{}, false
	}
	return Word{Text: fields[0]}, true
}

func isLiteral(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		// zsh expands more after a $ than bash does, and an interactive shell takes ! from its history.
		return !strings.ContainsAny(part.Value, "$`!")
	case *syntax.SglQuoted:
		return !part.Dollar
	case *syntax.DblQuoted:
		return !part.Dollar && !slices.ContainsFunc(part.Parts, func(inner syntax.WordPart) bool { return !isLiteral(inner) })
	}
	return false
}

func source(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // A Builder takes every write.
	return text.String()
}

// Join writes words as a command line that reads as the same words.
func Join(words []Word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
		if word.Pattern {
			continue
		}
		if name, value, _ := strings.Cut(word.Text, "="); word.Assigns() && !strings.ContainsFunc(name, needsQuotes) && name != "" {
			texts[i] = name + "=" + quote(value)
		} else {
			texts[i] = quote(word.Text)
		}
	}
	return strings.Join(texts, " ")
}

func needsQuotes(c rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@%", c)
}

func quote(text string) string {
	if text != "" && !strings.ContainsFunc(text, needsQuotes) && !syntax.IsKeyword(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

var (
	shells = []string{"sh", "bash", "dash", "zsh"}
	// A model may choose the shell, so one from any other folder could be a program of its own making.
	shellFolders = []string{"", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/run/current-system/sw/bin/"}
	shellFlags   = []string{"-c", "-lc", "-cl", "-l -c", "--login -c"}
)

// wrapped returns the line that a command hands to one of the system's shells.
func wrapped(words []Word) (line string, isWrapper bool) {
	if len(words) < 3 || slices.ContainsFunc(words, func(w Word) bool { return w.Pattern }) {
		return "", false
	}
	folder, name := path.Split(words[0].Text)
	line = words[len(words)-1].Text
	isShell := slices.Contains(shells, name) && slices.Contains(shellFolders, folder)
	isOption := strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+")
	return line, isShell && !isOption && line != "" && slices.Contains(shellFlags, Join(words[1:len(words)-1]))
}
