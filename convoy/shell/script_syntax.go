package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// guardKind tells the uses of `a && b` in which a is a question, and not a step that must pass.
type guardKind int

const (
	noGuard guardKind = iota
	// guardAgainst is `a && exit 1` or `a && continue`: all is well if a fails.
	guardAgainst
	// guardUntil is `a && break`, `a && return` or `[ a ] && exit 0`. It keeps
	// a's status, so that a loop of retries fails if the last one did.
	guardUntil
)

func guardKindOf(stmt *syntax.Stmt) guardKind {
	chain := asBinary(stmt, syntax.AndStmt)
	if chain == nil {
		return noGuard
	}
	jump := chain.Y
	if block, ok := jump.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		jump = block.Stmts[len(block.Stmts)-1]
	}
	switch programOf(jump) {
	case "continue":
		return guardAgainst
	case "break", "return":
		return guardUntil
	case "exit":
		if status := literalWord(jump, 1); status != "" && status != "0" {
			return guardAgainst
		}
		if isTest(chain.X) {
			return guardUntil
		}
	}
	return noGuard
}

// testsLastStatus reports whether a statement begins by saving or comparing $?. To print it is neither.
func testsLastStatus(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return testsLastStatus(cmd.X)
	case *syntax.IfClause:
		return len(cmd.Cond) > 0 && testsLastStatus(cmd.Cond[0])
	case *syntax.CaseClause:
		return readsLastStatus(cmd.Word)
	case *syntax.CallExpr:
		return (len(cmd.Args) == 0 || isTest(stmt)) && readsLastStatus(cmd)
	case *syntax.TestClause, *syntax.DeclClause:
		return readsLastStatus(cmd)
	}
	return false
}

func readsLastStatus(node syntax.Node) (found bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil && expansion.Param.Value == "?" {
			found = true
		}
		// In there, $? is the status of another command.
		_, substitution := node.(*syntax.CmdSubst)
		return !substitution
	})
	return found
}

// assignedSubstitution returns the substitution that gives a statement of assignments its status, or nil.
func assignedSubstitution(stmt *syntax.Stmt) (last *syntax.CmdSubst) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) > 0 || stmt.Negated {
		return nil
	}
	syntax.Walk(call, func(node syntax.Node) bool {
		substitution, found := node.(*syntax.CmdSubst)
		if found {
			last = substitution
		}
		return !found
	})
	return last
}

func isTest(stmt *syntax.Stmt) bool {
	_, brackets := stmt.Cmd.(*syntax.TestClause)
	return brackets || programOf(stmt) == "[" || programOf(stmt) == "test"
}

func programOf(stmt *syntax.Stmt) string { return literalWord(stmt, 0) }

// literalWord returns a word of a simple command, or "" if that is not there or not plain text.
func literalWord(stmt *syntax.Stmt, index int) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && index < len(call.Args) {
		return call.Args[index].Lit()
	}
	return ""
}

// asBinary returns the two sides of a statement that has one of the operators, or nil.
func asBinary(stmt *syntax.Stmt, operators ...syntax.BinCmdOperator) *syntax.BinaryCmd {
	if binary, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && slices.Contains(operators, binary.Op) {
		return binary
	}
	return nil
}

// lastOperand returns what follows a statement's last && or ||, or else the statement.
func lastOperand(stmt *syntax.Stmt) *syntax.Stmt {
	if chain := asBinary(stmt, syntax.AndStmt, syntax.OrStmt); chain != nil {
		return chain.Y
	}
	return stmt
}

// startOf returns where a statement's command begins, after any `!`.
func startOf(stmt *syntax.Stmt) uint {
	if binary, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		return startOf(binary.X)
	}
	var starts []uint
	if stmt.Cmd != nil {
		starts = append(starts, stmt.Cmd.Pos().Offset())
	}
	for _, redirect := range stmt.Redirs {
		starts = append(starts, redirect.Pos().Offset())
	}
	return slices.Min(append(starts, stmt.End().Offset()))
}

// endOf returns where a statement's command ends, before any ; or & and before the body of any here-document.
func endOf(stmt *syntax.Stmt) (end uint) {
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = endOf(cmd.Y)
	case *syntax.FuncDecl:
		end = endOf(cmd.Body)
	case *syntax.TimeClause:
		end = cmd.End().Offset()
		if cmd.Stmt != nil {
			end = endOf(cmd.Stmt)
		}
	default:
		end = cmd.End().Offset()
	}
	for _, redirect := range stmt.Redirs {
		end = max(end, redirect.Word.End().Offset())
	}
	return end
}
