package weakened

import (
	"cmp"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"

	"drover/convoy/lazy"
)

const (
	recipeChanged   = "runs this target, and its recipe changed"
	variableChanged = "uses this variable, and its value changed"
)

var (
	makeReference = lazy.Regexp(`\$[({](?:call\s+|value\s+)?([\w.-]+)|\$(\w)|ifn?def (\w+)`)
	shellCall     = lazy.Regexp(`\$[({]shell\s`)
	// toolVariable matches the environment variables that test tools and compilers read.
	toolVariable = lazy.Regexp(`(?i)PATH$|FLAGS$|OPTS?$|OPTIONS$|TEST|SKIP|^CI$|ENV$|^(GO(OS|ARCH|DEBUG|WORK)$|CGO_|PYTHON|NODE_|NPM_|JEST|CARGO_|RUST|COVERAGE|TOX|LD_)`)
	// These change how every recipe runs.
	makeSettings = []string{"SHELL", ".SHELLFLAGS", "MAKEFLAGS", "GNUMAKEFLAGS", ".RECIPEPREFIX", "MAKE"}
)

func (w *walker) runMake(args []string, sh *shell) {
	var files, goals []string
	overrides := map[string]string{}
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		if len(option) > 2 && hasAnyPrefix(option, "-C", "-f") {
			value = option[2:]
			option = option[:2]
			joined = true
		}
		isDirectory := option == "-C" || option == "--directory"
		isFile := option == "-f" || option == "--file" || option == "--makefile"
		if (isDirectory || isFile) && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case isDirectory:
			sh = sh.in(value)
		case isFile:
			files = append(files, value)
		case strings.HasPrefix(option, "-") || strings.Trim(option, "0123456789") == "":
		case joined:
			overrides[option] = value
		default:
			goals = append(goals, option)
		}
	}
	if !w.firstVisit(slices.Concat([]string{"make", sh.dir}, args)...) {
		return
	}
	m := w.loadMakefile(sh, files, overrides)
	if goals == nil {
		goals = w.defaultGoals(m)
	}
	for _, goal := range goals {
		w.makeTarget(m, goal, true)
	}
	// Only now is it known which targets' own variables apply.
	for _, name := range makeSettings {
		w.useMakeVariable(m, name)
	}
	for i := 0; i < len(m.used); i++ {
		w.record(m.name+" variable "+m.used[i], variableChanged, w.variableFacts(m, m.used[i]))
	}
	w.record(m.name+" settings", "uses this makefile, and the way it runs recipes changed", w.settingFacts(m))
	w.makefiles = append(w.makefiles, m)
}

func (w *walker) loadMakefile(sh *shell, files []string, overrides map[string]string) *makefile {
	m := &makefile{
		dir: sh.dir, byTarget: map[string][]*rule{}, variables: map[string][]assignment{},
		overrides: overrides, exported: set{}, goals: set{}, isUsed: set{}, budget: mostExpansions,
	}
	m.name = "make in " + sh.dir + " " + strings.Join(files, " ")
	overrides["MAKE"] = "make"
	overrides["CURDIR"] = path.Join(top, sh.dir)
	overrides["PWD"] = overrides["CURDIR"]
	read := func(doc document, ok bool) {
		if ok {
			overrides["MAKEFILE_LIST"] = top + "/" + doc.path
			w.readMakefile(m, doc, nil)
		}
	}
	if files == nil {
		read(w.openFirst(sh.dir, "GNUmakefile", "makefile", "Makefile"))
	}
	for _, file := range files {
		read(w.open(sh.locate(file)))
	}
	return m
}

func (w *walker) defaultGoals(m *makefile) []string {
	goals := strings.Fields(w.makeVariable(m, ".DEFAULT_GOAL", nil))
	var at makeLine
	if goals := m.variables[".DEFAULT_GOAL"]; goals != nil {
		at = goals[len(goals)-1].makeLine
	}
	for _, r := range m.rules {
		if len(goals) == 0 && len(r.targets) > 0 && r.targets[0][0] != '.' && !strings.Contains(r.targets[0], "%") {
			goals = r.targets[:1]
			at = r.makeLine
		}
	}
	w.record(m.name+" default", "runs the default target, which is now another", []fact{at.fact(strings.Join(goals, " "))})
	return goals
}

// rulesFor returns a target's own rules and, if they have no recipe, the pattern rules that match.
func (m *makefile) rulesFor(target string, isGoal bool) (rules []*rule, stem string) {
	rules = slices.Clone(m.byTarget[target])
	if hasRecipe(rules) {
		return rules, ""
	}
	for _, r := range m.patterns {
		for _, pattern := range r.targets {
			if found, ok := stemOf(pattern, target); ok && (pattern != "%" || isGoal) {
				rules = append(rules, r)
				stem = found
			}
		}
	}
	if isGoal && len(rules) == 0 {
		return m.byTarget[".DEFAULT"], ""
	}
	return rules, stem
}

func (w *walker) makeTarget(m *makefile, target string, isGoal bool) {
	target = path.Clean(target)
	if m.goals[target] || !w.step() {
		return
	}
	m.goals[target] = true
	rules, stem := m.rulesFor(target, isGoal)
	var facts []fact
	var prerequisites []string
	for _, r := range rules {
		w.useReferences(m, r.text+" "+r.conditions)
		facts = append(facts, prerequisiteFacts(m, r)...)
		expanded := strings.ReplaceAll(w.expandMake(m, r.text, nil), "%", stem)
		prerequisites = append(prerequisites, strings.Fields(expanded)...)
	}
	locals := map[string]string{"@": target, "*": stem, "^": strings.Join(prerequisites, " ")}
	locals["<"], _, _ = strings.Cut(locals["^"], " ")
	for _, r := range rules {
		for _, line := range r.recipe {
			w.useReferences(m, line.text+" "+line.conditions)
			facts = append(facts, recipeFacts(m, line)...)
		}
	}
	if len(rules) > 0 && w.exists(path.Join(m.dir, target)) && !w.isPhony(m, target) && !isSourceFile(target) {
		facts = append(facts, fact{path: path.Join(m.dir, target), text: "exists", mayGo: true, detail: "runs a target of this name, which make now takes to be done"})
	}
	// The many objects of one pattern rule are no part of their own each.
	name := target
	if len(rules) > 0 && len(m.byTarget[target]) == 0 && !isGoal {
		name = strings.Join(rules[0].targets, " ")
	}
	if !isSourceFile(target) || hasRecipe(rules) {
		w.record(m.name+" target "+name, recipeChanged, facts)
	}
	w.depth++
	for _, prerequisite := range prerequisites {
		w.makeTarget(m, prerequisite, false)
	}
	w.depth--
	sh := newShell(m.dir)
	for _, r := range rules {
		for _, line := range r.recipe {
			if m.byTarget[".ONESHELL"] == nil {
				sh = newShell(m.dir)
			}
			for command := range strings.Lines(w.expandMake(m, line.text, locals)) {
				w.runShell(strings.TrimLeft(command, "@-+ \t"), sh)
			}
		}
	}
}

func (w *walker) isPhony(m *makefile, target string) bool {
	return slices.ContainsFunc(m.byTarget[".PHONY"], func(r *rule) bool {
		return slices.Contains(strings.Fields(w.expandMake(m, r.text, nil)), target)
	})
}

func isSourceFile(word string) bool {
	extension := extensionOf(word)
	return compiledExtensions[extension] || languages[extension] != nil || contentExtensions[extension]
}

func prerequisiteFacts(m *makefile, r *rule) []fact {
	var facts []fact
	if r.conditions != "" {
		facts = append(facts, r.fact(r.conditions))
	}
	for word := range strings.FieldsSeq(r.text) {
		f := r.fact(word)
		f.listed = isListedFile(word)
		if f.listed {
			f.text = path.Join(m.dir, word)
		}
		// A further file or set of tests cannot hide a failure.
		first, _, _ := strings.Cut(strings.ReplaceAll(path.Base(word), "_", "-"), "-")
		f.harmless = checkWords[first] || isTestProgram(word) || plainWord().MatchString(word) && path.Ext(word) != "" && m.byTarget[word] == nil
		facts = append(facts, f)
	}
	return facts
}

func isListedFile(word string) bool {
	return plainWord().MatchString(word) && word[0] != '-' && !strings.Contains(word, "=") && isSourceFile(word)
}

func recipeFacts(m *makefile, line makeLine) []fact {
	command := strings.TrimLeft(line.text, "@-+ \t")
	// Each reference becomes a plain word, so that the rest can be read as shell.
	plain := replaceReferences(command, func(inside string) string {
		if strings.Contains(inside, " ") {
			return "`" + hex.EncodeToString([]byte(strings.Join(strings.Fields(inside), " "))) + "`"
		}
		return "_" + hex.EncodeToString([]byte(inside)) + "_"
	})
	facts := commandFacts(plain, m.dir, line.fact(""))
	prefix := line.conditions
	if strings.Contains(line.text[:len(line.text)-len(command)], "-") {
		prefix += "-"
	}
	for i := range facts {
		if !facts[i].listed {
			facts[i].text = prefix + facts[i].text
			facts[i].harmless = facts[i].harmless && m.byTarget[".ONESHELL"] == nil
		}
	}
	return facts
}

func (w *walker) useReferences(m *makefile, text string) {
	for _, groups := range makeReference().FindAllStringSubmatch(strings.ReplaceAll(text, "$$", ""), -1) {
		w.useMakeVariable(m, cmp.Or(groups[1], groups[2], groups[3]))
	}
	for _, at := range shellCall().FindAllStringIndex(text, mostDepth) {
		if end := closingBracket(text[at[0]+1:]); end > 0 {
			sh := newShell(m.dir)
			sh.captured = true
			w.runShell(w.expandMake(m, text[at[1]:at[0]+1+end], nil), sh)
		}
	}
}

func (w *walker) useMakeVariable(m *makefile, name string) {
	if !m.isUsed[name] && w.step() {
		m.isUsed[name] = true
		m.used = append(m.used, name)
	}
}

func (m *makefile) applies(a assignment) bool {
	return a.targets == nil || slices.ContainsFunc(a.targets, func(target string) bool { return m.goals[target] || strings.Contains(target, "%") })
}

func (w *walker) variableFacts(m *makefile, name string) []fact {
	var facts []fact
	hasFiles := false
	for _, a := range m.variables[name] {
		if !m.applies(a) {
			continue
		}
		w.useReferences(m, a.text+" "+a.conditions)
		var words []fact
		for word := range strings.FieldsSeq(a.text) {
			isFile := isListedFile(word) || isTestProgram(word)
			switch {
			case isVersion(name, word):
				words = append(words, a.fact("VERSION"))
			case isLibraryOption(word) && containsAny(name, "LIB", "LD", "INC", "CFLAGS", "CPPFLAGS", "CXXFLAGS"):
			case isFile && !exclusionName().MatchString(name):
				if !hasFiles {
					words = append(words, a.fact("FILES"))
				}
				hasFiles = true
				facts = append(facts, fact{text: path.Join(m.dir, word), path: a.path, line: a.number, listed: true})
			default:
				words = append(words, a.fact(pinnedAt().ReplaceAllString(word, "$1")))
			}
		}
		// A line that only adds files or libraries says nothing else.
		if len(words) == 0 && (a.operator == "+=" || a.text != "" && len(m.variables[name]) == 1) {
			continue
		}
		if a.operator != "+=" || a.conditions != "" {
			facts = append(facts, a.fact(a.conditions+strings.TrimLeft(a.operator, ":")))
		}
		facts = append(facts, words...)
	}
	return facts
}

func (w *walker) settingFacts(m *makefile) []fact {
	var facts []fact
	for _, special := range []string{".IGNORE", ".ONESHELL"} {
		for _, r := range m.byTarget[special] {
			targets := strings.Fields(w.expandMake(m, r.text, nil))
			if len(targets) == 0 || slices.ContainsFunc(targets, func(target string) bool { return m.goals[target] }) {
				facts = append(facts, r.fact(special+r.conditions))
			}
		}
	}
	for _, line := range m.effects {
		if !hasAnyPrefix(line.text, "$(info", "$(warning", "$(error") {
			facts = append(facts, line.fact(strings.Join(strings.Fields(line.text), " ")))
			for _, groups := range makeReference().FindAllStringSubmatch(line.text, -1) {
				facts = append(facts, w.variableFacts(m, groups[1])...)
			}
		}
	}
	return facts
}

// recordExports comes after a check's walk, when it is known which variables its commands read.
func (w *walker) recordExports(m *makefile) {
	var facts []fact
	all := m.exportsAll || m.byTarget[".EXPORT_ALL_VARIABLES"] != nil
	for _, name := range slices.Sorted(maps.Keys(m.variables)) {
		// PATH comes from the environment, so it is exported without a word.
		exported := all || m.exported[name] || name == "PATH"
		if exported && w.readsVariable(name) && !m.isUsed[name] {
			for _, f := range w.variableFacts(m, name) {
				f.text = name + " " + f.text
				f.listed = false
				facts = append(facts, f)
			}
		}
	}
	w.record(m.name+" exports for "+w.check, variableChanged, facts)
}

func (w *walker) readsVariable(name string) bool {
	return w.mentioned[name] || toolVariable().MatchString(name)
}

func hasRecipe(rules []*rule) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return len(r.recipe) > 0 })
}
