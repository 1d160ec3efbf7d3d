package grant

import (
	"slices"
	"strings"

	"drover/agents/shellline"
	"drover/convoy/task"
)

// MaxPrefixes is how many prefixes one decision may give.
const MaxPrefixes = 4

// maxPrefix is the length of the longest prefix, in bytes.
const maxPrefix = 1 << 10

// prefix is the first words of a command.
type prefix []shellline.Word

// readPrefix returns nil unless the text is the plain words of one command.
func readPrefix(text string) prefix {
	line, _ := shellline.Read(text, "")
	if len(line.Steps) != 1 || len(line.Folders) != 1 || line.Steps[0].Depth != 0 {
		return nil
	}
	words := line.Steps[0].Words
	if slices.ContainsFunc(words, func(w shellline.Word) bool { return w.Pattern }) {
		return nil
	}
	return words
}

func (p prefix) begins(step shellline.Step) bool {
	return len(p) > 0 && len(step.Words) >= len(p) && slices.Equal(step.Words[:len(p)], p)
}

// CheckPrefixes tidies the prefixes that a user gave for a request, or refuses the first that cannot be used.
func (a Allowance) CheckPrefixes(r task.Request, typed []string) (tidy []string, err error) {
	if len(typed) > MaxPrefixes {
		return nil, task.Refuse(task.CodeInvalid, "Give at most %d prefixes at a time.", MaxPrefixes)
	}
	steps, _ := a.steps(r)
	for _, text := range typed {
		text = strings.TrimSpace(task.CleanText(text))
		shown := task.OneLine(text, 80)
		if len(text) > maxPrefix {
			return nil, task.Refuse(task.CodeInvalid, "A prefix can be at most 1 KiB; give only the first words of the command.")
		}
		p := readPrefix(text)
		switch {
		case !a.TakesPrefix(r):
			return nil, task.Refuse(task.CodeInvalid, "No prefix can cover this request. One covers only plain commands in the task's worktree, "+
				"with no variable, substitution or redirection to a file. Allow it without a prefix.")
		case p == nil:
			return nil, task.Refuse(task.CodeInvalid, "%q is no prefix. Give the first words of one command, such as go test, with no wildcard or second command.", shown)
		case runsAnything(p):
			return nil, task.Refuse(task.CodeInvalid, "The prefix %q would let any command run. Add the program or script that it is to run.", shown)
		case !slices.ContainsFunc(steps, p.begins):
			return nil, task.Refuse(task.CodeInvalid, "No command of this request starts with the words %q. Give its first words, each in full.", shown)
		}
		tidy = append(tidy, shellline.Join(p))
	}
	return tidy, nil
}

// TakesPrefix reports whether prefixes could cover all of a request.
func (a Allowance) TakesPrefix(r task.Request) bool {
	left, readable := a.uncovered(r)
	return readable && !slices.ContainsFunc(left, func(step shellline.Step) bool { return step.Words == nil })
}

// Suggest returns prefixes that would cover what is not yet allowed of a request.
// It returns none unless each such command has a sensible one.
func (a Allowance) Suggest(r task.Request) (prefixes []string) {
	left, _ := a.uncovered(r)
	for _, step := range left {
		p := suggestion(step.Words)
		text := shellline.Join(p)
		if !slices.Contains(prefixes, text) {
			prefixes = append(prefixes, text)
		}
		// What is suggested is shown as it is, so it must hide nothing.
		if p == nil || len(prefixes) > MaxPrefixes || len(text) > maxPrefix || (task.Request{Target: text}).Exact() != text {
			return nil
		}
	}
	return prefixes
}
