package review

import (
	"cmp"

	"drover/convoy/task"
)

// mostFlags bounds the flags of one kind in one file.
const mostFlags = 20

// fileFlags returns the flags that a file has for its name. [Reader.WeakeningFlags]
// has those about checks and tests.
func fileFlags(file task.FileChange) (flags []task.Flag) {
	old := cmp.Or(file.OldPath, file.Path)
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
