package weakened

import (
	"slices"
	"strings"

	"drover/convoy/projectfile"
	"drover/convoy/task"
)

// droppedChecks finds a change to Drover's own settings file after which later tasks would be checked less, or not at all.
func droppedChecks(changes []task.FileChange, files Files) ([]Finding, error) {
	at := slices.IndexFunc(changes, func(c task.FileChange) bool { return c.Path == projectfile.Name || c.OldPath == projectfile.Name })
	if at < 0 {
		return nil, nil
	}
	before, after := sidesOf(changes, files)
	old, _ := checksInFile(before)
	now, usable := checksInFile(after)
	dropped := slices.DeleteFunc(old, func(check string) bool { return slices.Contains(now, check) })
	var detail string
	switch {
	case !usable:
		detail = "Drover could not use these settings, so no later task would start."
	case len(dropped) > 0:
		detail = "The project would no longer run the check `" + task.OneLine(dropped[0], 80) + "`."
	default:
		return nil, before.err
	}
	identity := append(dropped, detail, strings.Join(now, "\x00"))
	found := Finding{ID: digest(identity...), Path: changes[at].Path, Flag: task.Flag{Kind: task.FlagCheckChanged, Detail: detail}}
	return []Finding{found}, before.err
}

// checksInFile returns the checks of the settings file on one side. With no such file there are none.
func checksInFile(s side) (checks []string, usable bool) {
	entry := s.entry(projectfile.Name)
	if entry == (Entry{}) {
		return nil, true
	}
	if !strings.HasPrefix(entry.Mode, "100") {
		return nil, false
	}
	file, err := projectfile.Parse([]byte(s.blob(entry.Blob)), nil)
	return file.Settings.Checks, err == nil
}
