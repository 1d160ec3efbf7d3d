package touched

import (
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"drover/convoy/task"
)

const (
	// unknown stands for text that only running the command would give. No path can hold it.
	unknown = "\x01"
	// mostWords bounds a command's arguments, and mostSteps the statements that are followed in one call.
	mostWords = 1000
	mostSteps = 5000
	// longestValue bounds a variable, which could double on each line.
	longestValue = 1 << 10
)

// shell follows one call's command line, and runs nothing.
type shell struct {
	reach *Reach
	call  *call
	// folder is the working folder. It is not absolute if it is not known.
	folder     string
	variables  map[string]string
	background bool
	*tally
}

// tally is shared by a shell and its subshells.
type tally struct {
	steps int
	// drops counts the commands that drop one stash entry.
	drops int
}

func newShell(r *Reach, c *call) *shell {
	s := &shell{reach: r, call: c, folder: r.place.Folder, variables: map[string]string{"HOME": r.place.Home}, tally: &tally{}}
	if c.Folder != "" {
		s.folder = s.locate(c.Folder)
	}
	return s
}

func (s *shell) subshell() *shell {
	sub := *s
	sub.variables = maps.Clone(s.variables)
	return &sub
}

// edit notes the files of an editing tool's call. A patch has several.
func (s *shell) edit() {
	sure := surely
	if s.call.Status == task.ToolFailed {
		sure = possibly
	}
	for _, file := range append(strings.Split(s.call.Target, ", "), s.call.Target) {
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			file = filepath.Join(s.reach.place.Home, rest)
		}
		s.note(file, sure, onDisk)
	}
}

func (s *shell) runCall() {
	s.run(s.call.Target)
	for _, commit := range s.call.dropped {
		s.reach.droppedBy[commit] = s.call
	}
	// A `git stash pop` that fails, as on a conflict, keeps its entry. One with --quiet does not say.
	if s.drops > len(s.call.dropped) {
		s.reach.dropsQuietly = s.call
	}
}

func (s *shell) run(script string) {
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(script)) {
		if err != nil {
			// It is for another shell, or was cut short.
			s.unknownProgram([]string{script})
			return
		}
		s.statement(statement)
	}
}

// statement follows every branch, since it cannot know which were taken.
func (s *shell) statement(statement *syntax.Stmt) {
	s.steps++
	if s.steps > mostSteps {
		return
	}
	if statement.Background {
		s = s.subshell()
		s.background = true
	}
	var input []string
	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			s.note(s.text(redirect.Word), surely, onDisk)
		case syntax.Hdoc, syntax.DashHdoc:
			body, _ := expand.Document(s.config(), redirect.Hdoc)
			input = append(input, body)
		}
	}
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.assign(command.Assigns)
		s.program(s.words(command.Args), input)
	case *syntax.DeclClause:
		s.assign(command.Args)
	case *syntax.Subshell:
		s.subshell().inner(command)
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			s.pipeline(command)
		} else {
			s.inner(command)
		}
	case *syntax.ForClause:
		s.loop(command)
	default:
		s.inner(command)
	}
}

// inner follows the statements that a compound command holds.
func (s *shell) inner(command syntax.Command) {
	syntax.Walk(command, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if ok {
			s.statement(statement)
		}
		return !ok
	})
}

// pipeline hands the first command's words to an xargs, which may get paths under them.
func (s *shell) pipeline(pipe *syntax.BinaryCmd) {
	s.subshell().statement(pipe.X)
	s.subshell().statement(pipe.Y)
	first := pipe.X
	for inner, ok := first.Cmd.(*syntax.BinaryCmd); ok; inner, ok = first.Cmd.(*syntax.BinaryCmd) {
		first = inner.X
	}
	source, isCall := first.Cmd.(*syntax.CallExpr)
	sink, toCall := pipe.Y.Cmd.(*syntax.CallExpr)
	if isCall && toCall && len(sink.Args) > 0 && sink.Args[0].Lit() == "xargs" {
		s.forEachFound(skipOptions(s.words(sink.Args[1:]), "-I", "-n", "-P", "-d"), s.words(source.Args))
	}
}

func (s *shell) loop(loop *syntax.ForClause) {
	list, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		s.inner(loop)
		return
	}
	for _, item := range s.words(list.Items) {
		s.variables[list.Name.Value] = item
		for _, statement := range loop.Do {
			s.statement(statement)
		}
	}
}

func (s *shell) assign(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		if assignment.Name != nil && assignment.Value != nil {
			s.variables[assignment.Name.Value] = task.Clip(s.text(assignment.Value), longestValue)
		}
	}
}

func (s *shell) config() *expand.Config {
	lookUp := func(name string) string {
		if value, set := s.variables[name]; set {
			return value
		}
		switch name {
		case "PWD":
			return s.folder
		case "IFS":
			return ""
		}
		return unknown
	}
	return &expand.Config{
		Env:       expand.FuncEnviron(lookUp),
		CmdSubst:  s.substitute,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
	}
}

// words expands as much as it can, and leaves wildcards as they are.
func (s *shell) words(words []*syntax.Word) (expanded []string) {
	for _, word := range words {
		for field, err := range expand.FieldsSeq(s.config(), word) {
			if err != nil {
				expanded = append(expanded, unknown)
				break
			}
			if len(expanded) == mostWords {
				return expanded
			}
			expanded = append(expanded, field)
		}
	}
	return expanded
}

func (s *shell) text(word *syntax.Word) string {
	text, err := expand.Literal(s.config(), word)
	if err != nil {
		return unknown
	}
	return text
}

// substitute follows a $(…), and gives the output of those by which an agent finds its way to the checkout.
func (s *shell) substitute(out io.Writer, substitution *syntax.CmdSubst) error {
	sub := s.subshell()
	output := unknown
	for _, statement := range substitution.Stmts {
		sub.statement(statement)
		output = sub.outputOf(statement)
	}
	_, err := io.WriteString(out, output)
	return err
}

func (s *shell) outputOf(statement *syntax.Stmt) string {
	if s.steps > mostSteps {
		return unknown
	}
	if pair, ok := statement.Cmd.(*syntax.BinaryCmd); ok && pair.Op == syntax.Pipe {
		return s.outputOf(pair.X)
	} else if ok {
		return s.outputOf(pair.Y)
	}
	command, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return unknown
	}
	switch words := s.words(command.Args); {
	case len(words) == 0:
	case words[0] == "pwd":
		return s.folder
	case words[0] == "dirname":
		return filepath.Dir(words[len(words)-1])
	case words[0] == "realpath", words[0] == "readlink":
		return s.locate(words[len(words)-1])
	case slices.Contains(words, "--git-common-dir"):
		return filepath.Join(s.reach.place.Checkout, ".git")
	case slices.Contains(words, "worktree") && slices.Contains(words, "list"):
		// The checkout is the first that Git lists.
		return s.reach.place.Checkout
	case slices.Contains(words, "--show-toplevel"):
		if _, ok := s.inCheckout("."); ok {
			return s.reach.place.Checkout
		}
		return s.reach.place.Worktree
	}
	return unknown
}

// locate returns the absolute path that a word stands for, or unknown.
func (s *shell) locate(word string) string {
	if !filepath.IsAbs(word) {
		word = filepath.Join(s.folder, word)
	}
	if !filepath.IsAbs(word) {
		return unknown
	}
	// An unknown part of a name may be anything.
	return filepath.Clean(strings.ReplaceAll(word, unknown, "*"))
}

func (s *shell) inCheckout(word string) (string, bool) {
	if word == "" || strings.HasPrefix(word, unknown) {
		return "", false
	}
	return s.reach.place.inCheckout(resolve(s.locate(word)))
}

// note records that the call could change a file or folder, if that is in the checkout.
func (s *shell) note(word string, sure certainty, kinds fileKinds) {
	pattern, ok := s.inCheckout(word)
	if !ok {
		return
	}
	if strings.Contains(word, unknown) {
		sure = possibly
	}
	s.reach.writes = append(s.reach.writes, write{call: s.call, pattern: pattern, certainty: sure, kinds: kinds, background: s.background})
}

// pathInText matches what may be a path inside a script or an option.
var pathInText = regexp.MustCompile(`(?:[A-Za-z]:[\\/]|/|\.\./)[^\s'"` + "`" + `;,()<>|&]+`)

// unknownProgram notes what a program could change, for all that is known of it:
// the checkout if it runs there, and any part of that which it is told of.
func (s *shell) unknownProgram(texts []string) {
	const work = tracked | untracked
	checkout := s.reach.place.Checkout
	if _, runsThere := s.inCheckout("."); runsThere {
		s.note(checkout, possibly, work)
	}
	for _, text := range texts {
		if filepath.IsAbs(text) {
			s.note(text, possibly, onDisk)
		}
		for _, found := range pathInText.FindAllString(text, mostWords) {
			s.note(found, possibly, work)
		}
		// The pattern above stops at a space.
		if strings.ContainsAny(checkout, " '()&,") && strings.Contains(text, checkout) && !filepath.IsAbs(text) {
			s.note(checkout, possibly, work)
		}
	}
}
