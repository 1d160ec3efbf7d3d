package weakened

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"drover/convoy/lazy"
)

var (
	plainWord   = lazy.Regexp(`^[\w./:=@+,%-]+$`)
	pinnedAt    = lazy.Regexp(`(\w(?:@|==))[v^~]?\d+(?:\.[\w-]+)*`)
	version     = lazy.Regexp(`^["']?v?\d+(\.[\w-]+)*["']?$`)
	versionName = lazy.Regexp(`(?i)version|(^|_)(ver|major|minor|patch)$`)
	// exclusionName matches a variable or option for which a longer list checks less.
	exclusionName = lazy.Regexp(`(?i)skip|exclu|ignor|xfail|disabl|broken|flaky|omit|deselect|known`)
	installers    = setOf("pip pip3 uv npm pnpm yarn apt apt-get apk brew dnf yum gem go cargo poetry conda")
	preparations  = setOf("set cd . source trap")
	errExit       = lazy.Regexp(`^set( -[uxEo]+| pipefail| nounset)*( -[uxE]*e[uxEo]*| errexit)( -[uxEo]+| pipefail| nounset)*$`)
	failure       = lazy.Regexp(`\bexit [1-9]|^(fail|die)\b`)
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
	statements := file.Stmts
	if len(statements) == 1 {
		statements = chained(statements[0])
		stopsOnFailure = stopsOnFailure || len(statements) > 1
	}
	lastWork := len(statements) - 1
	for lastWork >= 0 && onlyAddsToCheck(statements[lastWork]) {
		lastWork--
	}
	var facts []fact
	// undecided says that only the script's exit status reports a failure of the commands so far.
	undecided := false
	for i, statement := range statements {
		hides := undecided && !stopsOnFailure && (i >= lastWork || readsStatus(statements[i+1]))
		at := fact{path: name, line: int(statement.Pos().Line())}
		at.harmless = onlyAddsToCheck(statement) && !hides || setsErrExit(statement)
		if exitsOnFailure(statement) {
			undecided = undecided && onlyAddsToCheck(statement)
		} else if !isMessage(statement) {
			undecided = !isPreparation(statement)
		}
		if commandName(statement) == "set" {
			stopsOnFailure = setsErrExit(statement) || stopsOnFailure && !strings.Contains(printShell(statement), "+")
		}
		facts = append(facts, statementFacts(statement, dir, at)...)
	}
	return facts
}

func onlyAddsToCheck(statement *syntax.Stmt) bool {
	return isMessage(statement) || isAssertion(statement) || runsOneTest(statement)
}

func readsStatus(statement *syntax.Stmt) bool {
	text := printShell(statement)
	return text == "exit" || strings.Contains(text, "$?")
}

// isPreparation reports whether a statement only sets a variable, an option or the like.
func isPreparation(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.FuncDecl, *syntax.DeclClause:
		return true
	case *syntax.CallExpr:
		return len(command.Args) == 0 && !containsAny(printShell(command), "$(", "`") || preparations[commandName(statement)]
	}
	return false
}

// exitsOnFailure reports whether a statement is of the form `a || exit 1`, or calls a function that should be.
func exitsOnFailure(statement *syntax.Stmt) bool {
	if either, ok := statement.Cmd.(*syntax.BinaryCmd); ok && either.Op == syntax.OrStmt {
		otherwise := printShell(either.Y)
		return failure().MatchString(otherwise) && !strings.Contains(otherwise, "exit 0")
	}
	return hasAnyPrefix(commandName(statement), "assert", "expect")
}

func writesFile(statement *syntax.Stmt) bool {
	return slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool {
		return (r.Op == syntax.RdrOut || r.Op == syntax.AppOut || r.Op == syntax.RdrAll || r.Op == syntax.RdrClob) && r.Word.Lit() != "/dev/null"
	})
}

// chained splits `a && b`, so that each is a fact.
func chained(statement *syntax.Stmt) []*syntax.Stmt {
	both, ok := statement.Cmd.(*syntax.BinaryCmd)
	if !ok || both.Op != syntax.AndStmt || statement.Background || statement.Negated {
		return []*syntax.Stmt{statement}
	}
	return append(chained(both.X), chained(both.Y)...)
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
	return versionName().MatchString(name) && version().MatchString(value)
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
		if len(text) > 2 && strings.ContainsRune(`"'`, rune(text[0])) && plainWord().MatchString(text[1:len(text)-1]) {
			text = text[1 : len(text)-1]
		}
		isOption := strings.HasPrefix(text, "-")
		isListed := i > 0 && !keepFiles && !isOption && plainWord().MatchString(text) && (compiledExtensions[extensionOf(text)] || hasTestName(text))
		switch {
		case installing && !isOption && !containsAny(text, "$", "`"), i > 0 && isLibraryOption(text) && len(files) > 0:
		case isListed && inList:
			files = append(files, text)
		case isListed:
			files = append(files, text)
			kept = append(kept, literalWord("FILES", word))
		case plainWord().MatchString(text):
			kept = append(kept, literalWord(pinnedAt().ReplaceAllString(text, "$1"), word))
		default:
			kept = append(kept, word)
		}
		inList = isListed
		installing = installing || installer && (text == "install" || text == "add" || text == "get")
		// So does a script such as ci/install-deps.
		installing = installing || i == 0 && strings.Contains(text, "/") && hasInstallerName(text)
		installer = installer || installers[text]
		// An interpreter runs only its first file, and the others remove theirs.
		keepFiles = keepFiles || text == "rm" || text == "mv" || isOption && exclusionName().MatchString(text) || i == 0 && isInterpreter(text)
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
			return (isAssertion(command.X) || runsOneTest(command.X)) && exitsOnFailure(statement)
		}
		return command.Op == syntax.Pipe && isAssertion(command.Y)
	}
	name := commandName(statement)
	return assertions[name] && !writesFile(statement) || hasAnyPrefix(name, "assert", "expect")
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
	return commandName(statement) == "set" && errExit().MatchString(printShell(statement))
}
