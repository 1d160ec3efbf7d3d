package changes

import (
	"slices"

	"drover/app/kit"
	"drover/convoy/task"
)

// leftOutSummary names the first of the files that will not land, or is "".
func leftOutSummary(left task.LeftOut) string {
	if left.Files == 0 {
		return ""
	}
	return "Git leaves these out, so they will not land: " + left.Names(3)
}

func (t *Tab) listLeftOut() {
	choices := kit.Choices{Width: 460, Note: "They are ignored, untracked and over 50 MB, or in a repository of their own.", OnPicked: func(string) {}}
	for _, entry := range t.review.LeftOut.Entries {
		choices.Options = append(choices.Options, kit.Option{Value: entry.Path, Label: tail(entry.String(), kit.Body, 420)})
	}
	t.choose(t.frame.leftOut.first, choices, "")
}

// ShowFile turns to a file of all the task's changes, at its first flag if it has one.
// In a linked task, path starts with the project's name.
func (t *Tab) ShowFile(path string) {
	path = t.showPartOf(path)
	flags := t.flags()
	if at := slices.IndexFunc(flags, func(flag placedFlag) bool { return flag.path == path }); at >= 0 && t.query.Scope == task.ScopeAll {
		t.goToFlag(flags[at])
		return
	}
	t.path = path
	t.SetScope(0)
}
