// Package shellline reads the command lines that agents ask to run, without running
// them. It tells the plain commands of a line from those whose effect their words do not show.
package shellline

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Joiner is what stands between two commands.
type Joiner string

// The joiners. A line break counts as Then, and so does the start of a line.
const (
	Then Joiner = ";"
	And  Joiner = "&&"
	Or   Joiner = "||"
	Pipe Joiner = "|"
)

// Step is one command of a line.
type Step struct {
	After Joiner
	// Depth counts the subshells round it.
	Depth  int
	Folder string
	// Words are set for a plain command: one with no substitution or variable, that is
	// not in the background and redirects to no file. Any other has only its Source.
	Words  []Word
	Source string
}

// Line is the commands of a line in order, with wrapping shells taken off and each cd followed.
type Line struct {
	Steps []Step
	// Folders holds the folder that it starts in, and each that it changes to.
	Folders []string
}

// Read reads a line that starts in a folder. It reports false for one that shells might read differently.
func Read(text, folder string) (Line, bool) {
	line := Line{Folders: []string{folder}}
	statements, ok := parse(text)
	if !ok || !line.addList(statements, Step{After: Then, Folder: folder}) {
		return Line{}, false
	}
	return line, true
}

// Unwrap returns the line inside such as bash -lc '…', or else the text as it is.
func Unwrap(text string) string {
	for {
		// Only the wrapper is read here, and a CLI quotes all that is inside it.
		file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
		if err != nil || strings.ContainsFunc(text, isUnreadable) || len(file.Stmts) != 1 || len(file.Stmts[0].Redirs) > 0 {
			return text
		}
		inner, isWrapper := wrapped(plainWords(file.Stmts[0]))
		if !isWrapper {
			return text
		}
		text = inner
	}
}

// isUnreadable is true of a carriage return, which the parser takes for a space and a shell does not.
func isUnreadable(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }

func parse(text string) (statements []*syntax.Stmt, ok bool) {
	if strings.ContainsFunc(text, isUnreadable) {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, false
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Comment:
			// An interactive zsh would run it.
			return nil, false
		case *syntax.Redirect:
			if node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc {
				return nil, false
			}
		}
	}
	return file.Stmts, true
}

// link is a statement in a chain.
type link struct {
	after     Joiner
	statement *syntax.Stmt
}

var joiners = map[syntax.BinCmdOperator]Joiner{syntax.AndStmt: And, syntax.OrStmt: Or, syntax.Pipe: Pipe}

func appendLinks(links []link, after Joiner, statement *syntax.Stmt) []link {
	statement.Redirs = slices.DeleteFunc(statement.Redirs, touchesNoFile)
	if both, isChain := statement.Cmd.(*syntax.BinaryCmd); isChain && joiners[both.Op] != "" && isBare(statement) {
		return appendLinks(appendLinks(links, after, both.X), joiners[both.Op], both.Y)
	}
	return append(links, link{after, statement})
}

// touchesNoFile leaves out &>, which dash reads as the end of a command.
func touchesNoFile(r *syntax.Redirect) bool {
	if r.N != nil && !slices.Contains([]string{"0", "1", "2"}, r.N.Value) {
		return false
	}
	switch target := r.Word.Lit(); r.Op {
	case syntax.DplOut:
		return target == "1" || target == "2"
	case syntax.RdrOut, syntax.AppOut, syntax.RdrIn:
		return target == "/dev/null"
	}
	return false
}

func isBare(s *syntax.Stmt) bool {
	return len(s.Redirs) == 0 && !s.Negated && !s.Background && !s.Coprocess && !s.Disown
}

func plainWords(s *syntax.Stmt) []Word {
	if call, isCall := s.Cmd.(*syntax.CallExpr); isCall && isBare(s) {
		return wordsOf(call)
	}
	return nil
}

// addList adds the statements of one shell. next holds where, and after what, the first of them runs.
func (l *Line) addList(statements []*syntax.Stmt, next Step) bool {
	var links []link
	for _, statement := range statements {
		links = appendLinks(links, Then, statement)
	}
	// skippable is set after a cd that runs only if the command before it succeeds.
	skippable := false
	// A cd makes no step, so its joiner stands for the command that follows it.
	keepJoiner := true
	for i, link := range links {
		if skippable && (link.after == Then || link.after == Or) {
			return false
		}
		if !keepJoiner {
			next.After = link.after
		}
		words := plainWords(link.statement)
		folder, isCd := destination(words, next.Folder, i == 0)
		keepJoiner = isCd && isSequential(links[i:min(i+2, len(links))])
		if keepJoiner {
			skippable = skippable || link.after == And
			next.Folder = folder
			l.Folders = append(l.Folders, folder)
		} else if !l.add(link.statement, words, next) {
			return false
		}
	}
	return true
}

func isSequential(links []link) bool {
	return !slices.ContainsFunc(links, func(l link) bool { return l.after == Or || l.after == Pipe })
}

func (l *Line) add(statement *syntax.Stmt, words []Word, step Step) bool {
	if subshell, isSubshell := statement.Cmd.(*syntax.Subshell); isSubshell && isBare(statement) {
		step.Depth++
		return l.addList(subshell.Stmts, step)
	}
	if text, isWrapper := wrapped(words); isWrapper {
		statements, ok := parse(text)
		step.Depth++
		return ok && l.addList(statements, step)
	}
	// A cd that was not followed leaves the folder in doubt.
	if words == nil || Program(words) == "cd" {
		step.Source = source(statement)
	} else {
		step.Words = words
	}
	l.Steps = append(l.Steps, step)
	return true
}

// Program returns the first word of a plain command that is no assignment.
func Program(words []Word) string {
	return words[slices.IndexFunc(words, func(w Word) bool { return !w.Assigns() })].Text
}

// destination returns where a cd leads, if that is certain. Only a shell's first
// command may go up, since a later one would start elsewhere if an earlier cd failed.
func destination(words []Word, from string, isFirst bool) (folder string, isCd bool) {
	if len(words) != 2 || words[0].Text != "cd" || words[1].Pattern {
		return "", false
	}
	to := words[1].Text
	if filepath.IsAbs(to) {
		return filepath.Clean(to), true
	}
	goesUp := slices.Contains(strings.Split(filepath.ToSlash(to), "/"), "..")
	if to == "" || strings.ContainsAny(to[:1], `-+/\`) || filepath.VolumeName(to) != "" || goesUp && !isFirst {
		return "", false
	}
	return filepath.Join(from, to), true
}
