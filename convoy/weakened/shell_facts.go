package weakened

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	plainWord   = regexp.MustCompile(`^[\w./:=@+,%-]+$`)
	pinnedAt    = regexp.MustCompile(`(\w(?:@|==))[v^~]?\d+(?:\.[\w-]+)*`)
	version     = regexp.MustCompile(`^["']?v?\d+(\.[\w-]+)*["']?$`)
	versionName = regexp.MustCompile(`(?i)version|(^|_)(ver|major|minor|patch)$`)
	// exclusionName matches a variable or option for which a longer list checks less.
	exclusionName = regexp.MustCompile(`(?i)skip|exclu|ignor|xfail|disabl|broken|flaky|omit|deselect|known`)
	installers    = setOf("pip pip3 uv npm pnpm yarn apt apt-get apk brew dnf yum gem go cargo poetry conda")
	assertions    = setOf("test [ grep diff cmp")
)

// commandFacts returns the facts of a command in a makefile, a manifest or the like.
func commandFacts(command, dir string, at fact) []fact {
	file, ok := parseShell(command)
	if !ok {
		at.text = strings.Join(strings.Fields(command), " ")
		return []fact{at}
	}
	facts := shellFacts(file, dir, at.path, len(file.Stmts) == 1)
	for i := range facts {
		facts[i].line = at.line
		facts[i].findLine = at.findLine
	}
	return facts
}

// shellFacts returns the facts of a script, and alters the parsed file as it does so.
// stopsOnFailure says that a command cannot hide the failure of the one before it.
func shellFacts(file *syntax.File, dir, name string, stopsOnFailure bool) []fact {
	var facts []fact
	for i, whole := range file.Stmts {
		for _, statement := range chained(whole, stopsOnFailure && len(file.Stmts) == 1) {
			at := fact{path: name, line: int(statement.Pos().Line())}
			isLast := i == len(file.Stmts)-1
			at.harmless = stopsOnFailure && (isMessage(statement) || isAssertion(statement) || runsOneTest(statement)) ||
				isMessage(statement) && !isLast && !strings.Contains(printShell(file.Stmts[i+1]), "$?") && commandName(file.Stmts[i+1]) != "exit"
			facts = append(facts, statementFacts(statement, dir, at)...)
			stopsOnFailure = stopsOnFailure || setsErrExit(statement)
		}
	}
	return facts
}

// chained splits `a && b`, if it is all of a command, so that each is a fact.
func chained(statement *syntax.Stmt, split bool) []*syntax.Stmt {
	both, ok := statement.Cmd.(*syntax.BinaryCmd)
	if !split || !ok || both.Op != syntax.AndStmt || statement.Background || statement.Negated {
		return []*syntax.Stmt{statement}
	}
	return append(chained(both.X, true), chained(both.Y, true)...)
}

func statementFacts(statement *syntax.Stmt, dir string, at fact) []fact {
	var facts []fact
	var inner []*syntax.Stmt
	if isMessage(statement) {
		statement.Redirs = nil
		dropMessage(statement)
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			if _, simple := n.Cmd.(*syntax.CallExpr); simple && n != statement {
				inner = append(inner, n)
			}
			if isMessage(n) && len(n.Redirs) > 0 {
				dropMessage(n)
			}
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil && isVersion(n.Name.Value, printShell(n.Value)) {
				n.Value = literalWord("VERSION", n.Value)
			}
		case *syntax.CallExpr:
			for _, file := range simplifyCall(n) {
				facts = append(facts, fact{text: path.Join(dir, file), path: at.path, line: at.line, findLine: at.findLine, listed: true})
			}
		}
		return true
	})
	// The commands inside come first, so that a finding has the very line.
	for _, command := range inner {
		facts = append(facts, fact{text: printShell(command.Cmd), path: at.path, line: int(command.Pos().Line()), harmless: at.harmless})
	}
	at.text = printShell(statement)
	return append(facts, at)
}

func isVersion(name, value string) bool {
	return versionName.MatchString(name) && version.MatchString(value)
}

func literalWord(text string, replaced *syntax.Word) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text, ValuePos: replaced.Pos(), ValueEnd: replaced.End()}}}
}

// simplifyCall drops needless quotes, versions and the names of packages to
// install. It replaces each list of source files by one word, and returns the files.
func simplifyCall(call *syntax.CallExpr) (files []string) {
	var kept []*syntax.Word
	var installer, installing, inList, keepFiles bool
	for i, word := range call.Args {
		text := printShell(word)
		if len(text) > 2 && strings.ContainsRune(`"'`, rune(text[0])) && plainWord.MatchString(text[1:len(text)-1]) {
			text = text[1 : len(text)-1]
		}
		isOption := strings.HasPrefix(text, "-")
		isListed := i > 0 && !keepFiles && !isOption && plainWord.MatchString(text) && (compiledExtensions[extensionOf(text)] || hasTestName(text))
		switch {
		case installing && !isOption && !containsAny(text, "$", "`"), i > 0 && isLibraryOption(text) && len(files) > 0:
		case isListed && inList:
			files = append(files, text)
		case isListed:
			files = append(files, text)
			kept = append(kept, literalWord("FILES", word))
		case plainWord.MatchString(text):
			kept = append(kept, literalWord(pinnedAt.ReplaceAllString(text, "$1"), word))
		default:
			kept = append(kept, word)
		}
		inList = isListed
		installing = installing || installer && (text == "install" || text == "add" || text == "get")
		installer = installer || installers[text]
		// An interpreter runs only its first file, and the others remove theirs.
		keepFiles = keepFiles || text == "rm" || text == "mv" || isOption && exclusionName.MatchString(text) || i == 0 && isInterpreter(text)
		keepFiles = keepFiles && text != "--test" && text != "-m"
	}
	call.Args = kept
	return files
}

// isLibraryOption reports whether a compiler's option names a dependency.
func isLibraryOption(word string) bool { return len(word) > 2 && hasAnyPrefix(word, "-l", "-L", "-I") }

// isMessage reports whether a statement only prints text for people.
func isMessage(statement *syntax.Stmt) bool {
	name := commandName(statement)
	if name != "echo" && name != "printf" {
		return false
	}
	toFile := slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut })
	return !toFile && !containsAny(printShell(statement), "$(", "`", "printf -v", ":=", "<(")
}

func dropMessage(statement *syntax.Stmt) {
	call := statement.Cmd.(*syntax.CallExpr)
	call.Args = call.Args[:1]
}

// isAssertion reports whether a statement compares something, and fails if it differs.
func isAssertion(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.TestClause:
		return true
	case *syntax.BinaryCmd:
		if command.Op == syntax.OrStmt {
			return isAssertion(command.X) && containsAny(printShell(command.Y), "exit 1", "fail", "die")
		}
		return command.Op == syntax.Pipe && isAssertion(command.Y)
	}
	name := commandName(statement)
	return assertions[name] || hasAnyPrefix(name, "assert", "expect")
}

// runsOneTest reports whether a statement does nothing but run a file of tests.
func runsOneTest(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || len(call.Args) > 2 || len(statement.Redirs) > 0 {
		return false
	}
	last := call.Args[len(call.Args)-1].Lit()
	if len(call.Args) == 1 {
		return strings.Contains(last, "/") && (isSingleTest(last) || isTestProgram(last))
	}
	return (isInterpreter(commandName(statement)) || toolNamed(commandName(statement)) != nil) && isSingleTest(last)
}

// isTestProgram reports whether a word looks like a program that is built from a file of tests.
func isTestProgram(word string) bool {
	return path.Ext(word) == "" && strings.Contains(path.Base(word), "_") && hasTestName(word+".c")
}

func setsErrExit(statement *syntax.Stmt) bool {
	if commandName(statement) != "set" {
		return false
	}
	return slices.ContainsFunc(strings.Fields(printShell(statement)), func(word string) bool {
		return word == "errexit" || word[0] == '-' && strings.Contains(word, "e")
	})
}
