package weakened

import (
	"maps"
	"path"
	"strings"
)

// mostExpansions bounds the references that are expanded for one run of make.
// A long value counts as several.
const mostExpansions = 500_000

// replaceReferences replaces each $(...) and $x, and turns $$ into $.
func replaceReferences(text string, replace func(inside string) string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || rest == "" {
			return out.String()
		}
		end := 0
		switch rest[0] {
		case '$':
			out.WriteByte('$')
		case '(', '{':
			end = closingBracket(rest)
			if end < 0 {
				return out.String() + rest
			}
			out.WriteString(replace(rest[1:end]))
		default:
			out.WriteString(replace(rest[:1]))
		}
		text = rest[end+1:]
	}
}

func closingBracket(text string) int {
	closing := byte(')')
	depth := 0
	if text[0] == '{' {
		closing = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closing:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// expandMake returns the value of a text, as far as it can be known without running anything.
func (w *walker) expandMake(m *makefile, text string, locals map[string]string) string {
	size := 0
	return replaceReferences(text, func(inside string) string {
		m.budget--
		if m.budget < 0 || w.depth > 2*mostDepth {
			w.gaveUpOn = w.check
		}
		if w.gaveUpOn != "" || size > longestValue {
			return ""
		}
		w.depth++
		defer func() { w.depth-- }()
		var value string
		if name, args, isCall := strings.Cut(inside, " "); isCall && !strings.ContainsAny(name, "$:") {
			value = w.callMakeFunction(m, name, args, locals)
		} else {
			name, change, _ := strings.Cut(w.expandMake(m, inside, locals), ":")
			value = w.makeVariable(m, name, locals)
			if from, to, ok := strings.Cut(change, "="); ok && strings.Contains(from, "%") {
				value = substitute(from, to, value)
			} else if ok {
				value = substitute("%"+from, "%"+to, value)
			}
		}
		size += len(value)
		m.budget -= len(value) / 16
		return value
	})
}

func (w *walker) makeVariable(m *makefile, name string, locals map[string]string) string {
	if value, ok := locals[name]; ok {
		return value
	}
	if value, ok := m.overrides[name]; ok {
		return value
	}
	value := ""
	if locals == nil {
		locals = map[string]string{}
	}
	defer delete(locals, name)
	for _, a := range m.variables[name] {
		// A variable that refers to itself means its value so far.
		locals[name] = value
		switch {
		case !m.applies(a) || len(value) > longestValue:
		case a.operator == "+=":
			value += " " + w.expandMake(m, a.text, locals)
		case a.operator != "?=" || value == "":
			value = w.expandMake(m, a.text, locals)
		}
	}
	return value
}

func (w *walker) callMakeFunction(m *makefile, name, text string, locals map[string]string) string {
	var raw []string
	for comma := indexOutsideReferences(text, ','); comma >= 0; comma = indexOutsideReferences(text, ',') {
		raw = append(raw, text[:comma])
		text = text[comma+1:]
	}
	raw = append(raw, text)
	arg := func(i int) string {
		if i >= len(raw) {
			return ""
		}
		return strings.TrimSpace(w.expandMake(m, raw[i], locals))
	}
	inner := map[string]string{}
	maps.Copy(inner, locals)
	var words []string
	switch name {
	case "shell":
		command := w.expandMake(m, strings.Join(raw, ","), locals)
		if file, ok := parseShell(command); ok {
			return newShell(m.dir).output(file.Stmts)
		}
	case "call":
		for i := 1; i < min(len(raw), 10); i++ {
			inner[string(rune('0'+i))] = arg(i)
		}
		return w.makeVariable(m, arg(0), inner)
	case "foreach":
		for word := range strings.FieldsSeq(arg(1)) {
			inner[arg(0)] = word
			words = append(words, w.expandMake(m, raw[len(raw)-1], inner))
		}
	case "wildcard":
		for pattern := range strings.FieldsSeq(arg(0)) {
			for _, file := range w.glob(newShell(m.dir).locate(pattern)) {
				words = append(words, strings.TrimPrefix(file, m.dir+"/"))
			}
		}
	case "patsubst":
		return substitute(arg(0), arg(1), arg(2))
	case "addprefix":
		return substitute("%", arg(0)+"%", arg(1))
	case "addsuffix":
		return substitute("%", "%"+arg(0), arg(1))
	case "dir":
		return path.Dir(arg(0)) + "/"
	case "if":
		return arg(1) + " " + arg(2)
	case "or":
		return arg(0) + " " + arg(1)
	case "info", "warning", "error":
	default:
		// Most other functions return some of their last argument.
		return arg(len(raw) - 1)
	}
	return strings.Join(words, " ")
}

// stemOf returns what the % of a pattern stands for in a word.
func stemOf(pattern, word string) (string, bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	rest, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(rest, suffix)
	return stem, isPattern && starts && ends
}

func substitute(from, to, text string) string {
	words := strings.Fields(text)
	size := 0
	for i, word := range words {
		if stem, ok := stemOf(from, word); ok && size < longestValue {
			words[i] = strings.Replace(to, "%", stem, 1)
			size += len(words[i])
		}
	}
	return strings.Join(words, " ")
}
