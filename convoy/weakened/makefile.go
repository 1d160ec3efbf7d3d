package weakened

import (
	"path"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

// makefile is a makefile with all that it includes. Every branch of a
// conditional is read, and each line keeps the conditions that it is under.
type makefile struct {
	// name begins the names of its parts.
	name     string
	dir      string
	included []string
	rules    []*rule
	// byTarget has the rules of each target, and patterns those with a % in one.
	byTarget  map[string][]*rule
	patterns  []*rule
	variables map[string][]assignment
	// overrides are the variables of the command line.
	overrides  map[string]string
	exported   set
	exportsAll bool
	// effects are the lines that act when they are read, such as $(eval ...).
	effects []makeLine
	// goals are the targets that the checks reach.
	goals set
	// used are the variables that those targets refer to.
	used   []string
	isUsed set
	// budget is how many more references may be expanded.
	budget int
}

type makeLine struct {
	text, path string
	number     int
	conditions string
}

func (l makeLine) fact(text string) fact { return fact{text: text, path: l.path, line: l.number} }

type rule struct {
	// text is the prerequisites.
	makeLine
	targets []string
	recipe  []makeLine
}

type assignment struct {
	// text is the value.
	makeLine
	operator string
	// targets are set for a variable that only they have.
	targets []string
}

var (
	makeAssignment = lazy.Regexp(`(?s)^((?:(?:export|override|private)\s+)*)([^\s:=#+?!]+)\s*(=|:{1,3}=|[+?!]=)\s*(.*)$`)
	makeDefine     = lazy.Regexp(`^(?:(?:export|override)\s+)*define\s+([^\s:=+?]+)`)
	makeComment    = lazy.Regexp(`(?s)(^|[^\\])#.*`)
	conditionals   = setOf("ifeq ifneq ifdef ifndef")
)

// joinedLines returns the lines of a file, with those that end in a backslash joined to the next.
func joinedLines(doc document) []makeLine {
	var lines []makeLine
	physical := strings.Split(doc.text, "\n")
	for at := 0; at < len(physical); at++ {
		first := at
		for strings.HasSuffix(physical[at], `\`) && at+1 < len(physical) {
			physical[at] = strings.TrimSuffix(physical[at], `\`)
			at++
		}
		lines = append(lines, makeLine{text: strings.Join(physical[first:at+1], " "), path: doc.path, number: first + 1})
	}
	return lines
}

func (w *walker) readMakefile(m *makefile, doc document, conditions []string) {
	var current *rule
	outer := len(conditions)
	lines := joinedLines(doc)
	for at := 0; at < len(lines); at++ {
		line := lines[at]
		line.conditions = strings.Join(conditions, "; ")
		if current != nil && strings.HasPrefix(line.text, "\t") {
			current.recipe = append(current.recipe, line)
			continue
		}
		line.text = strings.TrimSpace(makeComment().ReplaceAllString(line.text, "$1"))
		words := strings.Fields(line.text)
		if len(words) == 0 {
			continue
		}
		keyword, _, _ := strings.Cut(words[0], "(")
		switch define := makeDefine().FindStringSubmatch(line.text); {
		case conditionals[keyword] && len(conditions) < mostDepth:
			conditions = append(conditions, strings.Join(words, " "))
		case keyword == "else" && len(conditions) > outer:
			conditions[len(conditions)-1] += " " + strings.Join(words, " ")
		case keyword == "endif" && len(conditions) > outer:
			conditions = conditions[:len(conditions)-1]
		case conditionals[keyword] || keyword == "else" || keyword == "endif":
			w.cannotParse(doc.path)
		case define != nil:
			var body []string
			for at++; at < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[at].text), "endef"); at++ {
				body = append(body, lines[at].text)
			}
			line.text = strings.Join(body, "\n")
			m.variables[define[1]] = append(m.variables[define[1]], assignment{makeLine: line, operator: "="})
			current = nil
		case m.assign(line, nil):
			current = nil
		case keyword == "include" || keyword == "-include" || keyword == "sinclude":
			w.include(m, strings.Join(words[1:], " "), conditions)
		case keyword == "export":
			m.exportsAll = m.exportsAll || len(words) == 1
			for _, name := range words[1:] {
				m.exported[name] = true
			}
		case keyword == "unexport" || keyword == "undefine":
			for _, name := range words[1:] {
				m.variables[name] = append(m.variables[name], assignment{makeLine: line, operator: keyword})
			}
		case indexOutsideReferences(line.text, ':') >= 0:
			current = w.addRule(m, line)
		case line.text[0] == '$':
			m.effects = append(m.effects, line)
		case keyword != "vpath":
			w.cannotParse(doc.path)
		}
	}
	if len(conditions) > outer {
		w.cannotParse(doc.path)
	}
}

func (w *walker) include(m *makefile, names string, conditions []string) {
	for name := range strings.FieldsSeq(w.expandMake(m, names, nil)) {
		for _, file := range w.globIfPattern(newShell(m.dir).locate(name)) {
			if doc, ok := w.open(file); ok && !slices.Contains(m.included, file) && w.step() {
				m.included = append(m.included, file)
				w.readMakefile(m, doc, slices.Clone(conditions))
			}
		}
	}
}

func (w *walker) globIfPattern(file string) []string {
	if containsAny(file, "*", "?") {
		return w.glob(file)
	}
	return []string{file}
}

// assign reports whether a line sets a variable.
func (m *makefile) assign(line makeLine, targets []string) bool {
	groups := makeAssignment().FindStringSubmatch(line.text)
	if groups == nil {
		return false
	}
	name := groups[2]
	line.text = groups[4]
	m.variables[name] = append(m.variables[name], assignment{makeLine: line, operator: groups[3], targets: targets})
	m.exported[name] = m.exported[name] || strings.Contains(groups[1], "export")
	return true
}

func (w *walker) addRule(m *makefile, line makeLine) *rule {
	colon := indexOutsideReferences(line.text, ':')
	r := &rule{makeLine: line, targets: strings.Fields(w.expandMake(m, line.text[:colon], nil))}
	r.text = strings.TrimSpace(strings.TrimLeft(line.text[colon:], ":"))
	if m.assign(r.makeLine, append([]string{}, r.targets...)) {
		return nil
	}
	if semicolon := indexOutsideReferences(r.text, ';'); semicolon >= 0 {
		line.text = r.text[semicolon+1:]
		r.recipe = append(r.recipe, line)
		r.text = r.text[:semicolon]
	}
	m.rules = append(m.rules, r)
	for _, target := range r.targets {
		if strings.Contains(target, "%") {
			m.patterns = append(m.patterns, r)
		} else {
			m.byTarget[path.Clean(target)] = append(m.byTarget[path.Clean(target)], r)
		}
	}
	return r
}

func indexOutsideReferences(text string, wanted byte) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == wanted && depth == 0:
			return i
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		}
	}
	return -1
}
