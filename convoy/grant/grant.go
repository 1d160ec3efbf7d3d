// Package grant decides which permission requests need no leave, and suggests prefixes for the others.
package grant

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"drover/agents/shellline"
	"drover/convoy/task"
)

// Allowance is all that a turn may do without asking.
type Allowance struct {
	// Start is the folder that the agent started in, and Top the one that holds all of the task's files.
	Start, Top string
	Grants     []task.Grant
	// Own are the project's set-up and checks.
	Own []Command
	// Confined are those of them that must run in Drover's sandbox, and so not in the agent's CLI. They are not in Own.
	Confined []Command
}

// Command is a command line, and the folder that it starts in.
type Command struct{ Text, Folder string }

// Decide returns the answer to a request, with no key yet, or false if the user has to be asked.
// A line that is covered only thanks to a confined command is redirected whole.
func (a Allowance) Decide(r task.Request) (task.Decision, bool) {
	if by := a.Allows(r); by != "" {
		return task.Decision{Allow: true, By: by}, true
	}
	if a.covers(r) {
		return task.Decision{By: task.ByProject}, true
	}
	return task.Decision{}, false
}

// Allows says what lets the agent's CLI carry out a request, or "" if nothing does.
func (a Allowance) Allows(r task.Request) task.Decider {
	a.Confined = nil
	own := a
	own.Grants = nil
	switch {
	case own.covers(r):
		return task.ByProject
	case a.covers(r):
		return task.ByGrant
	}
	return ""
}

func (a Allowance) covers(r task.Request) bool {
	if slices.ContainsFunc(a.Grants, func(g task.Grant) bool { return coversExactly(g, r) }) {
		return true
	}
	asked := a.commandOf(r)
	isAsked := func(c Command) bool { return c.Text == asked.Text && resolve(c.Folder) == resolve(asked.Folder) }
	if r.Shell == task.ShellPOSIX && slices.ContainsFunc(a.knownCommands(r), isAsked) {
		return true
	}
	left, readable := a.uncovered(r)
	return readable && len(left) == 0
}

func coversExactly(g task.Grant, r task.Request) bool {
	if g.ID == "" {
		g = upgraded(g, r)
	}
	if g.Attempt == 0 {
		r = r.Lasting()
	}
	// Leave to run outside a sandbox is also leave to run inside it.
	r.LeavesSandbox = r.LeavesSandbox || g.LeavesSandbox
	return !g.Prefix && g.Request == r.Subject()
}

// upgraded returns a grant from before 0.4.0 as it would be stored now, if it is about the same thing as a request.
func upgraded(g task.Grant, r task.Request) task.Grant {
	g.Shell = r.Shell
	// Codex's grants did not say that they let it leave its sandbox, and had the folder in their target.
	if slices.Contains([]string{"commandExecution", "fileChange", "permissions"}, g.Permission) {
		g.LeavesSandbox = true
		g.Target, g.Folder, _ = strings.Cut(g.Target, "\n# in ")
	}
	// The target had a command's wrapper, and began with the title of a tool that has no other name.
	if r.Target == shellline.Unwrap(g.Target) || g.Target == strings.TrimSpace(r.Permission+"\n"+r.Target) {
		g.Target = r.Target
	}
	return g
}

func (a Allowance) commandOf(r task.Request) Command {
	if filepath.IsAbs(r.Folder) {
		return Command{r.Target, filepath.Clean(r.Folder)}
	}
	return Command{r.Target, filepath.Join(a.Start, r.Folder)}
}

// reaches reports whether a grant can count towards a request.
func reaches(g task.Grant, r task.Request) bool {
	return g.Attempt == 0 && (g.LeavesSandbox || !r.LeavesSandbox)
}

// knownCommands returns the whole command lines that may run as a request would run them.
func (a Allowance) knownCommands(r task.Request) (known []Command) {
	if !r.LeavesSandbox {
		known = slices.Concat(a.Own, a.Confined)
	}
	for _, g := range a.Grants {
		if !g.Prefix && g.Shell == task.ShellPOSIX && reaches(g, r) {
			known = append(known, a.commandOf(g.Request))
		}
	}
	return known
}

// plainInEveryShell matches one command whose words PowerShell and cmd read as a POSIX shell does.
var plainInEveryShell = regexp.MustCompile(`^[\w./:=-]+( [\w./:=-]+)*$`)

// steps returns the commands of a request, if it can be read and stays among the task's files.
func (a Allowance) steps(r task.Request) ([]shellline.Step, bool) {
	parsable := r.Shell == task.ShellPOSIX || r.Shell == task.ShellOther && plainInEveryShell.MatchString(r.Target)
	if !parsable || r.Operation != task.OpRun || len(r.Target) > task.MaxTarget {
		return nil, false
	}
	line, ok := read(a.commandOf(r))
	top := resolve(a.Top)
	isOutside := func(folder string) bool {
		inside, err := filepath.Rel(top, resolve(folder))
		return err != nil || !filepath.IsLocal(inside)
	}
	return line.Steps, ok && len(line.Steps) > 0 && !slices.ContainsFunc(line.Folders, isOutside)
}

// maxFolders bounds how often one line has the disk searched for links.
const maxFolders = 32

func read(c Command) (shellline.Line, bool) {
	line, ok := shellline.Read(c.Text, c.Folder)
	if !ok || len(line.Folders) > maxFolders {
		return shellline.Line{}, false
	}
	resolved := map[string]string{}
	for _, folder := range line.Folders {
		resolved[folder] = resolve(folder)
	}
	for i, step := range line.Steps {
		line.Steps[i].Folder = resolved[step.Folder]
	}
	return line, true
}

// resolve follows the links in as much of a path as exists.
func resolve(folder string) string {
	for existing := folder; existing != filepath.Dir(existing); existing = filepath.Dir(existing) {
		if resolved, err := filepath.EvalSymlinks(existing); err == nil {
			return filepath.Join(resolved, strings.TrimPrefix(folder, existing))
		}
	}
	return folder
}

// uncovered returns the commands of a request that nothing allows.
func (a Allowance) uncovered(r task.Request) (left []shellline.Step, readable bool) {
	steps, readable := a.steps(r)
	if !readable {
		return nil, false
	}
	covered := make([]bool, len(steps))
	for _, command := range a.knownCommands(r) {
		known, _ := read(command)
		for at := range steps {
			if beginsWith(steps[at:], known.Steps) {
				copy(covered[at:], slices.Repeat([]bool{true}, len(known.Steps)))
			}
		}
	}
	var prefixes []prefix
	for _, g := range a.Grants {
		if g.Prefix && reaches(g, r) {
			prefixes = append(prefixes, readPrefix(g.Target))
		}
	}
	for i, step := range steps {
		if !covered[i] && !slices.ContainsFunc(prefixes, func(p prefix) bool { return p.begins(step) }) {
			left = append(left, step)
		}
	}
	return left, true
}

// beginsWith reports whether steps run all of a known line first, in its folders and on its conditions.
func beginsWith(steps, known []shellline.Step) bool {
	// What is piped into a command may be a program for it to run.
	if len(known) == 0 || len(steps) < len(known) || steps[0].After == shellline.Pipe {
		return false
	}
	for i, want := range known {
		got := steps[i]
		sameCommand := got.Folder == want.Folder && got.Source == want.Source && slices.Equal(got.Words, want.Words)
		sameCondition := i == 0 || got.After == want.After || got.After == shellline.And && want.After == shellline.Then
		if !sameCommand || !sameCondition || got.Depth-steps[0].Depth != want.Depth-known[0].Depth {
			return false
		}
	}
	return true
}
