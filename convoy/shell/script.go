package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"drover/convoy/task"
)

// statusFunction fails as a simple command, which is the one failure on which `set -e` ends every shell.
const statusFunction = `__drover_status() { return "$1"; }; `

// recheck keeps the status of what comes before it, and ends the shell on a
// failure. As with `set -e`, it ends nothing inside a condition.
const recheck = `; __drover_status $?`

// runToTheEnd begins a substitution whose status nothing reads. If that stopped at
// a failure, `test -z "$(grep a f; grep b f)"` would pass on half of its output.
const runToTheEnd = "set +e; "

// CheckSyntax refuses settings with a command that no shell could run.
func CheckSyntax(settings task.ProjectSettings) error {
	for _, command := range settings.Commands() {
		if command.Purpose.WidensSandbox() {
			continue
		}
		if _, err := parse(command.Text); err != nil {
			return task.Refuse(task.CodeInvalid, "The command %s cannot run: %v. Correct it, or put it in a script.", task.Execution{Command: command.Text}.Name(), err)
		}
	}
	return nil
}

// parse accepts bash's syntax too, because sh is bash on macOS and Windows.
func parse(command string) (*syntax.File, error) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(command), "")
	if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
		return nil, fmt.Errorf("its line %d is not valid sh (%s)", mistake.Pos.Line(), mistake.Text)
	}
	return file, err
}

// strictScript returns a script that does what command does, and fails as soon
// as any part of it fails that the command does not test itself. `set -e` alone
// passes over `a && b`, `! a`, pipes and background jobs, and dash has no pipefail.
//
// The additions are POSIX sh and hold no line break, so the shell's messages
// keep their line numbers and here-documents stay where they are.
func strictScript(command string) (string, error) {
	command = strings.ReplaceAll(command, "\r\n", "\n")
	file, err := parse(command)
	if err != nil {
		return "", err
	}
	s := newScript(command, file)
	s.rewriteList(file.Stmts, false)

	// Stderr joins stdout, to keep their order.
	start := "exec 2>&1; set -e; "
	if len(s.edits) > 0 {
		start += statusFunction + pipeFunction
	}
	if s.hasJobs {
		return start + jobFunctions + s.edited() + checkEndedJobs, nil
	}
	return start + s.edited(), nil
}

// script is a command's text, and the edits that make it strict.
type script struct {
	text  string
	edits []edit
	// functions are the names of those that the text defines.
	functions []string
	hasJobs   bool
	// assigned are the substitutions whose status is that of a statement, as in x=$(a).
	assigned []*syntax.CmdSubst
	// freeDescriptors are file descriptors that the text does not use.
	freeDescriptors []string
}

// edit puts text in place of the bytes from start to end.
type edit struct {
	start, end uint
	text       string
}

func newScript(text string, file *syntax.File) *script {
	s := &script{text: text, freeDescriptors: []string{"8", "7", "6", "5", "4", "3", "9"}}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				s.functions = append(s.functions, node.Name.Value)
			}
		case *syntax.Stmt:
			s.hasJobs = s.hasJobs || node.Background
		case *syntax.Redirect:
			if node.N != nil {
				s.reserveDescriptor(node.N.Value)
			}
		}
	}
	return s
}

func (s *script) insert(at uint, text string) {
	s.edits = append(s.edits, edit{at, at, text})
}

// edited applies the edits. Those at one place keep the order in which they were made.
func (s *script) edited() string {
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	var copied uint
	for _, e := range s.edits {
		out.WriteString(s.text[copied:e.start])
		out.WriteString(e.text)
		copied = e.end
	}
	return out.String() + s.text[copied:]
}

// rewriteList makes each statement of a list end the shell if it fails.
// inCondition says that the list's status chooses a branch.
func (s *script) rewriteList(list []*syntax.Stmt, inCondition bool) {
	for i, stmt := range list {
		switch guard := guardKindOf(stmt); {
		case stmt.Background:
			s.rewrite(stmt, inCondition)
			s.insert(stmt.Semicolon.Offset()+1, noteJob)
		case i+1 < len(list) && testsLastStatus(list[i+1]):
			s.rewrite(stmt, inCondition)
			s.appendTo(stmt, " && :")
		case guard != noGuard:
			chain := stmt.Cmd.(*syntax.BinaryCmd)
			s.rewrite(chain.X, true)
			s.rewrite(chain.Y, inCondition)
			if guard == guardAgainst {
				s.appendTo(stmt, " || :")
			}
		default:
			s.rewriteChain(stmt, inCondition)
			if _, simple := stmt.Cmd.(*syntax.CallExpr); !simple || stmt.Negated {
				s.appendTo(stmt, recheck)
			}
		}
	}
}

// appendTo adds text to a statement. It also ends the statement, since `{ (a) }` had no need to.
func (s *script) appendTo(stmt *syntax.Stmt, text string) {
	if !stmt.Semicolon.IsValid() {
		text += "; "
	}
	s.insert(endOf(stmt), text)
}

// rewriteChain ends a statement before each && that follows a group, loop, pipe
// or function of the text's. A shell turns `set -e` off for all that is left of an &&.
func (s *script) rewriteChain(stmt *syntax.Stmt, inCondition bool) {
	chain := asBinary(stmt, syntax.AndStmt)
	if chain == nil {
		if !inCondition {
			s.assigned = append(s.assigned, assignedSubstitution(stmt))
		}
		s.rewrite(stmt, inCondition)
		return
	}
	s.rewriteChain(chain.X, inCondition)
	left := lastOperand(chain.X)
	if _, simple := left.Cmd.(*syntax.CallExpr); !simple || slices.Contains(s.functions, programOf(left)) {
		s.insert(endOf(left), recheck)
	}
	s.rewriteChain(chain.Y, inCondition)
}

// rewrite finds the lists and pipes in a statement.
func (s *script) rewrite(stmt *syntax.Stmt, inCondition bool) {
	inCondition = inCondition || stmt.Negated
	if stages := stagesOf(stmt); len(stages) > 1 {
		s.rewritePipe(stmt, stages, inCondition)
		return
	}
	if stmt.Cmd != nil {
		s.rewriteInside(stmt.Cmd, inCondition)
	}
	for _, redirect := range stmt.Redirs {
		s.rewriteInside(redirect, false)
		s.rewriteRedirectOfBoth(redirect)
	}
}

func (s *script) rewriteInside(node syntax.Node, inCondition bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.rewrite(node, inCondition)
		case *syntax.Block:
			s.rewriteList(node.Stmts, inCondition)
		case *syntax.Subshell:
			s.rewriteSubshell(node.Stmts, inCondition)
		case *syntax.CmdSubst:
			s.rewriteSubstitution(node)
		case *syntax.ProcSubst:
			s.insert(node.OpPos.Offset()+2, runToTheEnd)
		case *syntax.IfClause:
			for clause := node; clause != nil; clause = clause.Else {
				s.rewriteList(clause.Cond, true)
				s.rewriteList(clause.Then, inCondition)
			}
		case *syntax.WhileClause:
			s.rewriteList(node.Cond, true)
			s.rewriteList(node.Do, inCondition)
		case *syntax.ForClause:
			s.rewriteInside(node.Loop, false)
			s.rewriteList(node.Do, inCondition)
		case *syntax.CaseItem:
			s.rewriteList(node.Stmts, inCondition)
		default:
			return true
		}
		return false
	})
}

func (s *script) rewriteSubstitution(node *syntax.CmdSubst) {
	// Bash's $(<file) must stay as it is.
	if len(node.Stmts) == 0 || node.Stmts[0].Cmd == nil {
		return
	}
	if !slices.Contains(s.assigned, node) {
		s.insert(node.Stmts[0].Pos().Offset(), runToTheEnd)
	}
	// Backslashes between backquotes shift the positions that the parser reports.
	if !node.Backquotes || !strings.Contains(s.text[node.Left.Offset():node.Right.Offset()], `\`) {
		s.rewriteSubshell(node.Stmts, false)
	}
}

func (s *script) rewriteSubshell(list []*syntax.Stmt, inCondition bool) {
	if s.hasJobs && len(list) > 0 {
		s.insert(list[0].Pos().Offset(), forgetJobs)
	}
	s.rewriteList(list, inCondition)
}

// rewriteRedirectOfBoth spells out `a &>file`. Dash would run a in the background, and pass.
func (s *script) rewriteRedirectOfBoth(redirect *syntax.Redirect) {
	if redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll {
		ampersand := redirect.OpPos.Offset()
		s.edits = append(s.edits, edit{ampersand, ampersand + 1, " "})
		s.insert(redirect.Word.End().Offset(), " 2>&1")
	}
}
