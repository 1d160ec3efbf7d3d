package weakened

import (
	"path"
	"slices"
	"strings"

	"drover/convoy/projectfile"
	"drover/convoy/task"
)

// droppedChecks finds each change to one of Drover's own settings files after which later tasks would be checked less, or not at all.
func droppedChecks(changes []task.FileChange, files Files) (found []Finding, err error) {
	for _, change := range changes {
		// A file that is moved counts in both of its places.
		for _, file := range slices.Compact([]string{change.OldPath, change.Path}) {
			if path.Base(file) != projectfile.Name {
				continue
			}
			before, after := sidesOf(changes, files)
			if finding := droppedFrom(file, before, after); finding != nil {
				finding.Path = change.Path
				found = append(found, *finding)
			}
			if before.err != nil {
				return nil, before.err
			}
		}
	}
	return found, nil
}

func droppedFrom(file string, before, after side) *Finding {
	old, _ := checksInFile(before, file)
	now, usable := checksInFile(after, file)
	dropped := slices.DeleteFunc(old, func(check string) bool { return slices.Contains(now, check) })
	var detail string
	switch {
	case !usable:
		detail = "Drover could not use these settings, so no later task would start."
	case len(dropped) > 0:
		detail = "The project would no longer run the check `" + task.OneLine(dropped[0], 80) + "`."
	default:
		return nil
	}
	identity := append(dropped, detail, strings.Join(now, "\x00"))
	if file != projectfile.Name {
		identity = append(identity, file)
	}
	return &Finding{ID: digest(identity...), Flag: task.Flag{Kind: task.FlagCheckChanged, Detail: detail}}
}

// checksInFile returns the checks of a settings file on one side. With no such file there are none.
func checksInFile(s side, name string) (checks []string, usable bool) {
	entry := s.entry(name)
	if entry == (Entry{}) {
		return nil, true
	}
	if !strings.HasPrefix(entry.Mode, "100") {
		return nil, false
	}
	folder, _ := path.Split(name)
	file, err := projectfile.ParseIn(folder, []byte(s.blob(entry.Blob)), nil)
	return file.Settings.Checks, err == nil
}
