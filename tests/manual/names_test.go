package manual

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/tests/harness"
)

func TestTroubleshootingHasEveryReason(t *testing.T) {
	t.Parallel()
	files, err := fs.Glob(project, "convoy/task/*.go")
	require.NoError(t, err)
	var declared []string
	for _, file := range files {
		declared = append(declared, captures(`Reason += "(\w+)"`, read(t, file))...)
	}
	require.NotEmpty(t, declared)
	assert.ElementsMatch(t, declared, inColumn(readPage(t, "docs/troubleshooting.md").spans, "reasons", 1))
}

func TestTheCommandLinePageNamesEveryCommand(t *testing.T) {
	t.Parallel()
	visible := newVocabulary(t).help(nil).commands
	require.NotEmpty(t, visible)
	assert.ElementsMatch(t, visible, inColumn(readPage(t, "docs/command-line.md").spans, "commands", 2))
}

// This covers what is not run, too: commands in sentences, and those marked "needs".
func TestEveryCommandFlagAndTargetExists(t *testing.T) {
	t.Parallel()
	v := newVocabulary(t)
	for _, p := range manual(t) {
		assert.Empty(t, v.unknownIn(p), p.path)
	}
}

func TestAnUnknownNameIsFound(t *testing.T) {
	t.Parallel()
	p := parse("sample.md", "Use `drover mend TASK`, `drover queue halt`, `drover autostart on` or `make tea`.\n\n```sh\n"+
		"drover pr open TASK --draft --urgent    # needs GitHub\n"+
		"id=$(drover run --check \"make up --fast\" -z -) && drover agents add x -- --acp\n"+
		"KEY=1 make test coffee SEED=2\n```")
	assert.Equal(t, []string{
		"drover has no mend", "drover queue has no halt", "make has no tea",
		"drover pr open has no --urgent", "drover run has no -z", "make has no coffee",
	}, newVocabulary(t).unknownIn(p))
}

// vocabulary knows the names that the real command and the Makefile take.
type vocabulary struct {
	world   *harness.World
	targets []string
	helps   map[string]help
}

type help struct{ commands, flags []string }

func newVocabulary(t *testing.T) vocabulary {
	return vocabulary{harness.New(t), captures(`(?m)^([a-z][a-z-]*):`, read(t, "Makefile")), map[string]help{}}
}

func (v vocabulary) help(command []string) help {
	name := strings.Join(command, " ")
	if _, asked := v.helps[name]; !asked {
		_, usage, _ := strings.Cut(v.world.Must(slices.Concat(command, []string{"--help"})...), "Usage:")
		v.helps[name] = help{
			commands: captures(`(?m)^  ([a-z][a-z-]*) +[A-Z]`, usage),
			flags:    slices.Concat(captures(`(?m)^  (-\w),`, usage), captures(`(?m)^  (?:-\w,|   ) (--[a-z-]+)`, usage)),
		}
	}
	return v.helps[name]
}

func (v vocabulary) unknownIn(p page) (faults []string) {
	var lines []string
	for _, span := range p.spans {
		lines = append(lines, span.text)
	}
	for _, b := range p.blocks {
		lines = append(lines, b.commands()...)
	}
	for _, line := range lines {
		for _, args := range callsOf("drover", line) {
			faults = append(faults, v.unknownArguments(args)...)
		}
		for _, word := range slices.Concat(callsOf("make", line)...) {
			if lowerCase.MatchString(word) && !slices.Contains(v.targets, word) {
				faults = append(faults, "make has no "+word)
			}
		}
	}
	return faults
}

var lowerCase = regexp.MustCompile(`^[a-z][a-z-]*$`)

func (v vocabulary) unknownArguments(args []string) (faults []string) {
	var command []string
	lacks := func(word string) {
		faults = append(faults, fmt.Sprintf("%s has no %s", strings.TrimSpace("drover "+strings.Join(command, " ")), word))
	}
	for ; len(args) > 0 && lowerCase.MatchString(args[0]) && len(v.help(command).commands) > 0; args = args[1:] {
		if !slices.Contains(v.help(command).commands, args[0]) {
			lacks(args[0])
			return faults
		}
		command = append(command, args[0])
	}
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if flag, _, _ := strings.Cut(arg, "="); len(flag) > 1 && flag[0] == '-' && !slices.Contains(v.help(command).flags, flag) {
			lacks(flag)
		}
	}
	return faults
}

var (
	quotedOrComment = regexp.MustCompile(`"[^"]*"|'[^']*'|(^|\s)#.*`)
	separator       = regexp.MustCompile(`[|&;()\[\]]`)
)

// callsOf returns the arguments of each call of a program in a line of shell.
// Quoted text is left out, as it names no command and no flag.
func callsOf(program, line string) (calls [][]string) {
	if !strings.Contains(line, program) {
		return nil
	}
	for _, command := range separator.Split(quotedOrComment.ReplaceAllString(line, " _"), -1) {
		words := strings.Fields(command)
		for len(words) > 0 && strings.Contains(words[0], "=") {
			words = words[1:]
		}
		if len(words) > 0 && words[0] == program {
			calls = append(calls, words[1:])
		}
	}
	return calls
}

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
