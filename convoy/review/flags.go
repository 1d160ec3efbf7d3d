package review

import (
	"bytes"
	"cmp"
	"slices"

	"drover/convoy/task"
	"drover/worktree"
)

// mostFlags bounds the flags of one kind in one file.
const mostFlags = 20

// flagger looks at each line of a diff for what a reviewer must not miss.
// [Reader.WeakeningFlags] has the flags about checks and tests.
type flagger struct {
	flags map[int][]task.Flag
	index int
}

func newFlagger() *flagger { return &flagger{flags: map[int][]task.Flag{}} }

func (f *flagger) open(index int) { f.index = index }

func (f *flagger) add(line worktree.Line) {
	added := line.Kind == task.LineAdded
	if added && len(f.flags[f.index]) < mostFlags {
		if what := secretIn(line.Text); what != "" {
			f.flags[f.index] = append(f.flags[f.index], task.Flag{Kind: task.FlagSecret, Detail: "This line looks as if it holds " + what + ".", New: line.New})
		}
	}
}

func containsAny(text []byte, hints []string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool { return bytes.Contains(text, []byte(hint)) })
}

// of returns a file's flags. Call it once a file, after the whole diff.
func (f *flagger) of(index int, file task.FileChange) []task.Flag {
	flags, old := f.flags[index], cmp.Or(file.OldPath, file.Path)
	whole := func(applies bool, kind task.FlagKind, detail string) {
		if applies {
			flags = append(flags, task.Flag{Kind: kind, Detail: detail})
		}
	}
	whole(file.Kind != task.FileDeleted && keyFiles.match(file.Path), task.FlagSecret, "A file of this name usually holds secrets.")
	whole(ciFiles.match(old) || ciFiles.match(file.Path), task.FlagCI, "This file decides what CI or a Git hook runs, or who must approve.")
	whole(agentFiles.match(old) || agentFiles.match(file.Path), task.FlagAgentConfig, "This file instructs or configures coding agents.")
	return flags
}
