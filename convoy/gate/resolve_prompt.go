package gate

import (
	"fmt"
	"strings"

	"drover/convoy/task"
)

// ResolvePrompt asks an agent to resolve the conflicts that an update left in its files. causes are Git's words.
func ResolvePrompt(files, causes []string) string {
	const most = 200
	var prompt strings.Builder
	prompt.WriteString("Resolve the merge conflicts in your worktree. Another branch was merged into it, and these files conflicted:\n")
	for _, file := range files[:min(len(files), most)] {
		fmt.Fprintf(&prompt, "- %q\n", file)
	}
	if len(files) > most {
		fmt.Fprintf(&prompt, "- and %d more, which a search for the markers finds\n", len(files)-most)
	}
	if len(causes) > 0 {
		prompt.WriteString("\nGit said:\n")
	}
	for _, cause := range causes[:min(len(causes), most)] {
		prompt.WriteString("- " + task.OneLine(cause, 1000) + "\n")
	}
	prompt.WriteString("\nEdit each file so that it keeps the intent of both sides, and remove every marker line (`<<<<<<<`, `|||||||`, `=======`, `>>>>>>>`). " +
		"The side labelled this-task is yours. Where a file has no markers, decide whether it should stay as it is.\n" +
		"Do not run Git: there is nothing to stage or commit, and the merge will be finished for you.")
	return prompt.String()
}
