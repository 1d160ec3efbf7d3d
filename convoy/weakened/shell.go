package weakened

import (
	"cmp"
	"io"
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// mostJoins bounds the commands that are joined to others, each of which deepens the parsed tree.
const mostJoins = 20_000

func parseShell(text string) (*syntax.File, bool) {
	if nestsTooDeeply(text) || strings.Count(text, "&&")+strings.Count(text, "|") > mostJoins {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, false
	}
	return file, true
}

// runShell follows the commands of a piece of shell.
func (w *walker) runShell(text string, sh *shell) {
	if file, ok := parseShell(text); ok {
		w.follow(file, sh)
		return
	}
	// It may be written for another shell, such as cmd.exe.
	for line := range strings.Lines(strings.ReplaceAll(text, `\`, "/")) {
		w.run(strings.Fields(line), sh)
	}
}

// follow visits every command in the order of the text. It takes every branch.
func (w *walker) follow(root syntax.Node, sh *shell) {
	inChild := func(statements []*syntax.Stmt, captured bool) {
		child := sh.child()
		child.captured = child.captured || captured
		for _, statement := range statements {
			w.follow(statement, child)
		}
	}
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			inChild(n.Stmts, false)
			return false
		case *syntax.CmdSubst:
			inChild(n.Stmts, true)
			return false
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
				inChild([]*syntax.Stmt{n.X}, commandName(n.Y) != "tee" && commandName(n.Y) != "tail")
				inChild([]*syntax.Stmt{n.Y}, false)
				return false
			}
		case *syntax.Stmt:
			if shells[commandName(n)] && len(n.Redirs) > 0 && n.Redirs[0].Op == syntax.RdrIn {
				w.runScript(sh.expand(n.Redirs[0].Word), nil, byShell, sh)
			}
			if call, ok := n.Cmd.(*syntax.CallExpr); ok && writesFile(n) {
				child := sh.child()
				child.captured = true
				w.follow(call, child)
				return false
			}
		case *syntax.ForClause:
			return w.followLoop(n, sh)
		case *syntax.ParamExp:
			if n.Param != nil {
				w.mentioned[n.Param.Value] = true
			}
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				sh.variables[n.Name.Value] = sh.expand(n.Value)
			}
		case *syntax.CallExpr:
			w.run(sh.fields(n.Args), sh)
		}
		return w.gaveUpOn == ""
	})
}

// followLoop follows the body of a `for` once for each value. It reports true if it knows none.
func (w *walker) followLoop(loop *syntax.ForClause, sh *shell) bool {
	over, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		return true
	}
	var values []string
	for _, item := range sh.fields(over.Items) {
		if !containsAny(item, "*", "?") {
			values = append(values, item)
			continue
		}
		for _, file := range w.glob(sh.locate(item)) {
			values = append(values, top+"/"+file)
		}
	}
	w.follow(over, sh)
	for _, value := range values {
		if !w.step() {
			break
		}
		child := sh.child()
		child.variables[over.Name.Value] = value
		for _, statement := range loop.Do {
			w.follow(statement, child)
		}
	}
	return len(values) == 0
}

// commandName returns the first word of a simple command, or "".
func commandName(statement *syntax.Stmt) string {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func (s *shell) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		_, unquoted := word.Parts[0].(*syntax.ParamExp)
		if value := s.expand(word); unquoted || printShell(word) == `"$@"` {
			fields = append(fields, strings.Fields(value)...)
		} else {
			fields = append(fields, value)
		}
	}
	return fields
}

// expand returns a word's value, as far as it can be known without running anything.
func (s *shell) expand(word *syntax.Word) string {
	if literal := word.Lit(); literal != "" {
		return literal
	}
	if !canExpand(word) {
		return ""
	}
	size := 0
	config := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			value := s.variables[name]
			switch {
			case name == "PWD":
				return path.Join(top, s.dir)
			case strings.HasPrefix(name, "HOME"):
				return "/<home>"
			case size > longestValue:
				return ""
			}
			size += len(value)
			return value
		}),
		CmdSubst: func(out io.Writer, command *syntax.CmdSubst) error {
			_, err := io.WriteString(out, s.child().output(command.Stmts))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", nil },
	}
	value, _ := expand.Literal(config, word) // What cannot be expanded leads nowhere.
	return value[:min(len(value), longestValue)]
}

// canExpand leaves out the expansions that no path needs, and that can grow without bound.
func canExpand(word *syntax.Word) bool {
	can := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ArithmExp, *syntax.ExtGlob:
			can = false
		case *syntax.ParamExp:
			can = can && n.Repl == nil && n.Slice == nil && !n.Excl && (n.Exp == nil || n.Exp.Op != syntax.OtherParamOps)
		}
		return can
	})
	return can
}

// output returns what the commands print with which scripts find their own folder.
func (s *shell) output(statements []*syntax.Stmt) (printed string) {
	for _, statement := range statements {
		syntax.Walk(statement, func(node syntax.Node) bool {
			call, ok := node.(*syntax.CallExpr)
			if !ok || len(call.Args) == 0 {
				return true
			}
			last := cmp.Or(s.expand(call.Args[len(call.Args)-1]), ".")
			switch name := call.Args[0].Lit(); {
			case name == "cd":
				s.dir = s.locate(last)
			case name == "pwd":
				printed = path.Join(top, s.dir)
			case name == "dirname":
				printed = path.Dir(last)
			case name == "realpath" || name == "readlink" || name == "which" || name == "command":
				printed = last
			case last == "--show-toplevel":
				printed = top
			}
			return false
		})
	}
	return printed
}

func printShell(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // A Builder never fails.
	return strings.TrimSpace(text.String())
}
