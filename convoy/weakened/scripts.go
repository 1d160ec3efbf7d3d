package weakened

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// start is how a script is started.
type start int

const (
	byItself start = iota
	byShell
	bySourcing
	byInterpreter
)

const scriptChanged = "runs this script, and it changed"

// runScript follows a file that a check runs. That may be the check's own script,
// in which any change counts, or a test or the code under test, in which few do.
func (w *walker) runScript(name string, args []string, how start, sh *shell) {
	file := sh.locate(name)
	if isSingleTest(file) && how != bySourcing && !w.isChanged(file) {
		return
	}
	if how == byInterpreter && !namedAsCheck(file) && !w.isChanged(file) {
		return
	}
	// A `cd` in a branch that is not taken can mislead the walk.
	if fromTop := path.Clean(name); sh.dir != "." && !w.exists(file) && w.exists(fromTop) {
		file = fromTop
	}
	if !w.firstVisit("script", file, sh.dir, strings.Join(args, " "), strconv.Itoa(int(how))) {
		return
	}
	if target, _ := w.resolve(file); w.isTooLargeProduct(target) {
		return
	}
	doc, ok := w.open(file)
	// The first argument may choose a branch of the script.
	partName := "script " + file + " " + strings.Join(args[:min(len(args), 1)], "")
	isShell := how == byShell || how == bySourcing || how == byItself && isShellScript(doc)
	var parsed *syntax.File
	if ok && isShell {
		parsed, _ = parseShell(doc.text)
	}
	own := w.isOwnScript(file, ok, parsed, how, sh)
	if own {
		w.recordState(file, doc.path, how)
	}
	switch {
	case !ok:
		w.record(partName, scriptChanged, nil)
	case !own:
		w.record("ending of "+file, "runs this file, which now ends without doing its work", endingFacts(doc))
	case isShell && parsed == nil:
		w.cannotParse(doc.path)
	case isShell:
		w.followScript(partName, doc, parsed, args, how, sh)
	default:
		w.record(partName, scriptChanged, sourceFacts(doc))
		w.followStrings(doc, sh)
	}
}

// isTooLargeProduct reports whether a file is a large program that nothing marks as a check's.
func (w *walker) isTooLargeProduct(file string) bool {
	entry := w.entry(file)
	if namedAsCheck(file) || w.earlier != nil && w.earlier.isScript[file] || !strings.HasPrefix(entry.Mode, "100") {
		return false
	}
	return !shellExtensions[extensionOf(file)] && len(w.blob(entry.Blob)) > maxSize
}

// isOwnScript decides by the old side, so that a change cannot excuse itself.
func (w *walker) isOwnScript(file string, exists bool, parsed *syntax.File, how start, sh *shell) bool {
	if w.earlier != nil {
		if own, decided := w.earlier.isScript[file]; decided {
			return own
		}
	}
	target, _ := w.resolve(file)
	own := w.isScript[file] || namedAsCheck(file) || namedAsCheck(target)
	if !own && parsed != nil && !isSingleTest(file) {
		mayBeProduct := sh.captured || inFolder(file, productFolders)
		own = startsChecks(parsed) || !mayBeProduct && (asserts(parsed) || hasDriverName(file) || how == bySourcing && onlySetsUp(parsed))
	}
	own = own && !hasInstallerName(file)
	if exists {
		w.isScript[file] = own
	}
	return own
}

func (w *walker) recordState(file, target string, how start) {
	var state []fact
	mode := w.entry(target).Mode
	if mode != "" {
		state = append(state, fact{path: target, text: "exists", harmless: true, detail: "runs this script, and it is deleted or moved"})
	}
	if mode == modeExecutable && how == byItself {
		state = append(state, fact{path: target, text: "executable", harmless: true, detail: "runs this script, and it is no longer executable"})
	}
	w.record("state of "+file+strconv.Itoa(int(how)), scriptChanged, state)
}

// interpreterLine returns the words of a #! line, without `env` and folders.
func interpreterLine(text string) []string {
	first, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(first, "#!") {
		return nil
	}
	var words []string
	for word := range strings.FieldsSeq(first[2:]) {
		word = path.Base(word)
		if word != "env" && word != "-S" {
			words = append(words, word)
		}
	}
	return words
}

func isShellScript(doc document) bool {
	if words := interpreterLine(doc.text); len(words) > 0 && !shellExtensions[extensionOf(doc.path)] {
		return shells[words[0]]
	}
	return shellExtensions[extensionOf(doc.path)] || extensionOf(doc.path) == ""
}

func (w *walker) followScript(partName string, doc document, parsed *syntax.File, args []string, how start, sh *shell) {
	if how != bySourcing {
		sh = sh.child()
		sh.variables["0"] = top + "/" + doc.path
		sh.variables["@"] = strings.Join(args, " ")
		for i, arg := range slices.Concat(args, make([]string, 9))[:9] {
			sh.variables[strconv.Itoa(i+1)] = arg
		}
		dropUnreached(parsed, doc.text, args, sh)
	}
	caller := sh.variables["BASH_SOURCE"]
	sh.variables["BASH_SOURCE"] = top + "/" + doc.path
	dir := sh.dir
	w.follow(parsed, sh)
	sh.variables["BASH_SOURCE"] = caller

	var facts []fact
	interpreter := interpreterLine(doc.text)
	for i, word := range interpreter {
		if i > 0 || !shells[word] {
			facts = append(facts, fact{path: doc.path, line: 1, text: word})
		}
	}
	stopsOnFailure := len(interpreter) > 1 && strings.Contains(interpreter[1], "e") && how == byItself
	for _, statement := range parsed.Stmts {
		// What this script prints may be the list of what to check.
		if sh.captured && isMessage(statement) {
			facts = append(facts, fact{path: doc.path, line: int(statement.Pos().Line()), text: printShell(statement)})
		}
	}
	if len(parsed.Stmts) == 0 {
		facts = append(facts, fact{path: doc.path, text: "nothing"})
	}
	w.record(partName, scriptChanged, append(facts, shellFacts(parsed, dir, doc.path, stopsOnFailure)...))
}

// asserts reports whether a shell script compares a result, and fails if it is wrong.
func asserts(file *syntax.File) bool {
	return slices.ContainsFunc(file.Stmts, func(statement *syntax.Stmt) bool {
		text := printShell(statement)
		_, isChoice := statement.Cmd.(*syntax.IfClause)
		failsOnResult := isChoice && failure().MatchString(text) && containsAny(text, "$(", "grep ", "diff ", "cmp ")
		// A program may well check its own arguments.
		return (isAssertion(statement) || failsOnResult || strings.Contains(text, "assert ")) && !containsAny(text, "$#", "$1", "${1")
	})
}

// startsChecks reports whether a shell script runs a test tool or another check, or helps one to assert.
func startsChecks(file *syntax.File) bool {
	found := false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.FuncDecl:
			found = found || n.Name != nil && hasAnyPrefix(n.Name.Value, "assert", "expect", "run_test", "run_check")
		case *syntax.WordIter:
			found = found || slices.ContainsFunc(n.Items, func(item *syntax.Word) bool { return mayHoldTests(item.Lit()) })
		case *syntax.CallExpr:
			words := newShell(".").fields(n.Args)
			if len(words) > 0 && words[0] != "echo" && words[0] != "printf" {
				found = found || slices.ContainsFunc(words[:min(len(words), 3)], startsCheck)
			}
		}
		return !found
	})
	return found
}

func startsCheck(word string) bool {
	isFile := strings.Contains(word, "/") || languages[extensionOf(word)] != nil
	return toolNamed(path.Base(word)) != nil || taskRunners[word] || word == "--test" || isFile && (hasCheckName(word) || hasTestName(word))
}

// onlySetsUp reports whether a sourced file holds nothing but options and exported variables.
func onlySetsUp(file *syntax.File) bool {
	return len(file.Stmts) > 0 && !slices.ContainsFunc(file.Stmts, func(statement *syntax.Stmt) bool {
		_, declares := statement.Cmd.(*syntax.DeclClause)
		return !declares && commandName(statement) != "set"
	})
}

// dropUnreached removes what the arguments do not choose from a script with
// several commands: the other branches of `case "$1"`, and the functions of those.
func dropUnreached(file *syntax.File, text string, args []string, sh *shell) {
	if len(args) == 0 || slices.Contains(args, "") {
		return
	}
	for _, statement := range file.Stmts {
		choice, ok := statement.Cmd.(*syntax.CaseClause)
		if !ok || !containsAny(printShell(choice.Word), "$1", "${1") || containsAny(text[:statement.Pos().Offset()], "shift", "set --") {
			continue
		}
		value := sh.expand(choice.Word)
		chosen := slices.IndexFunc(choice.Items, func(item *syntax.CaseItem) bool {
			return slices.ContainsFunc(item.Patterns, func(pattern *syntax.Word) bool { return matches(sh.expand(pattern), value) })
		})
		if chosen >= 0 && choice.Items[chosen].Op == syntax.Break && !strings.Contains(text, `"$0" `) {
			choice.Items = choice.Items[chosen : chosen+1]
			dropUnusedFunctions(file, args)
		}
	}
}

func dropUnusedFunctions(file *syntax.File, args []string) {
	functions := map[string][]*syntax.Stmt{}
	var reached []*syntax.Stmt
	for _, statement := range file.Stmts {
		if function, ok := statement.Cmd.(*syntax.FuncDecl); ok && function.Name != nil {
			functions[function.Name.Value] = append(functions[function.Name.Value], statement)
		} else {
			reached = append(reached, statement)
		}
	}
	for i := 0; i < len(reached); i++ {
		for _, word := range slices.Concat(args, identifier().FindAllString(printShell(reached[i]), -1)) {
			reached = append(reached, functions[word]...)
			delete(functions, word)
		}
	}
	slices.SortFunc(reached, func(a, b *syntax.Stmt) int { return int(a.Pos().Offset()) - int(b.Pos().Offset()) })
	file.Stmts = reached
}

// endingFacts are the few things that count in a test or the code under test:
// what would end it with success before its work is done.
func endingFacts(doc document) []fact {
	var facts []fact
	lines := scan(doc.text, languageOf(doc))
	// The search for skipped tests finds the exits of a test.
	isTest := mayHoldTests(doc.path)
	for i, line := range lines {
		if !isTest && line.indent == 0 && isEarlyExit(lines, i) {
			facts = append(facts, fact{path: doc.path, line: line.number, text: line.text, mayGo: true})
		}
		if containsAny(line.code, "unittest.main(", "pytest.main(") {
			facts = append(facts, fact{path: doc.path, line: line.number, text: "starts its tests", harmless: true})
		}
	}
	asserting := slices.IndexFunc(lines, func(line sourceLine) bool { return line.indent == 0 && strings.HasPrefix(line.code, "assert") })
	if !isTest && asserting >= 0 {
		facts = append(facts, fact{path: doc.path, line: lines[asserting].number, text: "asserts", harmless: true})
	}
	if !isTest && len(lines) == 0 {
		facts = append(facts, fact{path: doc.path, text: "nothing", mayGo: true})
	}
	return facts
}

// followStrings follows the commands that a script in another language seems to start.
func (w *walker) followStrings(doc document, sh *shell) {
	for _, line := range scan(doc.text, languageOf(doc)) {
		var words []string
		for _, text := range quoted().FindAllString(line.text, -1) {
			words = append(words, strings.Fields(text[1:len(text)-1])...)
		}
		if at := slices.IndexFunc(words, startsCheck); at >= 0 {
			w.run(words[at:], sh.child())
		}
	}
}

// namedAsProgramOfCheck reports whether a Go file may be a program that a check starts with `go run`.
func namedAsProgramOfCheck(file string) bool {
	return extensionOf(file) == ".go" && !hasTestName(file) && !inFolder(file, testFolders) &&
		inFolder(file, toolingFolders) && (hasCheckName(file) || hasCheckName(path.Dir(file)))
}

func (w *walker) runGoProgram(name string, sh *shell) {
	program := sh.locate(name)
	for _, file := range w.changedPaths {
		if namedAsProgramOfCheck(file) && (file == program || path.Dir(file) == program) {
			doc, _ := w.open(file)
			w.record("script "+file, scriptChanged, sourceFacts(doc))
		}
	}
}
