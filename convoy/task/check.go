package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Outcome is how a command that Drover ran has ended.
type Outcome string

// The outcomes.
const (
	OutcomeRunning  Outcome = "running"
	OutcomePassed   Outcome = "passed"
	OutcomeFailed   Outcome = "failed"
	OutcomeTimedOut Outcome = "timed_out"
	// OutcomeAltered is a check that exited with 0, but changed the files under test.
	OutcomeAltered Outcome = "altered"
	// OutcomeStopped is a command that was ended from outside, and so shows nothing.
	OutcomeStopped Outcome = "stopped"
)

// Execution is one run of a project's command by Drover itself.
type Execution struct {
	Command string `json:"command"`
	// Workspace names the project that it ran in, in a linked task.
	Workspace string  `json:"workspace,omitempty"`
	Outcome   Outcome `json:"outcome"`
	// ExitCode is nil unless the command exited by itself.
	ExitCode *int `json:"exit_code"`
	// Output is the end of stdout and stderr, as plain text. Cut bytes came before it.
	Output  string    `json:"output"`
	Cut     int       `json:"cut,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// Failed reports whether the command ran and did not pass.
func (x Execution) Failed() bool {
	return x.Outcome == OutcomeFailed || x.Outcome == OutcomeTimedOut || x.Outcome == OutcomeAltered
}

// Name returns the command in a few words, quoted.
func (x Execution) Name() string { return "`" + OneLine(x.Command, 80) + "`" + x.Where() }

// Where is " in NAME" for a command of a linked task, and otherwise "".
func (x Execution) Where() string {
	if x.Workspace == "" {
		return ""
	}
	return " in " + x.Workspace
}

// Ending completes a sentence that begins with the command.
func (x Execution) Ending() string {
	switch {
	case x.Outcome == OutcomeRunning:
		return "is running"
	case x.Outcome == OutcomePassed:
		return "passed"
	case x.Outcome == OutcomeStopped:
		return "was stopped"
	case x.Outcome == OutcomeAltered:
		return "changed the files that it checks"
	case x.Outcome == OutcomeTimedOut:
		return "timed out after " + x.Ended.Sub(x.Started).Round(time.Second).String()
	case x.ExitCode == nil:
		return "failed without an exit status"
	}
	return fmt.Sprintf("exited with status %d", *x.ExitCode)
}

// Summary names the command, how it ended and the last thing that it said.
func (x Execution) Summary() string {
	output := strings.TrimSpace(x.Output)
	last := OneLine(output[strings.LastIndexByte(output, '\n')+1:], 200)
	if last == "" {
		return x.Name() + " " + x.Ending() + "."
	}
	return x.Name() + " " + x.Ending() + ": " + strings.TrimSuffix(last, ".") + "."
}

// Shortened returns x with at most the last limit bytes of its output.
func (x Execution) Shortened(limit int) Execution {
	extra := len(x.Output) - limit
	if extra <= 0 {
		return x
	}
	rest := x.Output[extra:]
	if _, lines, found := strings.Cut(rest, "\n"); found && lines != "" {
		rest = lines
	}
	rest = strings.ToValidUTF8(rest, "")
	x.Cut += len(x.Output) - len(rest)
	x.Output = rest
	return x
}

// Check is the result of a check command. Nothing that an agent says becomes one.
type Check struct {
	Execution
	// Tree is the Git tree of the worktree's files when the command began.
	Tree string `json:"tree"`
	// Altered names the files of Tree that changed while it ran, and Added the
	// new files that Git does not ignore. Each holds the first few.
	Altered []string `json:"altered,omitempty"`
	Added   []string `json:"added,omitempty"`
}

// Standing is what a task's checks say about one tree.
type Standing string

// The standings.
const (
	// StandingNone is a task with no check command.
	StandingNone   Standing = "none"
	StandingPassed Standing = "passed"
	StandingFailed Standing = "failed"
	// StandingStale means that some check has not finished on these very files.
	StandingStale Standing = "stale"
)

// Label returns the standing in words.
func (s Standing) Label() string {
	if s == StandingNone || s == "" {
		return "not checked"
	}
	return "checks " + string(s)
}

// LabelInColumn is Label under a heading that already says "checks".
func (s Standing) LabelInColumn() string {
	if s == StandingNone || s == "" {
		return s.Label()
	}
	return string(s)
}

// Unproven reports whether there are checks that have not passed on the present files.
func (s Standing) Unproven() bool { return s == StandingFailed || s == StandingStale }

// CheckStanding returns what the checks said when the worktree was last looked at.
func (t *Task) CheckStanding() Standing {
	if t.State.Active() && t.Standing != "" && t.Standing != StandingNone {
		return StandingStale
	}
	return cmp.Or(t.Standing, StandingNone)
}

// AwaitsChecks reports whether the turn was valid, so that only its checks
// keep it from being ready.
func (v Verdict) AwaitsChecks() bool {
	return v.Action == ActionRunChecks || v.Action == ActionFixChecks || v.Action == ActionFixMerge
}

// StandingFor is OwnStanding, except that files whose trial failed have not passed.
func (t *Task) StandingFor(commands []string, tree string) Standing {
	own := t.OwnStanding(commands, tree)
	failure := t.Proof.Failure
	switch {
	case failure == nil || own == StandingNone:
		return own
	case failure.Work[t.Index()] == tree:
		return StandingFailed
	}
	return own.And(StandingStale)
}

// OwnStanding judges tree by the newest finished run of each command on it, in the task's own worktree.
func (t *Task) OwnStanding(commands []string, tree string) Standing {
	var results []Check
	for _, attempt := range t.Attempts {
		results = append(results, attempt.Checks...)
	}
	if t.Linked() {
		results = slices.DeleteFunc(results, func(c Check) bool { return c.Workspace != t.Workspace().Name })
	}
	slices.Reverse(results)
	standing := StandingNone
	for _, command := range commands {
		at := slices.IndexFunc(results, func(c Check) bool {
			return c.Command == command && c.Tree == tree && (c.Outcome == OutcomePassed || c.Failed())
		})
		switch {
		case at < 0:
			standing = StandingStale
		case results[at].Failed():
			return StandingFailed
		case standing == StandingNone:
			standing = StandingPassed
		}
	}
	return standing
}

// FixPrompt asks an agent to put failed checks right. It is "" if none failed.
func FixPrompt(checks []Check) string {
	const quoted = 12 << 10
	var prompt strings.Builder
	for _, check := range checks {
		if !check.Failed() {
			continue
		}
		fmt.Fprintf(&prompt, "\n\nThis check%s %s:\n%s", check.Where(), check.Ending(), fenced(check.Command))
		if output := strings.TrimSpace(check.Shortened(quoted).Output); output != "" {
			fmt.Fprintf(&prompt, "\nIts output ended with:\n%s", fenced(output))
		}
	}
	if prompt.Len() == 0 {
		return ""
	}
	return "The project's checks failed on your work. Fix the cause, without weakening or skipping a check." + prompt.String()
}

// fenced quotes text in a fence that nothing in it can close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + text + "\n" + fence
}
