package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"drover/convoy/task"
	"drover/worktree"
)

// known is a secret from a copied file or from the environment.
type known struct {
	what, value string
	// spellings are the ways in which a text may hold it. A text must hold every part of one.
	spellings [][]string
	// wholeFile marks a file's lines, which are secret only together.
	wholeFile bool
}

// knownIn returns the secret values of copied files and of variables, and then the files themselves.
func knownIn(files []worktree.CopiedFile, variables []string) []known {
	var values, copies []known
	for _, file := range files {
		text := decode(file.Data)
		name := task.OneLine(file.Path, 200)
		var lines []string
		if file.IsEnv() {
			assignments := parseEnv(text)
			lines = envLines(assignments)
			for _, a := range assignments {
				if !file.Edited || !isStandIn(a.value) {
					values = append(values, a.secrets(name)...)
				}
			}
		} else {
			lines = privateLines(text)
		}
		if lines != nil {
			copies = append(copies, known{what: "a copy of " + name, value: strings.Join(lines, "\n"), spellings: [][]string{lines}, wholeFile: true})
		}
	}
	for _, pair := range variables {
		name, value, _ := strings.Cut(pair, "=")
		values = append(values, assignment{name: name, value: value}.secrets("the task's environment")...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(values, copies...), func(k known) bool {
		repeated := seen[k.value]
		seen[k.value] = true
		return repeated
	})
}

// envLines returns the lines by which to know a copy of an .env file, or none
// if it holds only settings such as PORT=3000.
func envLines(assignments []assignment) (lines []string) {
	private := false
	for _, a := range assignments {
		if !a.disabled {
			lines = append(lines, a.text)
			private = private || !isPlainSetting(a.value)
		}
	}
	if !private {
		return nil
	}
	return lines
}

// privateLines returns the lines by which to know a copy of a file that is no
// .env file. It returns none for a file that seems to hold only settings.
func privateLines(text string) (lines []string) {
	const longestFile = 16 << 10
	if len(text) > longestFile {
		return nil
	}
	private := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if len(line) >= 12 {
			lines = append(lines, line)
			name, _, assigns := strings.Cut(strings.ReplaceAll(line, ":", "="), "=")
			private = private || assigns && isSecretName(name) || randomPieces(line) != nil
		}
	}
	if !private {
		return nil
	}
	return lines
}

// secrets returns what is secret in a variable: its value, a piece of it, or nothing.
func (a assignment) secrets(source string) (secrets []known) {
	what := "the value of " + task.Clip(a.name, 80) + " in " + source
	if lines := keyLines([]byte(a.value)); lines != nil && strings.Contains(a.value, "PRIVATE KEY") {
		return []known{{what: what, value: strings.Join(lines, ""), spellings: [][]string{lines}}}
	}
	for _, value := range a.secretValues() {
		secrets = append(secrets, known{what: what, value: value, spellings: spellingsOf(value)})
	}
	return secrets
}

// spellingsOf returns a value as written, and as programs read, escape and encode it.
func spellingsOf(value string) (spellings [][]string) {
	read := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`).Replace(value)
	unescaped, _ := url.PathUnescape(read)
	quoted, _ := json.Marshal(read)
	forms := []string{
		value, read, unescaped, url.QueryEscape(read), string(quoted[1 : len(quoted)-1]),
		strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(read), base64.StdEncoding.EncodeToString([]byte(read)),
	}
	// UTF-16 is searched without its zero bytes, which leaves ASCII as it is.
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(read)
		forms = append(forms, strings.ReplaceAll(wide, "\x00", ""))
	}
	for i, form := range forms {
		if len(form) >= shortestValue && !slices.Contains(forms[:i], form) {
			spellings = append(spellings, []string{form})
		}
	}
	return spellings
}

// find returns the first spelling that starts at or after from.
func (k known) find(text []byte, from int) (match, bool) {
	for _, parts := range k.spellings {
		if at := index(text, parts[0], from); at >= 0 && holdsAll(text, parts[1:]) {
			return match{what: k.what, value: k.value, parts: parts, offset: at}, true
		}
	}
	return match{}, false
}

func holdsAll(text []byte, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return index(text, part, 0) < 0 })
}

// index returns where a text holds part, at or after from, or -1. A short word
// or number counts only where it stands alone, since longer ones hold it by chance.
func index(text []byte, part string, from int) int {
	for {
		at := bytes.Index(text[from:], []byte(part))
		if at < 0 {
			return -1
		}
		start := from + at
		end := start + len(part)
		joined := start > 0 && classOf[text[start-1]]&(letter|digit) != 0 || end < len(text) && classOf[text[end]]&(letter|digit) != 0
		if !joined || len(part) >= 16 || !isOneWord(part) {
			return start
		}
		from = start + 1
	}
}

// isOneWord reports whether a text is all digits, or all letters in the cases that a word has.
func isOneWord(text string) bool {
	var classes uint8
	for i := 1; i < len(text); i++ {
		if classOf[text[i]] == 0 {
			return false
		}
		classes |= classOf[text[i]]
	}
	return classes == lower || classes == upper || classes == digit
}
