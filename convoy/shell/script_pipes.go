package shell

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// pipeFunction reads a line "POSITION STATUS" from each of a pipe's $1 commands,
// and returns the status of the last that failed. 141 is SIGPIPE: it is no
// failure that a later command had read enough. A missing line is a failure.
const pipeFunction = `__drover_pipe() { __drover_left=$1 __drover_at=0 __drover_result=0; ` +
	`while [ "$__drover_left" -gt 0 ]; do IFS=' ' read -r __drover_n __drover_s || return 1; __drover_left=$((__drover_left - 1)); ` +
	`if [ "$__drover_s" = 141 ] && [ "$__drover_n" != "$1" ]; then continue; fi; ` +
	`if [ "$__drover_s" != 0 ] && [ "$__drover_n" -gt "$__drover_at" ]; then __drover_at=$__drover_n __drover_result=$__drover_s; fi; ` +
	`done; return "$__drover_result"; }; `

// searchPrograms answer a question about their input with their status.
var searchPrograms = []string{"grep", "egrep", "fgrep", "rg"}

// rewritePipe makes a pipe fail if any of its commands does. Each writes its
// status to one spare descriptor, which leads to pipeFunction, while the pipe's
// own output goes round that on another.
func (s *script) rewritePipe(pipe *syntax.Stmt, stages []*syntax.Stmt, inCondition bool) {
	// Or `! make | grep error` would pass because make failed.
	if inCondition && slices.Contains(searchPrograms, programOf(stages[len(stages)-1])) {
		for _, stage := range stages {
			s.rewrite(stage, false)
		}
		return
	}
	output := s.freeDescriptors[0]
	statuses := s.freeDescriptors[1]
	s.insert(startOf(pipe), " { { ( ")
	for i, stage := range stages {
		start := startOf(stage)
		if i == 0 {
			// With any `time` before it, which is a program in dash.
			start = startOf(pipe)
		}
		s.insert(start, fmt.Sprintf(`( trap 'echo "%d $?" >&%s' EXIT; ( `, i+1, statuses))
		if s.hasJobs {
			s.insert(start, forgetJobs)
		}
		s.rewrite(stage, false)
		s.insert(endOf(stage), fmt.Sprintf(" ) %s>&- %s>&- )", statuses, output))
	}
	s.insert(endOf(stages[len(stages)-1]), fmt.Sprintf(" ) %[1]s>&1 >&%[2]s | __drover_pipe %[3]d; } %[2]s>&1; }", statuses, output, len(stages)))
}

// reserveDescriptor keeps pipes from using a descriptor, as long as two others are left.
func (s *script) reserveDescriptor(number string) {
	if at := slices.Index(s.freeDescriptors, number); at >= 0 && len(s.freeDescriptors) > 2 {
		s.freeDescriptors = slices.Delete(s.freeDescriptors, at, at+1)
	}
}

// stagesOf returns the commands of a pipe. Any other statement is its own only stage.
func stagesOf(stmt *syntax.Stmt) []*syntax.Stmt {
	if timed, ok := stmt.Cmd.(*syntax.TimeClause); ok && timed.Stmt != nil {
		if stages := stagesOf(timed.Stmt); len(stages) > 1 {
			return stages
		}
	}
	if pipe := asBinary(stmt, syntax.Pipe, syntax.PipeAll); pipe != nil {
		return append(stagesOf(pipe.X), stagesOf(pipe.Y)...)
	}
	return []*syntax.Stmt{stmt}
}
